"""Open a test's store. A new one starts as a copy, as filling in the model's tokens is slow."""

import os
import secrets
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path

from memlite_hooks.base import files
from memlite_hooks.memory import indexing
from memlite_hooks.store import connection, writable


def open_store(settings):
    is_copied = not settings.model and not os.path.exists(settings.db_path)
    if is_copied:
        files.write_atomically(settings.db_path, _blank())
    db = writable.open_writer(settings.db_path)
    db.execute("pragma synchronous = off")
    if is_copied:
        connection.set_meta(db, device=secrets.token_hex(6))
    return db


@cache
def _blank():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "blank.db")
        with closing(writable.open_writer(str(path))) as db, connection.Transaction(db):
            indexing.rebuild(db, indexing.load_model(""))
        return path.read_bytes()
