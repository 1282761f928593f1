"""Check the store, and salvage a damaged one."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from memlite_hooks.base import files
from memlite_hooks.base.paths import StorePaths
from memlite_hooks.store import connection, writable
from memlite_hooks.store.lookup import ALL_MEMORIES, BLOCK_BITS
from memlite_hooks.store.projects import SLOT_BITS

# Everything else is derived from these.
PRIMARY_TABLES = (
    "meta projects project_aliases sessions memories tombstones pauses note_files sync_targets "
    "nested_projects wrappers marks"
)
HEADER_BYTES = 100
# The header's counts of all pages and of free ones. At zero, SQLite goes by the file's size.
PAGE_COUNTS = slice(28, 40)


def is_sound(db: sqlite3.Connection) -> bool:
    return db.execute("pragma integrity_check(1)").fetchall() == [("ok",)]


def index_agrees(db: sqlite3.Connection) -> bool:
    """Whether every memory but the folded, and nothing else, is indexed. Needs a writer."""
    try:
        db.execute("insert into keywords (keywords, rank) values ('integrity-check', 1)")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_CORRUPT:
            raise
        return False
    width = int(connection.get_meta(db).get("dimensions", 0))
    unfolded, *others = db.execute(
        "select (select count(*) from memories where duplicate_of is null), "
        "(select count(*) from indexed), "
        "(select ifnull(sum(memories), 0) from term_counts where term = ?), "
        "(select count(*) from memories join indexed using (slot) "
        f"join vector_blocks on block = slot >> {BLOCK_BITS} "
        f"where length(vectors) > (slot - (block << {BLOCK_BITS})) * ?)",
        [ALL_MEMORIES, width],
    ).fetchone()
    has_model = bool(connection.scalar(db, "select 1 from model_tokens limit 1"))
    return set(others) == {unfolded} and (has_model or not unfolded)


def salvage(path: str, kept: str) -> int:
    """Keep the file as `kept`, and copy its readable rows into a new store with no index yet.

    Returns how many memories that has.
    """
    scratch, fresh = StorePaths(path).salvage_copy, StorePaths(path).salvage_result
    _remove_database(scratch)
    _remove_database(fresh)
    try:
        # The caller holds no connection, so copying cannot drop a lock of ours.
        _copy_database(path, scratch)
        writable.open_writer(fresh).close()
        _mend_first_page(scratch, fresh)
        with closing(writable.open_writer(fresh)) as new, connection.Transaction(new):
            _copy_rows(scratch, new)
            [(saved,)] = new.execute("select count(*) from memories")
    finally:
        _remove_database(scratch)
    # Copied and then replaced, so that a crash never leaves the path with no store.
    _copy_database(path, kept)
    files.remove(f"{path}-wal")
    files.remove(f"{path}-shm")
    os.replace(fresh, path)
    return int(saved)


def _copy_database(source: str, target: str) -> None:
    for suffix in ("", "-wal"):
        if os.path.exists(source + suffix):
            shutil.copy(source + suffix, target + suffix)


def _remove_database(path: str) -> None:
    for suffix in ("", "-wal", "-shm"):
        files.remove(path + suffix)


def _mend_first_page(damaged: str, fresh: str) -> None:
    """Borrow a new store's header, or its whole page of table locations if that fits better."""
    header = _first_page(fresh)[:HEADER_BYTES]
    own = header + _first_page(damaged)[HEADER_BYTES:]
    borrowed = [header + page[HEADER_BYTES:] for page in _first_pages_of_each_format()]

    def faults_with(page: bytes) -> float:
        with open(damaged, "r+b") as file:
            file.write(page)
        with closing(sqlite3.connect(damaged)) as db:
            if not any(_until_damage(db, "select 1 from sqlite_master where name = 'memories'")):
                return float("inf")
            return 0 if page is own else _unreadable_tables(db)

    best = min([own, *borrowed], key=faults_with)
    with open(damaged, "r+b") as file:
        file.write(best)


def _first_pages_of_each_format() -> Iterator[bytes]:
    """Make each format's page, the latest first. A vacuum moves the tables, so each comes twice."""
    from sqlite_utils import Database

    from memlite_hooks.store.migrations import STEPS  # both are slow to import

    for version in range(len(STEPS), 0, -1):
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
            db.execute(f"pragma page_size = {writable.PAGE_BYTES}")
            for step in STEPS[:version]:
                step(Database(db, execute_plugins=False))
            yield db.serialize()[: writable.PAGE_BYTES]
            db.execute("vacuum")
            yield db.serialize()[: writable.PAGE_BYTES]


def _first_page(path: str) -> bytes:
    with open(path, "rb") as file:
        page = bytearray(file.read(writable.PAGE_BYTES))
    page[PAGE_COUNTS] = bytes(len(page[PAGE_COUNTS]))
    return bytes(page)


def _unreadable_tables(db: sqlite3.Connection) -> int:
    checks = (f"pragma integrity_check({table})" for table in PRIMARY_TABLES.split())
    return sum(list(_until_damage(db, check)) != [("ok",)] for check in checks)


def _copy_rows(damaged: str, new: sqlite3.Connection) -> None:
    with closing(sqlite3.connect(damaged)) as old:
        old.row_factory = sqlite3.Row
        old.execute("pragma writable_schema = on")  # read on, though the schema has errors
        for table in PRIMARY_TABLES.split():
            everything = _until_damage(old, f"select * from {table}")
            # By name, as the damaged file may be of an older format.
            for row in _memories(old) if table == "memories" else everything:
                columns = f"({', '.join(row.keys())}) values ({connection.marks(len(row))})"
                try:
                    new.execute(f"insert or replace into {table} {columns}", tuple(row))
                except (sqlite3.IntegrityError, sqlite3.OperationalError):
                    continue
    new.execute("delete from meta where key = 'tokenizer'")
    connection.set_meta(new, entity_rules="lost")
    new.execute(
        "insert or ignore into projects (number, name) "
        f"select distinct slot >> {SLOT_BITS}, 'salvaged' from memories"
    )


def _memories(old: sqlite3.Connection) -> Iterator[Any]:
    """Read each memory alone, by every list of slots left, so a bad page costs only its rows."""
    scans = [f"memories {way}" for way in ("not indexed", "order by timestamp", "order by id")]
    queries = [f"select slot from {source}" for source in (*scans, "indexed")]
    slots = {slot for query in queries for (slot,) in _until_damage(old, query)}
    for slot in sorted(slots):
        yield from _until_damage(old, f"select * from memories where slot = {int(slot)}")


def _until_damage(db: sqlite3.Connection, query: str) -> Iterator[Any]:
    try:
        yield from db.execute(query)
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        return


def compact_index(db: sqlite3.Connection) -> None:
    """Merge the keyword index. Until then, FTS5 keeps the words of what was deleted."""
    db.execute("insert into keywords (keywords) values ('optimize')")


def purge_deleted(db: sqlite3.Connection) -> bool:
    """Leave no byte of replaced text in the index, free pages or WAL. False if a reader lingers."""
    compact_index(db)
    db.execute("vacuum")
    return truncate_log(db)


def truncate_log(db: sqlite3.Connection) -> bool:
    busy, *_ = db.execute("pragma wal_checkpoint(truncate)").fetchone()
    return not busy
