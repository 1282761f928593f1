"""Projects as other machines know them, and renaming and merging them."""

from collections.abc import Iterable, Iterator, Mapping
from sqlite3 import Connection

from memlite_hooks.base.text.ids import short_id
from memlite_hooks.store.projects import GLOBAL


def every(db: Connection) -> Iterator[tuple[int, str, int, dict[str, str], dict[str, str]]]:
    """Number, name, revision, the aliases that hold on any machine, and the paths."""
    query = "select number, name, revision from projects where number != ? order by number"
    for number, name, revision in db.execute(query, [GLOBAL]).fetchall():
        rows = db.execute(
            "select key, alias, portable from project_aliases where project = ? order by key",
            [number],
        ).fetchall()
        shared = {key: alias for key, alias, portable in rows if portable}
        paths = {
            key: alias
            for key, alias, portable in rows
            if alias.startswith("path:") and not portable
        }
        # One that was salvaged, or whose path another has taken, has no alias left.
        yield number, name, revision, shared or {short_id(f"unknown/{name}"): f"name:{name}"}, paths


def owners(db: Connection, keys: Iterable[str], *, portable: bool) -> list[int]:
    """A path says which project it is only where no remote does."""
    condition = (
        "portable"
        if portable
        else "project not in (select project from project_aliases where alias like 'remote:%')"
    )
    query = f"select project from project_aliases where key = ? and {condition}"
    return sorted({number for key in keys for (number,) in db.execute(query, [key])})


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
    """The later revision wins, and of two equal ones the greater name."""
    query = (
        "update projects set (revision, name) = (?1, ?2) "
        "where number = ?3 and (revision, name) < (?1, ?2)"
    )
    db.execute(query, [revision, name, number])


def revision_of(db: Connection, number: int) -> tuple[int, str]:
    [(revision, name)] = db.execute(
        "select revision, name from projects where number = ?", [number]
    )
    return revision, name


def hand_over(db: Connection, old: int, new: int) -> None:
    """All but its memories, which must have been moved."""
    for table in ("project_aliases", "sessions", "tombstones", "note_files"):
        db.execute(f"update or replace {table} set project = ? where project = ?", [new, old])
    db.execute("delete from projects where number = ?", [old])


def mark_portable(db: Connection, key: str) -> None:
    db.execute("update project_aliases set portable = 1 where key = ?", [key])
