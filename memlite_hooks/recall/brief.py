"""What a context starts with: the standing rules, the lessons that keep mattering, and the work."""

from __future__ import annotations

from collections.abc import Sequence

from memlite_hooks.base import clock
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text import parts
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.recall import caveats, frame, progress
from memlite_hooks.recall.frame import Line
from memlite_hooks.recall.lessons import choosing
from memlite_hooks.recall.lessons.choosing import Chooser
from memlite_hooks.recall.lessons.lesson import TEXT_TOKENS, Lesson
from memlite_hooks.recall.session import Session
from memlite_hooks.store import lessons, lookup, projects
from memlite_hooks.store.connection import Connection, Row, has_lessons

TOKENS = 400
# A lesson that starts with this much of a text is a quotation from it.
SAME_CHARS = 50
# A quotation with this share of a sentence's terms is of that sentence.
QUOTED_SHARE = 0.6
LAST_STOP_TOKENS, NAME_TOKENS = 90, 30
# The lessons that are weighed for the room that is left: the newest, and the most recurrent kins.
NEWEST, RECURRING, MOST_LESSONS = 200, 30, 10


class Brief:
    """The lines of a brief, and the ids of the memories that they give in full (`held`)."""

    def __init__(self) -> None:
        self.lines: list[Line] = []
        self.held: list[str] = []
        # Those of its lines that are neither a standing rule nor the last turn.
        self.lessons: list[Lesson] = []


def compose(
    db: Connection,
    project: Project | None,
    settings: Settings,
    audience: frame.Audience,
    session_id: str = "",
    instruction_files: Sequence[str] = (),
    *,
    only_rules: bool = False,
) -> Brief:
    """Write the brief, without the rules that the agent's `instruction_files` already state."""
    # A new context holds none of its session's turns.
    chooser = Chooser(db, project, settings, Session(session_id, since=2**62))
    budget = chooser.session.room(settings, TOKENS)
    stop = None if only_rules else _last_stop(chooser)
    room = budget - frame.FRAME_TOKENS - (stop.line.tokens if stop else 0)
    brief = _standing(chooser, room, instruction_files, audience)
    # The last exchange may have done nothing but state one of these rules.
    closing = [stop.line] if stop and stop.line.id not in brief.held else []
    if has_lessons(db) and not only_rules:
        room -= sum(line.tokens for line in brief.lines)
        told = [stop.line.id] if stop and stop.is_whole else []
        chooser.session.held = frozenset([*brief.held, *told])
        said = "".join(line.text for line in closing)
        called = [lesson for lesson in _lasting(chooser) if not _is_in(said, lesson)]
        brief.lines += chooser.pick(called, MOST_LESSONS, room)
        brief.lessons = chooser.chosen
        brief.held += choosing.held_by(chooser.chosen)
    brief.lines = frame.within([*brief.lines, *closing], budget, audience.injection_units)
    if stop and stop.is_whole and stop.line in brief.lines:
        brief.held.append(stop.line.id)
    return brief


def _standing(
    chooser: Chooser, room: float, loaded: Sequence[str], audience: frame.Audience
) -> Brief:
    """Give the rules that fit. The project's own come first, and overrule global ones."""
    db, brief = chooser.db, Brief()
    threshold = chooser.settings.importance_threshold
    rules = [(n, rule) for n in chooser.scope for rule in lookup.standing(db, n, threshold)]
    if not rules:
        return brief
    from memlite_hooks.base.text import claims, relations
    from memlite_hooks.recall import instructions

    stated = instructions.read(loaded, with_imports=audience.follows_imports)
    own: list[claims.Claim] = []
    written = {rule["source"] for _, rule in rules if rule["edited"]} if has_lessons(db) else set()
    for number, rule in rules:
        text = rule["response"]
        line, kin, is_tentative = _line(chooser, number, rule)
        if line.tokens > room or (is_tentative and kin in brief.held):
            continue
        if _is_reworded(db, rule, written):
            brief.held.append(rule["id"])
            continue
        claim = claims.read(text)
        if number != projects.GLOBAL:
            own.append(claim)
        elif any(relations.between(mine, claim) for mine in own):
            brief.held.append(rule["id"])
            continue
        if instructions.state(stated, claim):
            brief.held.append(rule["id"])
            continue
        room -= line.tokens
        brief.lines.append(line)
        if count_tokens(text) <= TEXT_TOKENS:
            brief.held += [rule["id"], kin]
        source = lookup.slot_of(db, rule["source"])
        if source is not None and claims.says_only(_all_text(db, source), text):
            brief.held.append(rule["source"])
    return brief


def _is_reworded(db: Connection, rule: Row, written_sources: set[str | None]) -> bool:
    """Whether it is the user's sentence, of which a note-taker has made a standing rule too."""
    if not rule["source"] or rule["source"] not in written_sources:
        return False
    if rule["edited"] or rule["pinned"]:
        return False
    from memlite_hooks.base.text.words import terms_of

    own = set(terms_of(rule["response"]))
    quoted = (set(terms_of(quote)) for quote in lessons.written_quotes(db, rule["source"]))
    return any(len(own & terms) >= QUOTED_SHARE * len(own) for terms in quoted)


def _line(chooser: Chooser, number: int, rule: Row) -> tuple[Line, str, bool]:
    """Write a standing rule's line, name its kin, and say whether it is tentative."""
    db, project, author = chooser.db, chooser.project, chooser.settings.author
    if has_lessons(db):
        lesson = Lesson(rule, "start")
        # What a rule was corrected to is a rule, however it is worded.
        if rule["standing"] is None:
            lesson.type, lesson.is_written = "rule", True
        return lesson.line(db, project, author, chooser.now), lesson.kin, lesson.is_tentative
    labels = frame.byline(db, rule["id"], author)
    labels += caveats.whose(db, number, project) if project else ""
    text = f"{labels}Rule: {shorten(rule['response'], TEXT_TOKENS)}"
    age = clock.age(rule["timestamp"], chooser.now)
    return Line(rule["id"], rule["timestamp"], text, age), rule["id"], False


def _all_text(db: Connection, slot: int) -> str:
    return " ".join([*lookup.texts(db, slot), *map(parts.wording, lookup.parts(db, slot))])


def _lasting(chooser: Chooser) -> list[Lesson]:
    db = chooser.db
    slots = {
        slot
        for number in chooser.scope
        for slot in (*lessons.newest(db, number, NEWEST), *lessons.recurring(db, number, RECURRING))
    }
    found = [Lesson(row, "start") for row in lessons.at_slots(db, slots)]
    for lesson in found:
        lesson.fit = {f"on_{kind}": 1.0 for kind, listed in lesson.triggers.items() if listed}
    return [lesson for lesson in found if not _waits_for_its_cue(lesson)]


def _waits_for_its_cue(lesson: Lesson) -> bool:
    """Whether a person has chosen its moments, or it is a cure that has been seen only once."""
    is_one_cure = "on_errors" in lesson.fit and not (lesson.is_written or lesson.seen_again)
    return is_one_cure or (lesson.is_by_hand and bool(lesson.fit))


def _is_in(said: str, lesson: Lesson) -> bool:
    return lesson.text.removeprefix("Cause: ")[:SAME_CHARS] in said


def _last_stop(chooser: Chooser) -> progress.Turn | None:
    """Give the latest exchange of another session on this branch, if there is one."""
    for _, slot, _ in progress.latest(chooser, on_branch=True):
        branch = chooser.project.branch if chooser.project else ""
        place = f" on {shorten(branch, NAME_TOKENS)}" if branch else ""
        heading = f"Where the last session{place} stopped: "
        return progress.turn(chooser, slot, heading, LAST_STOP_TOKENS)
    return None
