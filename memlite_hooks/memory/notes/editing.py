"""Read, write and delete note files for another program."""

from itertools import groupby
from pathlib import Path
from sqlite3 import Connection

from memlite_hooks.base import files
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.limits import TEXT_CHARS
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.memory.capture import purging
from memlite_hooks.memory.notes import hidden, syncing
from memlite_hooks.memory.notes.workspace import Workspace
from memlite_hooks.privacy import redactor


def shown_lines(workspace: Workspace, path: str, settings: Settings) -> list[str]:
    """Read a note as a model may see it: redacted, with each line where the file has it."""
    lines = _lines_of(workspace, path)
    return [shown for _, stretch in hidden.stretches(lines, settings) for shown in stretch]


def _lines_of(workspace: Workspace, path: str) -> list[str]:
    try:
        return syncing.read(_existing(workspace, path)).removesuffix("\n").split("\n")
    except OSError as error:
        raise InputError(f"Cannot read {path!r}: {error.strerror}.") from None


def store(
    db: Connection, settings: Settings, workspace: Workspace, path: str, content: str
) -> bool:
    """Create or replace the file, with new lines redacted. Returns whether any was masked."""
    file = workspace.locate(path)
    if len(content) > TEXT_CHARS:
        raise InputError(f"content is over the limit of {TEXT_CHARS:,} characters. Split it.")
    old = _lines_of(workspace, path) if file.is_file() else []
    content = hidden.restored(clean(content), old, settings)
    text = _redact_new_lines(content, set(old), settings)
    try:
        mode = file.stat().st_mode & 0o777 if file.exists() else 0o600
        files.write_atomically(str(file), text.encode(), durable=True, mode=mode)
    except OSError as error:
        raise InputError(f"Cannot write {path!r}: {error.strerror}. Pass another path.") from None
    syncing.sync(db, settings, workspace)
    return text != content


def delete(db: Connection, settings: Settings, workspace: Workspace, path: str) -> None:
    try:
        _existing(workspace, path).unlink()
    except OSError as error:
        raise InputError(f"Cannot delete {path!r}: {error.strerror}.") from None
    purging.expect(db)
    syncing.sync(db, settings, workspace)
    purging.purge(db, settings)


def _existing(workspace: Workspace, path: str) -> Path:
    if not (file := workspace.locate(path)).is_file():
        raise InputError(f"There is no note {path!r}. Pass a path that memory_search gave.")
    return file


def _redact_new_lines(content: str, old: set[str], settings: Settings) -> str:
    """Redact only the lines that the file lacks: the user's own must survive being written back."""
    groups = groupby(content.split("\n"), lambda line: bool(line.strip()) and line in old)
    runs = ((is_old, "\n".join(lines)) for is_old, lines in groups)
    return "\n".join(run if is_old else redactor.redact(run, settings) for is_old, run in runs)
