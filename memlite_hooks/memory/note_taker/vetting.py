"""Hold a note-taker's line against the turns that it was shown. A model's word proves nothing."""

import re
from sqlite3 import Connection

from memlite_hooks.base import limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.memory.curation import editing, evidence
from memlite_hooks.memory.curation.handing_in import Line
from memlite_hooks.memory.note_taker import known
from memlite_hooks.memory.note_taker.requests import Request
from memlite_hooks.store import lookup, memories

FEWEST_SHARED = 2
# With one of these, a single term is enough to show which rule the user means.
LOOKING_BACK = re.compile(
    r"(?i)\b(?:after all|no longer|any ?more|from now on|instead|again|forget|scratch that"
    r"|never ?mind|changed my mind|(?:can|may|fine|ok(?:ay)?)\b.{0,60}\bnow)\b|不再|不用|改成|算了"
)


def names_a_turn(fields: dict[str, object], request: Request) -> bool:
    return _bare(str(fields.get("from"))) in request.turns


def is_unchanged(db: Connection, sent: MemoryRecord) -> bool:
    stored = memories.with_id(db, sent.id)
    return bool(
        stored and (stored.revision, stored.source_size) == (sent.revision, sent.source_size)
    )


def vetted(db: Connection, request: Request, line: Line) -> Line:
    """Return the line with no more than it can prove, or raise InputError."""
    line.source = _bare(line.source or "")
    turn = request.turns.get(line.source)
    if not (turn and is_unchanged(db, turn)):
        raise InputError("Its turn was not sent, or has changed or gone since.")
    if (line.text is not None or line.quote) and not evidence.is_in_turn(line.quote, turn):
        raise InputError("Its quotation is not in that turn.")
    if line.again:
        line.again = _bare(line.again)
        _check_again(_shown(db, request, line.again), line, turn)
    elif line.retire:
        line.retire = _bare(line.retire)
        if not _is_to_end(db, _shown(db, request, line.retire), line, turn):
            raise InputError("It retires a lesson that has already ended.")
    else:
        _check_new(line, turn)
        olds = (_shown(db, request, _bare(typed)) for typed in line.replaces)
        line.replaces = [old.id for old in olds if _is_to_end(db, old, line, turn)]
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


def _check_again(lesson: MemoryRecord, line: Line, turn: MemoryRecord) -> None:
    """It matters, as the lesson then outlives its own turn, and a correction becomes standing."""
    if lesson.from_team:
        raise InputError("It counts a colleague's lesson.")
    if lesson.edited and _shared_terms(lesson, turn.all_text) < FEWEST_SHARED:
        raise InputError("That turn has too little of the lesson that came up again.")
    if not lesson.edited and not _is_meant(lesson, line, turn):
        raise InputError("The user did not say that again.")


def _is_to_end(db: Connection, lesson: MemoryRecord, line: Line, turn: MemoryRecord) -> bool:
    """Whether a lesson still holds. Raises InputError if this line may not end it."""
    slot = lookup.current_slot(db, lesson.id)
    successor = memories.at_slot(db, slot) if slot else lesson
    if known.is_fixed(db, lesson) or (successor.kind == "fact" and known.is_fixed(db, successor)):
        raise InputError("It would override a lesson that is the user's own.")
    if lesson.timestamp > turn.timestamp:
        raise InputError("It would override a lesson that is newer than its turn.")
    if lesson.said_by == "user" and not _is_meant(lesson, line, turn):
        raise InputError("Only the user can end a rule.")
    return not (lesson.superseded_by or lesson.duplicate_of)


def _is_meant(rule: MemoryRecord, line: Line, turn: MemoryRecord) -> bool:
    """Whether the user's words in this turn, or those of them that it quotes, are about a rule."""
    said = evidence.of_user(turn)
    if line.quote and not evidence.is_in(line.quote, said):
        return False
    words = line.quote or " ".join(said)
    needed = 1 if LOOKING_BACK.search(words) else FEWEST_SHARED
    return _shared_terms(rule, f"{words} {evidence.asked_in(turn)}") >= needed


def _shared_terms(lesson: MemoryRecord, text: str) -> int:
    return len(set(terms_of(lesson.all_text)).intersection(terms_of(text)))


def _shown(db: Connection, request: Request, lesson_id: str) -> MemoryRecord:
    """Read a lesson as it is now: the user may have changed it while the note-taker ran."""
    lesson = memories.with_id(db, lesson_id) if lesson_id in request.lessons else None
    if not lesson:
        raise InputError("It names a lesson that was not sent, or has gone since.")
    return lesson


def _bare(typed: str) -> str:
    return typed.strip("[] ")
