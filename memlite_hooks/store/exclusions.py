"""What must stay out of the store: tombstoned ids, and stretches of time that were paused."""

from collections.abc import Iterable, Iterator
from sqlite3 import Connection
from typing import Any

from memlite_hooks.store.connection import marks

# A fact is withdrawn when its exchange has changed, and no longer says it. A colleague's is
# dismissed, and stays with the team.
FORGOTTEN, WITHDRAWN, DISMISSED = "forgotten", "withdrawn", "dismissed"


def add_tombstone(
    db: Connection,
    memory_id: str,
    reason: str,
    now: int,
    project: int | None = None,
    kind: str | None = None,
) -> None:
    db.execute(
        "insert or ignore into tombstones (id, reason, project, kind, updated_at, device) "
        "select ?, ?, ?, ?, ?, value from meta where key = 'device'",
        [memory_id, reason, project, kind, now],
    )


def deletions(db: Connection) -> Iterator[tuple[str, Any, str | None, int]]:
    """Id, reason, kind and time."""
    query = "select id, reason, kind, updated_at from tombstones where reason in (?, ?, ?)"
    return iter(db.execute(f"{query} order by id", [FORGOTTEN, WITHDRAWN, DISMISSED]).fetchall())


def tombstones_under(db: Connection, prefix: str) -> set[str]:
    query = "select id from tombstones where id > ?1 and id < ?1 || '~'"
    return {found for (found,) in db.execute(query, [prefix])}


def tombstone_reason(db: Connection, memory_id: str) -> str | None:
    row = db.execute("select reason from tombstones where id = ?", [memory_id]).fetchone()
    return str(row[0]) if row else None


def add_pause(db: Connection, scope: str, started_at: int, ended_at: int) -> None:
    db.execute("insert into pauses values (?, ?, ?)", [scope, started_at, ended_at])


def was_paused(db: Connection, scopes: Iterable[str], start: int, end: int) -> bool:
    names = list(scopes)
    query = (
        f"select 1 from pauses where scope in ({marks(len(names))}) "
        "and ended_at >= ? and started_at <= ?"
    )
    return db.execute(query, [*names, start, end]).fetchone() is not None
