"""Open the store for writing, and create or migrate it on the way."""

import sqlite3
import time

from memlite_hooks.base import files
from memlite_hooks.store import connection

PAGE_BYTES = 8_192
WRITE_WAIT_SECONDS = 60.0


def open_writer(path: str, wait: float = WRITE_WAIT_SECONDS) -> sqlite3.Connection:
    """Open for writing, creating or migrating the store as needed."""
    try:
        files.create_new(path)  # SQLite gives its other files this one's permissions
        db = sqlite3.connect(path, timeout=wait, isolation_level=None)
        try:
            _prepare(db, path)
        except BaseException:
            db.close()
            raise
    except (sqlite3.Error, OSError) as error:
        raise connection.explain(error, path) from error
    return db


def open_empty() -> sqlite3.Connection:
    """Open an empty store in memory."""
    from memlite_hooks.store import migrations  # slow to import

    db = sqlite3.connect(":memory:", isolation_level=None)
    migrations.migrate(db, "")
    return db


def _prepare(db: sqlite3.Connection, path: str) -> None:
    version = connection.stored_version(db, path)
    db.execute(f"pragma page_size = {PAGE_BYTES}")
    give_up = time.monotonic() + WRITE_WAIT_SECONDS
    while True:
        try:
            db.execute("pragma journal_mode = wal")
            break
        except sqlite3.OperationalError as error:
            # This pragma can report a lock without waiting for it.
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.05)
    # A spool file is removed after the commit, so the commit has to survive a power cut.
    db.execute("pragma synchronous = full")
    db.execute("pragma secure_delete = on")
    db.execute("pragma temp_store = memory")
    db.execute("pragma cache_size = -32000")
    if version < connection.FORMAT_VERSION:
        from memlite_hooks.store import migrations

        migrations.migrate(db, path)
