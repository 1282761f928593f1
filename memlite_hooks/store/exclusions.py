"""What must stay out of the store: tombstoned ids, and stretches of time that were paused."""

from collections.abc import Iterable, Iterator
from enum import StrEnum, auto
from sqlite3 import Connection
from typing import Any

from memlite_hooks.store.connection import column, marks, scalar


class Reason(StrEnum):
    """Why an id has a tombstone."""

    FORGOTTEN = auto()
    WITHDRAWN = auto()  # a fact whose exchange has changed, and no longer says it
    DISMISSED = auto()  # a colleague's fact, which stays with the team
    PAUSED = auto()


def add_tombstone(
    db: Connection,
    memory_id: str,
    reason: Reason,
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
    """List the id, reason, kind and time of each deleted memory."""
    query = "select id, reason, kind, updated_at from tombstones where reason != ? order by id"
    return iter(db.execute(query, [Reason.PAUSED]).fetchall())


def tombstones_under(db: Connection, prefix: str) -> set[str]:
    query = "select id from tombstones where id > ?1 and id < ?1 || '~'"
    return set(column(db, query, prefix))


def tombstone_reason(db: Connection, memory_id: str) -> Reason | None:
    reason = scalar(db, "select reason from tombstones where id = ?", memory_id)
    return Reason(reason) if reason else None


def add_pause(db: Connection, scope: str, started_at: int, ended_at: int) -> None:
    db.execute("insert into pauses values (?, ?, ?)", [scope, started_at, ended_at])


def was_paused(db: Connection, scopes: Iterable[str], start: int, end: int) -> bool:
    names = list(scopes)
    query = "select 1 from pauses where ended_at >= ? and started_at <= ? and scope in"
    return bool(scalar(db, f"{query} ({marks(len(names))})", start, end, *names))


def has_pauses(db: Connection) -> bool:
    return bool(scalar(db, "select 1 from pauses where scope like 'project:%'"))
