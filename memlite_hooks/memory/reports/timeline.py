"""Exchanges and saved facts, in the order in which they happened."""

from dataclasses import replace
from sqlite3 import Connection

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.store import memories, selection
from memlite_hooks.store.selection import Filter

LIMIT, DEPTH = 20, 5


def latest(db: Connection, wanted: Filter, limit: int | None) -> list[MemoryRecord]:
    return list(selection.newest_first(db, replace(wanted, only_events=True), limit))[::-1]


def around(
    db: Connection, anchor: MemoryRecord, before: int, after: int, period: Filter | None = None
) -> list[MemoryRecord]:
    """In the anchor's project, and between the period's dates. A fact's place is its exchange's."""
    centre = memories.with_id(db, anchor.source) or anchor
    found = [
        *selection.beside(db, centre, -before)[::-1],
        centre,
        *selection.beside(db, centre, after),
    ]
    since, until = (period.since, period.until) if period else (None, None)
    return [
        m for m in found if (since or 0) <= m.timestamp and (until is None or m.timestamp < until)
    ]
