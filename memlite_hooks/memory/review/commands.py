"""Keep one lesson for each of the commands that really test, build, check and start a project."""

from collections import defaultdict
from sqlite3 import Connection

from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text import commands
from memlite_hooks.distill import drafts
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import memories, projects, upkeep, work

TITLES = {"test": "To test", "build": "To build", "lint": "To check", "run": "To start"}
RECENT_EXCHANGES, FEWEST_SESSIONS = 150, 2


def review(db: Connection, settings: Settings, project: int) -> None:
    # By purpose and command, each session's last exchange that ran it.
    ran: dict[str, dict[str, dict[str, str]]] = defaultdict(lambda: defaultdict(dict))
    for episode_id, session_id, purpose, command in work.commands_run(
        db, project, RECENT_EXCHANGES
    ):
        ran[purpose][command][session_id] = episode_id
    for purpose in ran.keys() & TITLES.keys():
        command, by_session = max(ran[purpose].items(), key=lambda item: len(item[1]))
        if len(by_session) >= FEWEST_SESSIONS:
            _keep(Writer(db, settings), project, purpose, command, list(by_session.values())[-1])


def _keep(writer: Writer, project: int, purpose: str, command: str, episode_id: str) -> None:
    text = f"`{command}` has worked in several sessions."
    earlier = upkeep.drawn_with_title(writer.db, project, TITLES[purpose])
    # One that was muted or retired stays as the user left it.
    if any(old.response == text and (old.replaced_by or not old.superseded_by) for old in earlier):
        return
    with writer:
        if not (source := memories.with_id(writer.db, episode_id)):
            return
        found = Found(f"answer/ran/{purpose}", "pattern", text, TITLES[purpose], is_tentative=True)
        draft = drafts.fact_from(source, found)
        # It is news only to a model that runs the program without what has to start it.
        *_, bare = commands.spellings(command.split())
        draft.memory.triggers.files = []
        draft.memory.triggers.commands = [bare[0]] if bare != command.split() else []
        if facts.is_unused(writer.db, draft.memory.id):
            facts.withdraw(writer, [old for old in earlier if not old.muted])
            writer.insert(draft, projects.back_shelf(project))
