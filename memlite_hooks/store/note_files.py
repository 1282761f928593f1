"""The Markdown files that have been indexed, as they were then."""

import json
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.base.text.ids import short_id


class NoteFile(NamedTuple):
    """An indexed file. `stamp` is its size and times, which spare reading it again.

    `ids` are its chunks', by place. `root` is its checkout, and empty in a shared folder.
    """

    stamp: str
    digest: str
    ids: dict[str, str]
    root: str


def key_of(path: str) -> str:
    """Hash a file's path. The name may be sensitive, so only its chunks hold it, redacted."""
    return short_id(path)


def of_project(db: Connection, project: int) -> dict[str, NoteFile]:
    query = "select key, stamp, digest, ids, root from note_files where project = ?"
    return {key: _file(*row) for key, *row in db.execute(query, [project])}


def save(db: Connection, project: int, key: str, file: NoteFile) -> None:
    values = [project, key, file.stamp, file.digest, json.dumps(file.ids), file.root]
    db.execute("insert or replace into note_files values (?, ?, ?, ?, ?, ?)", values)


def drop(db: Connection, project: int, key: str) -> None:
    db.execute("delete from note_files where project = ? and key = ?", [project, key])


def mark_changed(db: Connection) -> None:
    """Make the next sync read every file again."""
    db.execute("update note_files set stamp = '', digest = ''")


def get(db: Connection, project: int, key: str) -> NoteFile | None:
    query = "select stamp, digest, ids, root from note_files where project = ? and key = ?"
    row = db.execute(query, [project, key]).fetchone()
    return _file(*row) if row else None


def _file(stamp: str, digest: str, ids: str, root: str) -> NoteFile:
    return NoteFile(stamp, digest, json.loads(ids), root)
