"""Exchanges and saved facts, in the order in which they happened."""

from dataclasses import replace
from sqlite3 import Connection

from memlite_hooks.records import MemoryRecord
from memlite_hooks.store import memories, selection
from memlite_hooks.store.selection import Filter

LATEST, DEPTH = 20, 5


def latest(db: Connection, wanted: Filter, limit: int | None) -> list[MemoryRecord]:
    return list(selection.newest_first(db, replace(wanted, only_events=True), limit))[::-1]


def around(db: Connection, anchor: MemoryRecord, before: int, after: int) -> list[MemoryRecord]:
    """In the anchor's project. A fact's place is that of its exchange."""
    centre = memories.with_id(db, anchor.source) or anchor
    return [
        *selection.beside(db, centre, -before)[::-1],
        centre,
        *selection.beside(db, centre, after),
    ]
