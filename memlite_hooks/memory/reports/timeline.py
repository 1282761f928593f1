"""Exchanges and saved facts, in the order in which they happened."""

from dataclasses import replace
from math import inf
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
    """List the project's events around the anchor, in the period. A fact stands at its exchange."""
    centre = memories.with_id(db, anchor.source) or anchor
    earlier = selection.beside(db, centre, -before)
    found = [*reversed(earlier), centre, *selection.beside(db, centre, after)]
    period = period or Filter()
    until = inf if period.until is None else period.until
    return [memory for memory in found if (period.since or 0) <= memory.timestamp < until]
