"""Which turns a note-taker has still to read, and the lessons that it may be shown."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import kinds
from memlite_hooks.store import memories
from memlite_hooks.store.connection import column, marks
from memlite_hooks.store.lessons import HOLDS, TENTATIVE
from memlite_hooks.store.projects import SLOT_BITS, slot_range
from memlite_hooks.store.reviews import NOTED

# A turn has at most one of these, or NOTED. The second shows that its session came to a stop.
TO_NOTE, OVER, GIVEN_UP = "to note", "to note now", "not noted"
STATES = (TO_NOTE, OVER, NOTED, GIVEN_UP)
# Beside those: a variable of its session chose the note-taker, and not the config file.
BY_VARIABLE = "own note-taker"
SENDABLE = (
    "kind = 'episode' and not muted and not card_only and duplicate_of is null "
    "and replaced_by is null"
)
MOST_KNOWN = 2_000


class Waiting(NamedTuple):
    id: str
    slot: int
    session_id: str
    timestamp: int
    is_over: bool
    by_variable: bool


def enrol(db: Connection, session_id: str, *, is_over: bool, by_variable: bool = False) -> None:
    own = "select id from memories where session_id = ?2 and kind = 'episode'"
    has_state = f"select 1 from marks where id = turn.id and mark in {STATES}"
    new = f"select id, ?1 from ({own}) as turn where not exists ({has_state})"
    for name in (BY_VARIABLE, TO_NOTE) if by_variable else (TO_NOTE,):
        db.execute(f"insert or ignore into marks {new}", [name, session_id])
    if is_over:
        query = f"update or replace marks set mark = ?1 where mark = ?3 and id in ({own})"
        db.execute(query, [OVER, session_id, TO_NOTE])


def mark(db: Connection, ids: Collection[str], state: str) -> None:
    stored = "select id, ? from memories where id in (select value from json_each(?))"
    db.execute(f"insert or ignore into marks {stored}", [state, json.dumps(list(ids))])
    drop_marks(db, ids, [other for other in (*STATES, BY_VARIABLE) if other != state])


def drop_marks(db: Connection, ids: Collection[str], names: Sequence[str] = STATES) -> None:
    listed = f"mark in ({marks(len(names))}) and id in (select value from json_each(?))"
    db.execute(f"delete from marks where {listed}", [*names, json.dumps(list(ids))])


def waiting(db: Connection) -> list[Waiting]:
    query = (
        "select id, slot, session_id, timestamp, mark = ?1, exists (select 1 from marks as other "
        "where other.id = memories.id and other.mark = ?3) from marks cross join memories "
        f"using (id) where mark in (?1, ?2) and {SENDABLE} order by timestamp, slot"
    )
    return [Waiting(*row) for row in db.execute(query, [OVER, TO_NOTE, BY_VARIABLE])]


def given_up(db: Connection) -> list[int]:
    """List the times of the turns that failed too often, the oldest first."""
    query = f"select timestamp from marks cross join memories using (id) where {SENDABLE}"
    return column(db, f"{query} and mark = ? order by timestamp", GIVEN_UP)


def never_noted(db: Connection, scope: Sequence[int], since: int) -> dict[int, list[str]]:
    """List by project the turns that have no notes, each session's together, the oldest first.

    Marks are not synced, so a lesson from another device stands for its session up to there.
    """
    of_others = (
        "select session_id, max(timestamp) from memories indexed by facts where kind = 'fact' "
        "and source is not null and origin = 'model' and not exists "
        "(select 1 from marks where marks.id = source) group by session_id"
    )
    noted_until = dict(db.execute(of_others))
    query = (
        f"select slot >> {SLOT_BITS}, id, session_id, timestamp from memories as turn "
        f"where {SENDABLE} and timestamp >= ? and slot >> {SLOT_BITS} in ({marks(len(scope))}) "
        "and not exists (select 1 from marks where id = turn.id and mark = ?) "
        "order by (select started_at from sessions where id = session_id), session_id, timestamp"
    )
    found: dict[int, list[str]] = {}
    for project, turn_id, session_id, timestamp in db.execute(query, [since, *scope, NOTED]):
        if timestamp > noted_until.get(session_id, -1):
            found.setdefault(project, []).append(turn_id)
    return found


def sendable(db: Connection, ids: Iterable[str]) -> Iterator[MemoryRecord]:
    """Read those that are neither gone, muted nor rewound, each only when it is reached."""
    for turn_id in ids:
        yield from list(memories.where(db, f"id = ? and {SENDABLE}", [turn_id]))


def known_lessons(db: Connection, project: int) -> list[MemoryRecord]:
    """Read a project's newest lessons that somebody wrote, and the settled rules that we drew."""
    is_written = f"edited or pinned or origin not in {kinds.DRAWN}"
    newest = (
        "select slot from memories indexed by facts where slot between ? and ? "
        f"and {HOLDS} and ({is_written} or (fact_type = 'rule' and not ({TENTATIVE}))) "
        "order by timestamp desc limit ?"
    )
    return list(memories.where(db, f"slot in ({newest})", [*slot_range(project), MOST_KNOWN]))
