"""Write the search index. All of it is derived from `memories`, and can be built again."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby
from sqlite3 import Connection

from memlite_hooks.base.records import IndexEntry
from memlite_hooks.store.connection import get_meta, scalar
from memlite_hooks.store.lookup import ALL_MEMORIES, ALL_TERMS, BLOCK_BITS
from memlite_hooks.store.projects import project_of, shelf_of


def add(db: Connection, entries: Sequence[IndexEntry]) -> None:
    entries = sorted(entries)
    indexed = [(entry.slot, entry.passages, entry.terms) for entry in entries]
    db.executemany("insert into indexed values (?, ?, ?)", indexed)
    rows = [(entry.slot, entry.terms) for entry in entries]
    db.executemany("insert into keywords (rowid, terms) values (?, ?)", rows)
    _count_terms(db, dict(rows), 1)
    keys = [(project_of(entry.slot), key, entry.slot) for entry in entries for key in entry.keys]
    db.executemany("insert or ignore into triggers values (?, ?, ?)", keys)
    for block, group in groupby(entries, lambda entry: entry.slot >> BLOCK_BITS):
        _write_vectors(db, block, list(group))


def remove(db: Connection, slot: int) -> None:
    """Take out a memory's terms and triggers, and zero its vector."""
    db.execute("delete from triggers where slot = ?", [slot])
    rows = db.execute("delete from indexed where slot = ? returning slot, terms", [slot]).fetchall()
    db.executemany("insert into keywords (keywords, rowid, terms) values ('delete', ?, ?)", rows)
    _count_terms(db, dict(rows), -1)
    if rows:
        width = int(get_meta(db)["dimensions"])
        with db.blobopen("vector_blocks", "vectors", slot >> BLOCK_BITS) as block:
            block.seek(slot % (1 << BLOCK_BITS) * width)
            block.write(bytes(width))


def follow_renames(db: Connection, project: int, keys: Mapping[str, str]) -> None:
    """Let what one key of a trigger calls up be called up by another too."""
    db.executemany(
        "insert or ignore into triggers select project, ?3, slot from triggers "
        "where project = ?1 and key = ?2",
        [(project, old, new) for old, new in keys.items()],
    )


def clear(db: Connection) -> None:
    db.execute("insert into keywords (keywords) values ('delete-all')")
    for table in ("indexed", "term_counts", "vector_blocks", "triggers"):
        db.execute(f"delete from {table}")


def replace_model_tokens(db: Connection, tokens: Mapping[str, bytes]) -> None:
    """Write them in one statement: a server's threads would pass Python's lock on at every row."""
    packed = b"".join(tokens.values())
    db.execute("delete from model_tokens")
    db.execute(
        "insert into model_tokens select value, substr(?2, key * ?3 + 1, ?3) from json_each(?1)",
        [json.dumps(list(tokens)), packed, len(packed) // len(tokens)],
    )


def _count_terms(db: Connection, terms_by_slot: dict[int, str], sign: int) -> None:
    for shelf, slots in groupby(terms_by_slot, shelf_of):
        counts: Counter[str] = Counter()
        for slot in slots:
            terms = terms_by_slot[slot].split()
            counts.update({ALL_MEMORIES, *terms})
            counts[ALL_TERMS] += len(terms)
        db.executemany(
            "insert into term_counts values (?, ?, ?) "
            "on conflict do update set memories = memories + excluded.memories",
            [(shelf, term, sign * count) for term, count in sorted(counts.items())],
        )
        if sign < 0:
            db.executemany(
                "delete from term_counts where shelf = ? and term = ? and memories <= 0",
                [(shelf, term) for term in counts],
            )


def _write_vectors(db: Connection, block: int, entries: Sequence[IndexEntry]) -> None:
    stored = scalar(db, "select vectors from vector_blocks where block = ?", block)
    vectors = bytearray(stored or b"")
    for entry in entries:
        width = len(entry.vector)
        start = (entry.slot - (block << BLOCK_BITS)) * width
        vectors.extend(bytes(max(0, start - len(vectors))))
        vectors[start : start + width] = entry.vector
    db.execute("insert or replace into vector_blocks values (?, ?)", [block, vectors])
