"""Keep one lesson for each of the commands that really test, build, check and start a project."""

from collections import defaultdict
from sqlite3 import Connection

from memlite_hooks.base.records import Triggers
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text import commands
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.distill import drafts
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import exclusions, memories, projects, upkeep, work
from memlite_hooks.store.exclusions import Reason

TITLES = {"test": "To test", "build": "To build", "lint": "To lint or check", "run": "To start"}
RECENT_EXCHANGES, FEWEST_SESSIONS = 150, 2


def review(db: Connection, settings: Settings, project: int) -> None:
    # By purpose and program, and then by command, each session's last exchange that ran it.
    ran: dict[tuple[str, str], dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    recent = work.commands_run(db, project, RECENT_EXCHANGES)
    for episode_id, session_id, purpose, command in recent:
        if purpose in TITLES and (start := _bare_start(command)):
            ran[purpose, start[0]][command][session_id] = episode_id
    for (purpose, _), forms in ran.items():
        command, by_session = max(forms.items(), key=lambda item: len(item[1]))
        if len(by_session) >= FEWEST_SESSIONS:
            _keep(Writer(db, settings), project, purpose, command, list(by_session.values())[-1])


def _bare_start(command: str) -> list[str]:
    """Give its program and subcommand as a model that knows no better would write them."""
    steps = commands.steps(command)
    return commands.start_of(commands.without_runner(steps[0])) if steps else []


def _keep(writer: Writer, project: int, purpose: str, command: str, episode_id: str) -> None:
    text, start = f"`{command}` has worked in several sessions.", _bare_start(command)
    titled = upkeep.drawn_with_title(writer.db, project, TITLES[purpose])
    earlier = [old for old in titled if start[0] in old.response.replace("`", " ").split()]
    # One that was muted, edited or retired stays as the user left it.
    if any(old.response == text or old.edited for old in earlier):
        return
    with writer:
        if not (source := memories.with_id(writer.db, episode_id)):
            return
        found = Found("answer/ran", "pattern", text, TITLES[purpose], is_tentative=True)
        draft = drafts.fact_from(source, found)
        lesson = draft.memory
        # Its id is not of the exchange, or one that was forgotten would come back with the next.
        lesson.id = short_id(f"{min(projects.alias_keys(writer.db, project))} {command}")
        while exclusions.tombstone_reason(writer.db, lesson.id) == Reason.WITHDRAWN:
            lesson.id = short_id(f"{lesson.id}/again")
        # It is news only to a model that runs the program in a plainer way.
        lesson.triggers = Triggers(commands=[] if command.split() == start else [" ".join(start)])
        if facts.is_unused(writer.db, lesson.id):
            facts.withdraw(writer, [old for old in earlier if not old.muted])
            writer.insert(draft, projects.back_shelf(project))
