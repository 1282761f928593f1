"""Let a written lesson outlive its forgotten turn, if it has come up in another that stays."""

from collections.abc import Container
from sqlite3 import Connection

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import memories


def heir(db: Connection, lesson: MemoryRecord, going: Container[str]) -> MemoryRecord | None:
    """Find the first other turn that a lesson rests on. A drawn one is its own turn's words."""
    if lesson.origin not in ("model", "program"):
        return None
    others = memories.with_ids(db, (turn for turn in lesson.seen_in if turn not in going))
    return min(others, key=lambda turn: (turn.timestamp, turn.id), default=None)


def hand_on(writer: Writer, lesson: MemoryRecord, going: Container[str]) -> bool:
    """Move a lesson to its heir, without the words of its old turn. False if it has none."""
    if not (turn := heir(writer.db, lesson, going)):
        return False
    if lesson.is_by_hand:
        lesson.revision = max(lesson.revision, turn.timestamp)  # which is how that shows
    lesson.source, lesson.timestamp, lesson.quote = turn.id, turn.timestamp, ""
    lesson.session_id, lesson.branch, lesson.agent = turn.session_id, turn.branch, turn.agent
    lesson.seen_in = [other for other in lesson.seen_in if other != turn.id and other not in going]
    writer.revise(lesson)
    writer.save(lesson)
    return True
