"""Typed names, and the memories that mention them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.store.connection import marks
from memlite_hooks.store.projects import front_shelf, project_of, shelf_range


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
    """Remove a memory's mentions, and each name that has none left."""
    numbers = db.execute("delete from mentions where slot = ? returning entity", [slot]).fetchall()
    db.executemany("update entities set mentions = mentions - 1 where number = ?", numbers)
    db.executemany("delete from entities where number = ? and mentions <= 0", numbers)


def clear(db: Connection) -> None:
    db.execute("delete from mentions")
    db.execute("delete from entities")


def most_mentioned(
    db: Connection, scope: Sequence[int], kind: str | None, limit: int
) -> Iterator[Entity]:
    """List the commonest names. Only the `limit` largest rows count, as most are said once."""
    rows = db.execute(
        "select name, type, sum(mentions) as total from (select * from entities not indexed "
        f"where project in ({marks(len(scope))}) and type = ifnull(?, type) "
        "order by mentions desc limit ?) group by name order by total desc, name",
        [*scope, kind, limit],
    )
    return map(Entity._make, rows)


def named(db: Connection, scope: Sequence[int], name: str) -> Entity | None:
    """Find an entity by its name, in any case."""
    row = db.execute(
        "select name, type, sum(mentions) from entities "
        f"where project in ({marks(len(scope))}) and name = ? group by name",
        [*scope, name],
    ).fetchone()
    return Entity(*row) if row else None


def together(db: Connection, project: int, names: Sequence[str], limit: int) -> list[list[str]]:
    """List which of the names occur together in each of the project's latest `limit` memories."""
    first, last = shelf_range(front_shelf(project))
    rows = db.execute(
        "select json_group_array(name) from mentions cross join entities on number = entity "
        "where slot between max(?1, (select max(slot) - ?3 from mentions where slot <= ?2)) and ?2 "
        "and +entity in (select number from entities where project = ?4 and name in "
        "(select value from json_each(?5))) group by slot having count(*) > 1",
        [first, last, limit, project, json.dumps(names)],
    )
    return [json.loads(found) for (found,) in rows]


def has_longer(db: Connection, scope: Sequence[int], entity: Entity) -> bool:
    """Whether every mention of it may be the end of one longer name."""
    query = (
        f"select 1 from entities where project in ({marks(len(scope))}) and mentions >= ? "
        "and length(name) > length(?) and substr(name, -length(?)) = ?"
    )
    return db.execute(query, [*scope, entity.mentions, *[entity.name] * 3]).fetchone() is not None
