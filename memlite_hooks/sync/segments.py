"""A target's files. Each is named by its content, and so is never edited and never mistaken."""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from memlite_hooks import files, limits
from memlite_hooks.errors import InputError
from memlite_hooks.transfer import portable
from memlite_hooks.transfer.portable import Header, Record

SUFFIX, NAME_CHARS = ".jsonl", 24
BYTES = 1_000_000


class Segments:
    def __init__(self, folder: Path, device: str, *, is_shared: bool) -> None:
        self._folder = folder
        self._is_shared = is_shared
        # One for each device, so that what a killed sync left is found again.
        self._unfinished = folder / f".{device}.tmp"

    def names(self) -> set[str]:
        files.remove(str(self._unfinished))
        found = map(Path, files.list_files(str(self._folder), SUFFIX))
        return {p.name for p in found if p.name[0] != "." and p.is_file() and not p.is_symlink()}

    def read(self, name: str) -> tuple[list[Record], int]:
        """Its records and its size. A file that is not whole is not read at all."""
        with (self._folder / name).open("rb") as file:
            data = file.read(limits.TRANSCRIPT_LINE_BYTES).replace(b"\r\n", b"\n")
        if _digest(data) != name[:NAME_CHARS]:
            raise InputError("it has not arrived whole, and will be read once it has")
        try:
            records = [portable.parse(json.loads(line)) for line in data.split(b"\n") if line]
        except (ValueError, RecursionError):
            raise InputError("it is not JSON") from None
        return records[1:], len(data)

    def write(self, lines: Sequence[str]) -> tuple[str, int]:
        data = "".join(f"{line}\n" for line in (portable.line(Header()), *lines)).encode()
        if self._is_shared:
            self._folder.mkdir(parents=True, exist_ok=True)
        else:
            files.make_private_folder(str(self._folder))
        mode = 0o666 if self._is_shared else 0o600
        with open(
            self._unfinished, "wb", opener=lambda path, flags: os.open(path, flags, mode)
        ) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        self._unfinished.replace(self._folder / (name := _digest(data) + SUFFIX))
        return name, len(data)

    def remove(self, name: str) -> None:
        files.remove(str(self._folder / name))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:NAME_CHARS]
