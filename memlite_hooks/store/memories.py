"""Read and write the rows of `memories`. `writing` keeps the index and entities in step."""

import json
from collections.abc import Iterable, Iterator, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from pydantic import BaseModel

from memlite_hooks.base import clock
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.store.connection import column, marks, scalar
from memlite_hooks.store.lessons import SEEN_AGAIN
from memlite_hooks.store.projects import SLOT_BITS, shelf_range

JSON_FIELDS = "thematic_tags entities_extracted files parts files_read triggers seen_in".split()
# These two are worked out when a row is read.
DERIVED = ("project", "seen_again")
FIELDS = [field for field in MemoryRecord.model_fields if field not in DERIVED]
# What the worker may change while a command holds an older copy of the memory.
USE = ("access_count", "last_accessed", "decay_rate", "injection_count", "kin")
BATCH = 500
POINTERS = ("source", "quotes", "superseded_by", "duplicate_of", "kin")
SELECT = (
    f"select projects.name, {SEEN_AGAIN}, {', '.join(f'memories.{field}' for field in FIELDS)} "
    f"from memories cross join projects on number = slot >> {SLOT_BITS}"
)


class Version(NamedTuple):
    slot: int
    source_size: int
    edited: bool
    card_only: bool
    # Whether an exchange has anything that a release before 0.2.0 drops when it passes one on.
    has_details: bool


def version(db: Connection, memory_id: str) -> Version | None:
    has_details = (
        "sender != 'user' or files_read != '[]' or exists (select 1 from json_each(parts) "
    )
    has_details += "where json_extract(value, '$.kind') != 'wrapper')"
    query = f"select slot, source_size, edited, card_only, {has_details} from memories where id = ?"
    row = db.execute(query, [memory_id]).fetchone()
    return Version(*row) if row else None


def free_slot(db: Connection, shelf: int) -> int:
    first, last = shelf_range(shelf)
    taken = scalar(db, "select max(slot) from memories where slot between ? and ?", first, last)
    return first if taken is None else int(taken) + 1


def insert(db: Connection, memory: MemoryRecord) -> None:
    query = f"insert into memories (updated_at, {', '.join(FIELDS)})"
    values = [clock.now(), *_values(memory, FIELDS)]
    db.execute(f"{query} values ({marks(len(values))})", values)


def update(db: Connection, memory: MemoryRecord) -> None:
    fields = [field for field in FIELDS if field not in (*USE, "id")]
    query = f"update memories set (updated_at, {', '.join(fields)})"
    values = [clock.now(), *_values(memory, fields)]
    db.execute(f"{query} = ({marks(len(values))}) where id = ?", [*values, memory.id])


def supersede_by_hand(db: Connection, old: str, new: str, now: int) -> None:
    """Supersede a memory as the user asks, and raise its revision so that other devices hear."""
    supersede(db, old, new)
    db.execute(
        "update memories set replaced_by = ?, state_revision = max(?, state_revision + 1) "
        "where id = ?",
        [new, now, old],
    )


def delete(db: Connection, memory_id: str) -> None:
    db.execute("delete from memories where id = ?", [memory_id])


def supersede(db: Connection, old: str, new: str) -> None:
    query = "update memories set superseded_by = ?1 where id = ?2 or duplicate_of = ?2"
    db.execute(query, [new, old])


def fold(db: Connection, duplicate: str, head: str) -> None:
    query = "update memories set duplicate_of = ?1 where id = ?2 or duplicate_of = ?2"
    db.execute(query, [head, duplicate])


def set_reverted(db: Connection, memory_id: str, by: str | None) -> None:
    db.execute("update memories set reverted_by = ? where id = ?", [by, memory_id])


def clear_reverted(db: Connection, by: str) -> int:
    """Unmark all that an exchange had reverted, and count them."""
    return db.execute("update memories set reverted_by = null where reverted_by = ?", [by]).rowcount


def set_lines(db: Connection, notes: Iterable[MemoryRecord]) -> None:
    query = "update memories set first_line = ?, last_line = ? where id = ?"
    db.executemany(query, [(note.first_line, note.last_line, note.id) for note in notes])


def set_rules_version(db: Connection, slots: Iterable[int], rules: int) -> None:
    query = "update memories set rules_version = ?1 where slot = ?2 and rules_version != ?1"
    db.executemany(query, [(rules, slot) for slot in slots])


def at_slot(db: Connection, slot: int) -> MemoryRecord:
    return _memory(db.execute(f"{SELECT} where slot = ?", [slot]).fetchone())


def with_id(db: Connection, memory_id: str | None) -> MemoryRecord | None:
    return next(where(db, "id = ?", [memory_id]), None)


def with_ids(db: Connection, ids: Iterable[str]) -> Iterator[MemoryRecord]:
    """Read those that are still stored, each only when it is reached."""
    return filter(None, (with_id(db, memory_id) for memory_id in ids))


def with_id_prefix(db: Connection, prefix: str) -> list[MemoryRecord]:
    return list(where(db, "id >= ? and id < ? limit 5", [prefix, prefix + "\x7f"]))


def pointing_at(db: Connection, pointer: str, memory_id: str) -> list[MemoryRecord]:
    """List the memories whose `pointer` names this one, oldest first."""
    assert pointer in POINTERS
    found = where(db, f"{pointer} = ?", [memory_id])
    return sorted(found, key=lambda memory: (memory.timestamp, memory.slot))


def resting_on(db: Connection, turn_id: str) -> list[MemoryRecord]:
    """List the facts of an exchange, and the rules that a model saved from its words."""
    saved = [one for one in pointing_at(db, "quotes", turn_id) if one.kind == "fact"]
    return [*pointing_at(db, "source", turn_id), *saved]


def before(db: Connection, session_id: str, timestamp: int) -> MemoryRecord | None:
    condition = "session_id = ? and timestamp < ? and kind = 'episode' order by timestamp desc"
    return next(where(db, f"{condition} limit 1", [session_id, timestamp]), None)


def turns_before(db: Connection, session_id: str, timestamp: int) -> list[str]:
    """List a session's earlier exchanges, but for those that something has replaced."""
    query = "select id from memories where session_id = ? and timestamp < ? and kind = 'episode'"
    return column(db, f"{query} and replaced_by is null", session_id, timestamp)


def sessions_of(db: Connection, ids: Iterable[str]) -> dict[str, str]:
    query = "select id, session_id from memories where id in (select value from json_each(?))"
    return dict(db.execute(query, [json.dumps(list(ids))]))


def times_of_change(db: Connection, ids: Iterable[str]) -> dict[str, int]:
    query = "select id, updated_at from memories where id in (select value from json_each(?))"
    return dict(db.execute(query, [json.dumps(list(ids))]))


def set_muted(db: Connection, memory_id: str, muted: bool, now: int = 0) -> None:
    """Mute or unmute a memory, its duplicates, and the facts that quote any of them."""
    same = "select id from memories where id = ?2 or duplicate_of = ?2"
    query = (
        "update memories set muted = ?1, mute_revision = max(?3, mute_revision + 1) "
        f"where id in ({same}) or source in ({same})"
    )
    db.execute(query, [muted, memory_id, now])


def any_stored(db: Connection) -> bool:
    return bool(scalar(db, "select 1 from memories limit 1"))


def in_batches(db: Connection) -> Iterator[list[MemoryRecord]]:
    """Yield every memory, in batches. The caller may write between them."""
    last = -1
    while batch := list(where(db, "slot > ? order by slot limit ?", [last, BATCH])):
        last = batch[-1].slot
        yield batch


def where(db: Connection, condition: str, values: Sequence[Any]) -> Iterator[MemoryRecord]:
    """Read the memories that meet an SQL condition. Only the store's own modules write one."""
    return map(_memory, db.execute(f"{SELECT} where {condition}", values))


def _memory(row: Sequence[Any]) -> MemoryRecord:
    values = dict(zip([*DERIVED, *FIELDS], row, strict=True))
    parsed = {field: json.loads(values[field]) for field in JSON_FIELDS}
    return MemoryRecord(**values | parsed)


def _values(memory: MemoryRecord, fields: Sequence[str]) -> list[Any]:
    values = [getattr(memory, field) for field in fields]
    return [_as_json(value) if isinstance(value, list | BaseModel) else value for value in values]


def _as_json(value: list[Any] | BaseModel) -> str:
    return json.dumps(
        value, ensure_ascii=False, default=lambda part: part.model_dump(exclude_defaults=True)
    )
