"""A target's files. Each is named by its content, and so is never edited and never mistaken."""

import hashlib
import json
import os
import platform
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memlite_hooks.base import files, limits
from memlite_hooks.base.batches import batched
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.transfer import portable
from memlite_hooks.transfer.portable import Header, PortableMemory, PortableProject, Record

SUFFIX, NAME_CHARS = ".jsonl", 24
BYTES = 1_000_000


class Line(NamedTuple):
    """A line of a file. `text` keeps what a later release adds; an unknown type has no `record`."""

    record: Record | None
    text: str

    @classmethod
    def of(cls, record: Record) -> "Line":
        return cls(record, portable.line(record))


class Segments:
    def __init__(self, folder: Path, device: str, *, is_shared: bool) -> None:
        self._folder = folder
        self._is_shared = is_shared
        # The same each time, so that what a killed sync left is found again. A copied store has
        # its original's device id.
        self._unfinished = folder / f".{short_id(device + platform.node())}.tmp"

    def names(self) -> set[str]:
        if self._unfinished.exists():
            self._unfinished.unlink()
        found = map(Path, files.list_files(str(self._folder), SUFFIX))
        return {p.name for p in found if p.name[0] != "." and p.is_file() and not p.is_symlink()}

    def read(self, name: str) -> tuple[list[Line], int]:
        """Read a file's size and its lines after the header. One that is not whole is refused."""
        with (self._folder / name).open("rb") as file:
            data = file.read(limits.SYNC_FILE_BYTES).replace(b"\r\n", b"\n")
        if _digest(data) not in name:
            raise InputError("it has not arrived whole. If it stays so, delete it; nothing is lost")
        try:
            return [_parsed(text) for text in data.decode().split("\n") if text][1:], len(data)
        except (ValueError, RecursionError):
            raise InputError("it is not JSON") from None

    def write(self, lines: Iterable[Line]) -> tuple[str, int]:
        data = "".join(f"{line.text}\n" for line in (Line.of(Header()), *lines)).encode()
        if self._is_shared:
            self._folder.mkdir(parents=True, exist_ok=True)
        else:
            files.make_private_folder(str(self._folder))
        mode = 0o666 if self._is_shared else 0o600
        with open(self._unfinished, "wb", opener=partial(os.open, mode=mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        name = _digest(data) + SUFFIX
        self._unfinished.replace(self._folder / name)
        return name, len(data)

    def remove(self, name: str) -> None:
        files.remove(str(self._folder / name))


def in_files(
    lines: Iterable[Line], projects: Mapping[str, PortableProject]
) -> Iterator[list[Line]]:
    """Group lines into files. As files arrive in any order, each starts with its projects."""
    for group in batched(lines, BYTES, lambda line: len(line.text)):
        keys = {record.project_id for record, _ in group if isinstance(record, PortableMemory)}
        needed = [Line.of(projects[key]) for key in sorted(keys & projects.keys())]
        yield list({line.text: line for line in (*needed, *group)}.values())


def _parsed(text: str) -> Line:
    try:
        return Line(portable.parse(json.loads(text)), text)
    except portable.UnknownType:
        return Line(None, text)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:NAME_CHARS]
