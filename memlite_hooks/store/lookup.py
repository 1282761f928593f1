"""The reads behind a search. The prompt hook imports this."""

from __future__ import annotations

import json

from memlite_hooks.store.connection import marks
from memlite_hooks.store.projects import slot_range

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator, Sequence
    from sqlite3 import Connection
    from typing import Any

# 256 vectors to a blob: few rows to scan, and little to rewrite for one new memory.
BLOCK_BITS = 8
# Rows of term_counts that hold a project's totals. No real term has a space.
ALL_MEMORIES, ALL_TERMS = " memories", " terms"


def term_counts(db: Connection, scope: Sequence[int], terms: Collection[str]) -> dict[str, int]:
    wanted = [ALL_MEMORIES, ALL_TERMS, *terms]
    query = (
        f"select term, sum(memories) from term_counts where project in ({marks(len(scope))}) "
        f"and term in ({marks(len(wanted))}) group by term"
    )
    return dict(db.execute(query, [*scope, *wanted]))


def slots_with(db: Connection, project: int, term: str, limit: int) -> list[int]:
    """The newest memories that hold a term. It is quoted, so it is never FTS5 syntax."""
    [(slots,)] = db.execute(
        "select group_concat(rowid) from (select rowid from keywords where keywords match ? "
        "and rowid between ? and ? order by rowid desc limit ?)",
        ['"' + term.replace('"', '""') + '"', *slot_range(project), limit],
    )
    return list(map(int, slots.split(","))) if slots else []


def vector_blocks(db: Connection, project: int) -> Iterator[tuple[int, bytes]]:
    """Packed vectors, each block with the slot of its first one."""
    first, last = slot_range(project)
    return db.execute(
        f"select block << {BLOCK_BITS}, vectors from vector_blocks where block between ? and ?",
        [first >> BLOCK_BITS, last >> BLOCK_BITS],
    )


def vector(db: Connection, slot: int, width: int) -> bytes:
    with db.blobopen("vector_blocks", "vectors", slot >> BLOCK_BITS, readonly=True) as block:
        block.seek(slot % (1 << BLOCK_BITS) * width)
        return block.read(width)


def token_vectors(db: Connection, tokens: Collection[str]) -> dict[str, bytes]:
    query = f"select token, vector from model_tokens where token in ({marks(len(tokens))})"
    return dict(db.execute(query, list(tokens)))


def candidates(db: Connection, slots: Sequence[int]) -> list[Any]:
    return db.execute(
        "select slot, id, session_id, timestamp, importance_score, muted, passages, terms "
        f"from memories join indexed using (slot) where slot in ({marks(len(slots))})",
        slots,
    ).fetchall()


def texts(db: Connection, slot: int) -> tuple[str, str, str]:
    query = "select in_reply_to, prompt, response from memories where slot = ?"
    [(in_reply_to, prompt, response)] = db.execute(query, [slot])
    return in_reply_to, prompt, response


def files(db: Connection, slot: int) -> list[str]:
    [(paths,)] = db.execute("select files from memories where slot = ?", [slot])
    return list(json.loads(paths))


def session_slots(db: Connection, session_id: str, since: int) -> list[int]:
    query = "select slot from memories where session_id = ? and timestamp >= ? order by timestamp"
    return [slot for (slot,) in db.execute(query, [session_id, since])]
