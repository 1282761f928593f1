"""Projects and their aliases.

A memory's slot is its project's number above its own place in that project. One project is
therefore one range of every index, and is filtered before anything is limited.

That range is cut into two shelves. The back one holds the facts that only quote an exchange, where
they neither compete with it nor cost the prompt hook any time.
"""

from collections.abc import Callable
from sqlite3 import Connection

from memlite_hooks.base.project import Project
from memlite_hooks.base.text.ids import short_id

GLOBAL = 0
SLOT_BITS = 32
SHELF_BITS = SLOT_BITS - 1


def slot_range(project: int) -> tuple[int, int]:
    return project << SLOT_BITS, ((project + 1) << SLOT_BITS) - 1


def project_of(slot: int) -> int:
    return slot >> SLOT_BITS


def front_shelf(project: int) -> int:
    return 2 * project


def back_shelf(project: int) -> int:
    return 2 * project + 1


def shelf_range(shelf: int) -> tuple[int, int]:
    return shelf << SHELF_BITS, ((shelf + 1) << SHELF_BITS) - 1


def shelf_of(slot: int) -> int:
    return slot >> SHELF_BITS


def find(db: Connection, project: Project) -> int | None:
    for alias in project.aliases:
        row = db.execute(
            "select project from project_aliases where key = ?", [short_id(alias)]
        ).fetchone()
        if row and not (alias.startswith("path:") and project.remote and _has_remote(db, row[0])):
            return int(row[0])
    return None


def before_its_remote(db: Connection, project: Project) -> int | None:
    """The project that this very repository was stored as while it had no remote."""
    query = "select project from project_aliases where key = ?"
    for alias in project.local_aliases[:1] if project.remote else ():
        for (number,) in db.execute(query, [short_id(alias)]).fetchall():
            if not _has_remote(db, number):
                return int(number)
    return None


def _has_remote(db: Connection, number: int) -> bool:
    """If so, and the remote did not match, another repository now lies at the same path."""
    query = "select 1 from project_aliases where project = ? and alias like 'remote:%'"
    return db.execute(query, [number]).fetchone() is not None


def ensure(db: Connection, project: Project, redact: Callable[[str], str]) -> int:
    """Aliases are looked up by hash, so the readable copy of one can be redacted."""
    number = find(db, project)
    if number is None:
        insert = "insert into projects (name) values (?) returning number"
        [(number,)] = db.execute(insert, [redact(project.name)]).fetchall()
    # Its earlier self keeps the aliases, by which `curation.projects.reunite` finds it.
    is_split = before_its_remote(db, project) not in (None, number)
    for place, alias in enumerate(project.aliases[: 1 if is_split else None]):
        kind, _, name = alias.partition(":")
        readable = alias if kind == "inode" else f"{kind}:{redact(name)}"
        # The surest alias is the one by which other machines know it.
        db.execute(
            "insert into project_aliases values (?1, ?2, ?3, ?4) on conflict do update "
            "set portable = ?4 or portable and project = ?2, project = ?2, alias = ?3",
            [short_id(alias), number, readable, place == 0],
        )
    return int(number)


def scope(db: Connection, project: Project | None) -> list[int]:
    """The projects to search: this one and the global one, or all of them."""
    if project is None:
        return [number for (number,) in db.execute("select number from projects")]
    number = find(db, project)
    return [GLOBAL] if number is None else [number, GLOBAL]


def alias_keys(db: Connection, number: int) -> list[str]:
    return [
        key for (key,) in db.execute("select key from project_aliases where project = ?", [number])
    ]


def named(db: Connection, name: str) -> list[int]:
    query = "select number from projects where name = ? collate nocase"
    return [number for (number,) in db.execute(query, [name])]


def has_memories(db: Connection, number: int) -> bool:
    held = db.execute("select 1 from memories where slot between ? and ?", slot_range(number))
    return held.fetchone() is not None


def drop_if_empty(db: Connection, number: int) -> None:
    shared = db.execute("select 1 from sync_targets where project = ?", [number])
    if number != GLOBAL and not has_memories(db, number) and shared.fetchone() is None:
        db.execute("delete from note_files where project = ?", [number])
        db.execute("delete from project_aliases where project = ?", [number])
        db.execute("delete from projects where number = ?", [number])


def redact_names(db: Connection, redact: Callable[[str], str]) -> None:
    for table, column in (("projects", "name"), ("project_aliases", "alias")):
        for (name,) in db.execute(f"select {column} from {table}").fetchall():
            db.execute(f"update {table} set {column} = ? where {column} = ?", [redact(name), name])
