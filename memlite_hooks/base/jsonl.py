"""Stream a JSON Lines file. A bad line costs that line only."""

import codecs
import json
from collections.abc import Iterator
from typing import Any, BinaryIO

from memlite_hooks.base import limits
from memlite_hooks.base.text.unicode import WIDE_ENCODINGS

Record = dict[str, Any]


def read(file: BinaryIO, start: int = 0) -> Iterator[tuple[int, int, Record | None]]:
    """Each line's number, offset and object, or None where the line cannot be read."""
    file.seek(0)
    if file.read(2) in WIDE_ENCODINGS:
        yield from (
            (n, 0, _parse(line)) for n, line in enumerate(_wide_lines(file), 1) if line.strip()
        )
        return
    file.seek(offset := start)
    for number, line in enumerate(
        iter(lambda: file.readline(limits.TRANSCRIPT_LINE_BYTES + 1), b""), 1
    ):
        if len(line) > limits.TRANSCRIPT_LINE_BYTES:
            while line and not line.endswith(b"\n"):
                line = file.readline(2**20)
            yield number, offset, None
        elif text := line.decode(errors="replace").strip("\ufeff\0\x1a \t\r\n"):
            yield number, offset, _parse(text)
        offset = file.tell()


def _wide_lines(file: BinaryIO) -> Iterator[str]:
    """UTF-16, as PowerShell's redirection saves it. The client never appends to such a copy."""
    file.seek(0)
    decoder = codecs.getincrementaldecoder("utf-16")(errors="replace")
    pending: list[str] = []
    while chunk := file.read(2**20):
        *lines, rest = decoder.decode(chunk).split("\n")
        for line in lines:
            yield "".join([*pending, line])
            pending = []
        if len(pending) * 2**19 <= limits.TRANSCRIPT_LINE_BYTES:
            pending.append(rest)
    yield "".join(pending)


def _parse(line: str) -> Record | None:
    try:
        value = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
