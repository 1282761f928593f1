"""Sync targets, and what each one's files are known to hold."""

import json
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import Any, NamedTuple

from memlite_hooks.store.connection import column, scalar
from memlite_hooks.store.lessons import TENTATIVE
from memlite_hooks.store.lookup import CURRENT
from memlite_hooks.store.projects import slot_range

# As `sync.rounds` writes them.
TEXT_VERSION = "revision || '/' || source_size || '/' || iif(revision, device, '')"
FLAGS_VERSION = (
    "state_revision || '/' || pin_revision || '/' || mute_revision "
    "|| '/' || iif(from_team, 0, iif(source is null, 1, 2))"
)
MEMORY, DELETION, PROJECT = "memory", "deletion", "project"


class Target(NamedTuple):
    """A place to sync with. `project` is set for a team's. `folder` is where its files are."""

    number: int
    address: str
    folder: str
    project: int | None


class Item(NamedTuple):
    type: str
    id: str
    text: str = ""
    flags: str = ""


def every(db: Connection) -> list[Target]:
    return list(map(Target._make, db.execute("select * from sync_targets order by project")))


def shared_projects(db: Connection) -> set[int]:
    return {target.project for target in every(db) if target.project is not None}


def remember(db: Connection, address: str, folder: str, project: int | None) -> Target:
    """Save a target, in place of the personal one or of that project's team's."""
    for old in (target for target in every(db) if target.project == project):
        if (old.address, old.folder) == (address, folder):
            return old
        drop(db, old)
    row = {"address": address, "folder": folder, "project": project}
    return Target(_table(db, "sync_targets").insert(row).last_pk, address, folder, project)


def drop(db: Connection, target: Target) -> None:
    for name in files(db, target):
        drop_file(db, target, name)
    db.execute("delete from sync_targets where number = ?", [target.number])


def files(db: Connection, target: Target) -> dict[str, int]:
    """Map each file that has been read or written to its size in bytes."""
    return dict(db.execute("select name, size from sync_files where target = ?", [target.number]))


def add_file(db: Connection, target: Target, name: str, size: int, items: Iterable[Item]) -> None:
    drop_file(db, target, name)
    file = _table(db, "sync_files").insert({"target": target.number, "name": name, "size": size})
    rows = ({"target": target.number, "file": file.last_pk, **item._asdict()} for item in items)
    _table(db, "sync_items").insert_all(rows, replace=True)


def drop_file(db: Connection, target: Target, name: str) -> None:
    query = "delete from sync_files where target = ? and name = ? returning number"
    for number in column(db, query, target.number, name):
        db.execute("delete from sync_items where file = ?", [number])


def holds_text(db: Connection, target: Target, memory_id: str, version: str) -> bool:
    query = "select 1 from sync_items where (target, type, id, text) = (?, ?, ?, ?)"
    return bool(scalar(db, query, target.number, MEMORY, memory_id, version))


def unsent_memories(db: Connection, target: Target) -> list[int]:
    """List the slots that a target lacks. A team gets the facts that hold, and changes to them."""
    held = (
        "select 1 from sync_items as i "
        f"where (i.target, i.type, i.id) = ({target.number}, '{MEMORY}', m.id)"
    )
    if target.project is None:
        wanted, flags = "kind != 'note'", FLAGS_VERSION
    else:
        wanted = "kind = 'fact' and slot between {} and {}".format(*slot_range(target.project))
        wanted += f" and not muted and ({CURRENT} and not ({TENTATIVE}) or exists ({held}))"
        flags = "state_revision || '/0/0/0'"
    query = (
        f"select slot from memories as m where {wanted} and not exists "
        f"({held} and i.text = {TEXT_VERSION} and i.flags = {flags}) order by slot"
    )
    return column(db, query)


def ids(db: Connection, target: Target, kind: str) -> set[str]:
    query = "select id from sync_items where target = ? and type = ?"
    return set(column(db, query, target.number, kind))


def files_of_other_projects(db: Connection, target: Target, current: Sequence[str]) -> set[str]:
    """Find the files with a project's record that is not current, and no memory to need it."""
    query = (
        "select name from sync_items as i join sync_files on number = file "
        "where i.target = ? and type = ? and id not in (select value from json_each(?)) "
        "and not exists (select 1 from sync_items where file = i.file and type = ?)"
    )
    return set(column(db, query, target.number, PROJECT, json.dumps(current), MEMORY))


def files_with_dead_text(db: Connection, target: Target) -> list[str]:
    """Find the files with a deleted memory, or an old text of one whose current text is there."""
    query = (
        "select distinct name from sync_items as i cross join sync_items as other "
        "on other.target = i.target and other.type in (?2, ?3) and other.id = i.id "
        "and (other.type = ?3 or other.text != i.text) "
        "join sync_files on number = i.file left join memories as m on m.id = i.id "
        "where i.target = ?1 and i.type = ?2 "
        f"and (other.type = ?3 or other.text = {TEXT_VERSION})"
    )
    return column(db, query, target.number, MEMORY, DELETION)


def _table(db: Connection, name: str) -> Any:
    from sqlite_utils import Database  # slow to import, and only a sync writes here

    return Database(db, execute_plugins=False, recursive_triggers=False).table(name)
