"""Stream a JSON Lines file. A bad line costs that line only."""

import io
import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from memlite_hooks.base import limits

Record = dict[str, Any]
DECODER = json.JSONDecoder(strict=False)
PADDING = "\ufeff\0\x1a \t\r\n"


class Line(NamedTuple):
    """A line of the file. `record` is None if it is unreadable. A read can resume at `offset`."""

    number: int
    offset: int
    record: Record | None


def read(path: str | os.PathLike[str], start: int = 0) -> Iterator[Line]:
    with open(path, "rb") as binary:
        # Zeros at the start are what a power cut left, and no sign of an encoding.
        encoding = json.detect_encoding(binary.read(4).lstrip(b"\0"))
        file = io.TextIOWrapper(binary, encoding, "replace", newline="\n")
        offset = file.seek(start)
        lines = iter(lambda: file.readline(limits.LINE_CHARS + 1), "")
        for number, line in enumerate(lines, 1):
            if len(line) > limits.LINE_CHARS:
                while line and not line.endswith("\n"):
                    line = file.readline(2**20)
                yield Line(number, offset, None)
            elif text := line.strip(PADDING):
                yield Line(number, offset, _parse(text))
            # Above 64 bits, `tell` adds the decoder's state.
            offset = file.tell() % 2**64


def parse(text: str) -> Iterator[Line]:
    """Read the lines of a text that is already in memory. They have no offsets."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if stripped := line.strip(PADDING):
            yield Line(number, 0, _parse(stripped))


def _parse(line: str) -> Record | None:
    try:
        value = DECODER.decode(line)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
