"""OpenCode's sessions: those in its database, and any that it has exported."""

import os
import re
from functools import lru_cache
from pathlib import Path

from memlite_hooks.agents import histories
from memlite_hooks.agents.opencode import database, home
from memlite_hooks.agents.opencode.transcript import Reader

EXPORT = re.compile(r'\s*\{\s*"(?:info|messages)": ?[{\[].*?"ses_', re.DOTALL)
BYTES_PER_MESSAGE = 4_000


class Sessions(histories.Files):
    folder_name = "opencode"
    patterns = ("opencode*.db",)

    def transcript(self, path: str, start: int = 0, cwd: str = "") -> Reader:
        return Reader(path, start, cwd)

    def folder(self) -> str:
        return home.database() if os.environ.get("OPENCODE_DB") else home.data_folder()

    def recognises(self, path: Path, opening: str) -> bool:
        if not _is_database(path):
            return bool(EXPORT.match(opening))
        try:
            with database.reading(str(path)) as db:
                return database.has_sessions(db)
        except OSError:
            return path.match("opencode*.db")

    def transcripts_in(self, path: Path) -> dict[str, int]:
        if not _is_database(path):
            return {str(path): path.stat().st_size}
        with database.reading(str(path)) as db:
            counts = database.message_counts(db)
            ids = [name for name in database.times_of_change(db) if name in counts]
        return {home.address(str(path), name): counts[name] * BYTES_PER_MESSAGE for name in ids}

    def stamp(self, transcript: str) -> int | None:
        path, session_id = os.path.split(transcript)
        return _times_of_change(path, _version_of(path)).get(session_id)

    def find_transcripts(self, session_id: str) -> list[str]:
        path = home.database()
        ids = _times_of_change(path, _version_of(path))
        return histories.matching({home.address(path, name): name for name in ids}, session_id)


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _version_of(path: str) -> tuple[float, int]:
    return home.changed_at(path), histories.Files().stamp(f"{path}-wal") or 0


@lru_cache(maxsize=4)
def _times_of_change(path: str, _version: tuple[float, int]) -> dict[str, int]:
    """Ask once for all sessions, as the worker looks at each that it has ever read."""
    try:
        with database.reading(path) as db:
            return database.times_of_change(db)
    except OSError:
        return {}
