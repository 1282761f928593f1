"""Projects as other machines know them, and renaming and merging them."""

from collections.abc import Iterable, Iterator, Mapping
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.base.text.ids import short_id
from memlite_hooks.store import reviews
from memlite_hooks.store.connection import column
from memlite_hooks.store.projects import GLOBAL


class KnownProject(NamedTuple):
    """A project and its aliases by key: the `shared` hold on any machine, the `paths` on this."""

    number: int
    name: str
    revision: int
    shared: dict[str, str]
    paths: dict[str, str]


def every(db: Connection) -> Iterator[KnownProject]:
    query = "select number, name, revision from projects where number != ? order by number"
    of_project = "select key, alias, portable from project_aliases where project = ? order by key"
    for number, name, revision in db.execute(query, [GLOBAL]).fetchall():
        rows = db.execute(of_project, [number]).fetchall()
        shared = {key: alias for key, alias, portable in rows if portable}
        local = {key: alias for key, alias, portable in rows if not portable}
        paths = {key: alias for key, alias in local.items() if alias.startswith("path:")}
        # One that was salvaged, or whose path another has taken, has no alias left.
        shared = shared or {short_id(f"unknown/{name}"): f"name:{name}"}
        yield KnownProject(number, name, revision, shared, paths)


def owners(db: Connection, keys: Iterable[str], *, portable: bool) -> list[int]:
    """Find the projects with these aliases. A path counts only for a project with no remote."""
    no_remote = "project not in (select project from project_aliases where alias like 'remote:%')"
    condition = "portable" if portable else no_remote
    query = f"select project from project_aliases where key = ? and {condition}"
    return sorted({number for key in keys for number in column(db, query, key)})


def add_project(db: Connection, name: str) -> int:
    query = "insert into projects (name) values (?) returning number"
    [(number,)] = db.execute(query, [name]).fetchall()
    return int(number)


def add(db: Connection, number: int, aliases: Mapping[str, str], *, portable: bool) -> None:
    db.executemany(
        "insert into project_aliases values (?, ?, ?, ?) on conflict do update "
        "set (project, alias, portable) = (excluded.project, excluded.alias, 1) "
        "where excluded.portable and excluded.alias != ''",
        [(key, number, alias, portable) for key, alias in aliases.items()],
    )


def rename(db: Connection, number: int, name: str, revision: int) -> None:
    """Rename a project, if this revision is later, or is equal and has the greater name."""
    query = (
        "update projects set (revision, name) = (?1, ?2) "
        "where number = ?3 and (revision, name) < (?1, ?2)"
    )
    db.execute(query, [revision, name, number])


def revision_of(db: Connection, number: int) -> tuple[int, str]:
    query = "select revision, name from projects where number = ?"
    [(revision, name)] = db.execute(query, [number])
    return revision, name


def hand_over(db: Connection, old: int, new: int) -> None:
    """Give what a project has to another, and delete it. Its memories must have been moved."""
    for table in ("project_aliases", "sessions", "tombstones", "note_files", "nested_projects"):
        db.execute(f"update or replace {table} set project = ? where project = ?", [new, old])
    reviews.drop_project(db, old)
    db.execute("delete from projects where number = ?", [old])


def mark_portable(db: Connection, key: str) -> None:
    db.execute("update project_aliases set portable = 1 where key = ?", [key])
