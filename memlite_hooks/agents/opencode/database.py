"""Read OpenCode's database, which it may be writing. It also holds logins, which are never read."""

import errno
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from memlite_hooks.agents.records import embedded
from memlite_hooks.base.jsonl import Record

WAIT_SECONDS = 5
TABLES = {"session", "message", "part"}
# A message, with its `id`, and its parts.
Message = tuple[Record, list[Record]]


@contextmanager
def reading(path: str) -> Iterator[sqlite3.Connection]:
    """Open a snapshot, or raise OSError."""
    # A reader would make the files of a log where there are none, and could not remove them.
    mode = "mode=ro" if os.path.exists(f"{os.path.realpath(path)}-wal") else "immutable=1&mode=ro"
    address = f"{Path(os.path.abspath(path)).as_uri()}?{mode}"
    try:
        with closing(sqlite3.connect(address, WAIT_SECONDS, uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode(errors="replace")
            db.execute("begin")
            yield db
    except sqlite3.Error as error:
        raise OSError(errno.EIO, f"the database cannot be read ({error})") from error


def has_sessions(db: sqlite3.Connection) -> bool:
    return {name for (name,) in db.execute("select name from sqlite_master")} >= TABLES


def times_of_change(db: sqlite3.Connection) -> dict[str, int]:
    """Map each session that is no subagent's to when it last changed."""
    query = "select id, cast(time_updated as integer) from session where parent_id is null"
    return dict(db.execute(f"{query} order by time_created").fetchall())


def message_counts(db: sqlite3.Connection) -> dict[str, int]:
    return dict(db.execute("select session_id, count(*) from message group by 1").fetchall())


def session(db: sqlite3.Connection, session_id: str) -> Record:
    """Describe a session as `opencode export` does."""
    row = dict(db.execute("select * from session where id = ?", [session_id]).fetchone() or {})
    return {
        "id": session_id,
        "parentID": row.get("parent_id"),
        "directory": row.get("directory"),
        "time": {"created": row.get("time_created")},
        "permission": embedded(f'{{"rules": {row.get("permission")}}}').get("rules"),
        "revert": embedded(row.get("revert")),
    }


def message_ids(db: sqlite3.Connection, session_id: str) -> list[str]:
    query = "select id from message where session_id = ? order by time_created, id"
    return [str(name) for (name,) in db.execute(query, [session_id])]


def messages(db: sqlite3.Connection, session_id: str, since: int) -> Iterator[Message]:
    query = "select id, data from message where session_id = ? and time_created >= ?"
    for name, data in db.execute(f"{query} order by time_created, id", [session_id, since]):
        parts = db.execute("select data from part where message_id = ? order by id", [name])
        yield embedded(data) | {"id": name}, [embedded(part) for (part,) in parts]
