"""How far each live transcript has been read."""

from sqlite3 import Connection
from typing import NamedTuple


class Bookmark(NamedTuple):
    """A place in a transcript: the `offset` of the last `turn` seen, which may still grow."""

    path: str
    session_id: str
    launch_folder: str
    offset: int
    turn: str
    size: int
    agent: str


def get(db: Connection, path: str) -> Bookmark | None:
    row = db.execute("select * from transcripts where path = ?", [path]).fetchone()
    return Bookmark(*row) if row else None


def every(db: Connection) -> list[Bookmark]:
    return [Bookmark(*row) for row in db.execute("select * from transcripts")]


def save(db: Connection, bookmark: Bookmark) -> None:
    db.execute("insert or replace into transcripts values (?, ?, ?, ?, ?, ?, ?)", bookmark)


def drop(db: Connection, path: str) -> None:
    db.execute("delete from transcripts where path = ?", [path])
