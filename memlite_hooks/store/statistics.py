"""Totals over the whole store, from indexes and counters, so that polling them is cheap."""

from __future__ import annotations

from collections.abc import Iterable
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any

from memlite_hooks.store.connection import get_meta, set_meta
from memlite_hooks.store.projects import GLOBAL
from memlite_hooks.text.unicode import count_tokens

if TYPE_CHECKING:
    from memlite_hooks.records import MemoryRecord

EMPTY: dict[str, Any] = {
    **dict.fromkeys(("memories", "facts", "sessions", "projects"), 0),
    **dict.fromkeys(("oldest", "newest", "mean_importance", "compression")),
}


def totals(db: Connection) -> dict[str, Any]:
    [(memories, first, last, importance)] = db.execute(
        "select count(*), min(timestamp), max(timestamp), avg(importance_score) from memories"
    )
    [(facts,)] = db.execute("select count(*) from memories indexed by facts where kind = 'fact'")
    [(sessions,)] = db.execute("select count(*) from sessions")
    [(projects,)] = db.execute("select count(*) from projects where number != ?", [GLOBAL])
    text, cards = _sizes(db)
    return {
        "memories": memories,
        "facts": facts,
        "sessions": sessions,
        "projects": projects,
        "oldest": first,
        "newest": last,
        "mean_importance": importance and round(importance, 2),
        "compression": round(text / cards, 1) if cards else None,
    }


def count_sizes(
    db: Connection, added: Iterable[MemoryRecord], removed: Iterable[MemoryRecord]
) -> None:
    text, cards = _sizes(db)
    for sign, memory in [*((1, m) for m in added), *((-1, m) for m in removed)]:
        if memory.kind != "episode" or memory.card_only:
            continue
        labels = " ".join([*memory.thematic_tags, *memory.entities_extracted])
        text += sign * count_tokens(f"{memory.prompt}\n{memory.response}")
        cards += sign * count_tokens(f"{memory.exchange_core} {memory.specific_context}{labels}")
    set_meta(db, text_tokens=text, card_tokens=cards)


def _sizes(db: Connection) -> tuple[float, float]:
    meta = get_meta(db)
    return float(meta.get("text_tokens", 0)), float(meta.get("card_tokens", 0))
