"""What a history does unless its agent is different. `adapter.History` explains each name."""

import os
from pathlib import Path

from memlite_hooks.base.project import Project

# The start of an id is enough, unless it is so short that it would be a guess.
SHORTEST_PREFIX = 6


class Files:
    """A history with one file for each session."""

    # The usual name of the agent's folder, and where its transcripts lie in that.
    folder_name = ""
    patterns: tuple[str, ...] = ()

    def folder(self) -> str:
        raise NotImplementedError

    def own_files(self, folder: Path) -> list[Path]:
        folder = Path(os.path.abspath(folder))
        if folder == Path(self.folder()) or folder.name == self.folder_name:
            return sorted(path for pattern in self.patterns for path in folder.glob(pattern))
        is_inside = folder.is_relative_to(self.folder()) or folder.parent.name == self.folder_name
        above = Path(self.folder()) if folder.is_relative_to(self.folder()) else folder.parent
        return [p for p in self.own_files(above) if p.is_relative_to(folder)] if is_inside else []

    def recognises(self, path: Path, opening: str) -> bool:
        return False

    def transcripts_in(self, path: Path) -> dict[str, int]:
        return {str(path): self.stamp(str(path)) or 0}

    def stamp(self, transcript: str) -> int | None:
        try:
            is_readable = os.path.isfile(transcript) and os.access(transcript, os.R_OK)
            return os.path.getsize(transcript) if is_readable else None
        except OSError:
            return None

    def owner_of_note(self, path: Path, here: Project) -> Project | None:
        return None


def matching(transcripts: dict[str, str], typed_id: str) -> list[str]:
    """Pick the transcripts of one session, by its id or the start of it. Each is given its id."""
    exact = [path for path, session_id in transcripts.items() if session_id == typed_id]
    started_so = [path for path, own in transcripts.items() if own.startswith(typed_id)]
    is_clear = len(typed_id) >= SHORTEST_PREFIX and len({transcripts[p] for p in started_so}) == 1
    return exact or (started_so if is_clear else [])
