"""Read and write memories, with their sessions, entities and links."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from memlite_hooks.records import Memory
from memlite_hooks.store.connection import marks
from memlite_hooks.store.projects import SLOT_BITS, project_of, slot_range

LIST_FIELDS = ("thematic_tags", "entities_extracted", "files")
FIELDS = [field for field in Memory.model_fields if field != "project"]
# What a later capture of the same turn may change.
CONTENT = (
    *LIST_FIELDS,
    *("exchange_core", "specific_context", "importance_score", "branch"),
    *("in_reply_to", "prompt", "response"),
)
SELECT = (
    f"select slot, projects.name, {', '.join(FIELDS)} "
    f"from memories join projects on number = slot >> {SLOT_BITS}"
)


class Version(NamedTuple):
    slot: int
    source_size: int
    revision: int


def version(db: Connection, memory_id: str) -> Version | None:
    query = "select slot, source_size, revision from memories where id = ?"
    row = db.execute(query, [memory_id]).fetchone()
    return Version(*row) if row else None


def insert(db: Connection, project: int, memory: Memory, source_size: int, rules: int) -> int:
    first, last = slot_range(project)
    query = "select max(slot) from memories where slot between ? and ?"
    [(taken,)] = db.execute(query, [first, last])
    slot: int = first if taken is None else taken + 1
    db.execute(
        f"insert into memories (slot, source_size, rules_version, updated_at, {', '.join(FIELDS)}, "
        f"device, author) values ({marks(4 + len(FIELDS))}, "
        "(select value from meta where key = 'device'), "
        "(select value from meta where key = 'author'))",
        [slot, source_size, rules, _now(), *_values(memory, FIELDS)],
    )
    db.execute(
        "insert into sessions (id, project, branch, title, started_at, ended_at) "
        "values (:id, :project, :branch, :title, :time, :time) on conflict do update set "
        "title = iif(:time < started_at, :title, title), started_at = min(started_at, :time), "
        "ended_at = max(ended_at, :time)",
        {
            "id": memory.session_id,
            "project": project,
            "branch": memory.branch,
            "title": memory.exchange_core,
            "time": memory.timestamp,
        },
    )
    return slot


def update(db: Connection, slot: int, memory: Memory, source_size: int, rules: int) -> None:
    db.execute(
        "update sessions set title = iif(title = old.exchange_core, ?, title), "
        "branch = iif(sessions.branch = old.branch, ?, sessions.branch) "
        "from memories as old where old.slot = ? and sessions.id = old.session_id",
        [memory.exchange_core, memory.branch, slot],
    )
    _clear_entities(db, slot)
    db.execute(
        f"update memories set (source_size, rules_version, updated_at, {', '.join(CONTENT)}) "
        f"= ({marks(3 + len(CONTENT))}) where slot = ?",
        [source_size, rules, _now(), *_values(memory, CONTENT), slot],
    )


def set_rules_version(db: Connection, slots: Iterable[int], rules: int) -> None:
    query = (
        f"update memories set rules_version = {rules} where slot = ? and rules_version != {rules}"
    )
    db.executemany(query, [(slot,) for slot in slots])


def add_entities(db: Connection, slot: int, entities: Mapping[str, str]) -> None:
    for name, kind in entities.items():
        key = [project_of(slot), name]
        db.execute("insert or ignore into entities values (null, ?, ?, ?)", [*key, kind])
        db.execute(
            "insert or ignore into mentions "
            "select number, ? from entities where project = ? and name = ?",
            [slot, *key],
        )


def _clear_entities(db: Connection, slot: int) -> None:
    numbers = db.execute(
        "select number from entities where project = ? and name in "
        "(select value from memories, json_each(entities_extracted) where slot = ?)",
        [project_of(slot), slot],
    ).fetchall()
    for (number,) in numbers:
        db.execute("delete from mentions where entity = ? and slot = ?", [number, slot])
        db.execute(
            "delete from entities where number = ? "
            "and not exists (select 1 from mentions where entity = number)",
            [number],
        )


def link(db: Connection, memory_id: str, relation: str, target: str) -> None:
    db.execute("insert or ignore into links values (?, ?, ?)", [memory_id, relation, target])


def at_slot(db: Connection, slot: int) -> Memory:
    return _memory(db.execute(f"{SELECT} where slot = ?", [slot]).fetchone())


def with_id_prefix(db: Connection, prefix: str) -> list[Memory]:
    rows = db.execute(f"{SELECT} where id >= ? and id < ? limit 5", [prefix, prefix + "\x7f"])
    return [_memory(row) for row in rows]


def before(db: Connection, session_id: str, timestamp: int) -> Memory | None:
    row = db.execute(
        f"{SELECT} where session_id = ? and timestamp < ? order by timestamp desc limit 1",
        [session_id, timestamp],
    ).fetchone()
    return _memory(row) if row else None


def any_stored(db: Connection) -> bool:
    return db.execute("select 1 from memories limit 1").fetchone() is not None


def containing(db: Connection, scope: Sequence[int], text: str, limit: int) -> list[Memory]:
    rows = db.execute(
        f"{SELECT} where number in ({marks(len(scope))}) "
        "and instr(lower(prompt || ' ' || response), lower(?)) order by timestamp desc limit ?",
        [*scope, text, limit],
    )
    return [_memory(row) for row in rows]


def oldest_first(db: Connection, scope: Sequence[int]) -> Iterator[Memory]:
    query = f"{SELECT} where number in ({marks(len(scope))}) order by timestamp, slot"
    return map(_memory, db.execute(query, scope))


def in_batches(db: Connection, size: int = 500) -> Iterator[dict[int, Memory]]:
    """Every memory by slot. The caller may write between batches."""
    last = -1
    query = f"{SELECT} where slot > ? order by slot limit ?"
    while rows := db.execute(query, [last, size]).fetchall():
        yield {row[0]: _memory(row) for row in rows}
        last = rows[-1][0]


def _memory(row: Sequence[Any]) -> Memory:
    values = dict(zip(FIELDS, row[2:], strict=True))
    lists = {field: json.loads(values[field]) for field in LIST_FIELDS}
    return Memory(project=row[1], **values | lists)


def _values(memory: Memory, fields: Sequence[str]) -> list[Any]:
    values = [getattr(memory, field) for field in fields]
    return [json.dumps(v, ensure_ascii=False) if isinstance(v, list) else v for v in values]


def _now() -> int:
    return time.time_ns() // 1_000_000
