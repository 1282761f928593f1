"""Typed names, and the memories that mention them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.store.connection import marks
from memlite_hooks.store.projects import project_of


class Entity(NamedTuple):
    name: str
    type: str
    mentions: int


def add(db: Connection, slot: int, entities: Mapping[str, str]) -> None:
    if not entities:
        return
    numbers = db.execute(
        "insert into entities (project, name, type, mentions) "
        "select ?, key, value, 1 from json_each(?) where true "
        "on conflict do update set mentions = mentions + 1 returning number",
        [project_of(slot), json.dumps(entities)],
    ).fetchall()
    db.executemany("insert into mentions values (?, ?)", [(slot, n) for (n,) in numbers])


def remove(db: Connection, slot: int) -> None:
    """A name goes with its last mention."""
    numbers = db.execute("delete from mentions where slot = ? returning entity", [slot]).fetchall()
    db.executemany("update entities set mentions = mentions - 1 where number = ?", numbers)
    db.executemany("delete from entities where number = ? and mentions <= 0", numbers)


def clear(db: Connection) -> None:
    db.execute("delete from mentions")
    db.execute("delete from entities")


def most_mentioned(db: Connection, scope: Sequence[int], kind: str | None) -> Iterator[Entity]:
    rows = db.execute(
        "select name, type, sum(mentions) as total from entities "
        f"where project in ({marks(len(scope))}) and type = ifnull(?, type) "
        "group by name order by total desc, name",
        [*scope, kind],
    )
    return map(Entity._make, rows)


def named(db: Connection, scope: Sequence[int], name: str) -> Entity | None:
    """In any case."""
    row = db.execute(
        "select name, type, sum(mentions) from entities "
        f"where project in ({marks(len(scope))}) and name = ? group by name",
        [*scope, name],
    ).fetchone()
    return Entity(*row) if row else None


def types(db: Connection) -> set[str]:
    return {kind for (kind,) in db.execute("select distinct type from entities")}


def has_longer(db: Connection, scope: Sequence[int], entity: Entity) -> bool:
    """Whether every mention of it may be the end of one longer name."""
    query = (
        f"select 1 from entities where project in ({marks(len(scope))}) and mentions >= ? "
        "and length(name) > length(?) and substr(name, -length(?)) = ?"
    )
    return db.execute(query, [*scope, entity.mentions, *[entity.name] * 3]).fetchone() is not None
