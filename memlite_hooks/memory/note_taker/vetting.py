"""Hold a note-taker's line against the turns that it was shown. A model's word proves nothing."""

from sqlite3 import Connection

from memlite_hooks.base import limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.memory.curation import editing, evidence
from memlite_hooks.memory.curation.handing_in import Line
from memlite_hooks.memory.note_taker import known
from memlite_hooks.memory.note_taker.requests import Request
from memlite_hooks.store import memories


def names_a_turn(fields: dict[str, object], request: Request) -> bool:
    return _bare(str(fields.get("from"))) in request.turns


def vetted(db: Connection, request: Request, line: Line) -> Line:
    """Return the line with no more than it can prove, or raise InputError."""
    line.source = _bare(line.source or "")
    turn, stored = request.turns.get(line.source), memories.with_id(db, line.source)
    if not (turn and stored) or stored.revision != turn.revision:
        raise InputError("Its turn was not sent, or has changed or gone since.")
    if (line.text is not None or line.quote) and not evidence.is_in_turn(line.quote, turn):
        raise InputError("Its quotation is not in that turn.")
    if line.again:
        line.again = _bare(line.again)
        lesson = _shown(db, request, line.again)
        # A correction that comes up again becomes a standing rule.
        if lesson.from_team or (not lesson.edited and not _is_meant(lesson, line, turn)):
            raise InputError("The user did not say that again.")
    elif line.retire:
        line.retire = _bare(line.retire)
        _check_ending(_shown(db, request, line.retire), line, turn)
    else:
        _check_new(line, turn)
        line.replaces = list(map(_bare, line.replaces))
        for old in line.replaces:
            _check_ending(_shown(db, request, old), line, turn)
    return line


def _check_new(line: Line, turn: MemoryRecord) -> None:
    text = line.text or ""
    if len(text) > limits.NOTED_CHARS:
        raise InputError("It is far too long for a lesson.")
    line.type = editing.new_fact(text, turn.timestamp, line.type).fact_type
    if evidence.is_users_rule(text, line.quote, evidence.of_user(turn), evidence.asked_in(turn)):
        return
    if line.type == "rule" and line.standing:
        raise InputError("A standing rule needs the user's own words.")
    line.type, line.standing = "insight" if line.type == "rule" else line.type, False


def _check_ending(lesson: MemoryRecord, line: Line, turn: MemoryRecord) -> None:
    if known.is_fixed(lesson):
        raise InputError("It would override a lesson that is the user's own.")
    if lesson.timestamp > turn.timestamp:
        raise InputError("It would override a lesson that is newer than its turn.")
    if lesson.said_by == "user" and not _is_meant(lesson, line, turn):
        raise InputError("Only the user can end a rule.")


def _is_meant(rule: MemoryRecord, line: Line, turn: MemoryRecord) -> bool:
    """Whether the user spoke of a rule's subject in this turn, and any quotation is of that."""
    said = evidence.of_user(turn)
    if line.quote and not evidence.is_in(line.quote, said):
        return False
    terms = terms_of(" ".join([*said, evidence.asked_in(turn)]))
    return not set(terms_of(rule.all_text)).isdisjoint(terms)


def _shown(db: Connection, request: Request, lesson_id: str) -> MemoryRecord:
    """Read a lesson as it is now: the user may have changed it while the note-taker ran."""
    lesson = memories.with_id(db, lesson_id) if lesson_id in request.lessons else None
    if not lesson:
        raise InputError("It names a lesson that was not sent, or has gone since.")
    return lesson


def _bare(typed: str) -> str:
    return typed.strip("[] ")
