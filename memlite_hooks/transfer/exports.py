"""Write exports, and read them back as a stream."""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, BinaryIO

from memlite_hooks.base import clock, jsonl, limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.unicode import WIDE_ENCODINGS
from memlite_hooks.memory.reports import folder, markdown
from memlite_hooks.transfer import portable
from memlite_hooks.transfer.portable import Header, PortableMemory, Record

LISTS = {
    "project": "projects",
    "session": "sessions",
    "memory": "memories",
    "deletion": "deletions",
}
READ_BYTES = 2**20
SPACE = re.compile(r"[ \t\r\n\ufeff]*")


def as_jsonl(records: Iterable[Record]) -> Iterator[str]:
    return (f"{portable.line(record)}\n" for group in ([Header()], records) for record in group)


def as_json(records: Iterable[Record]) -> Iterator[str]:
    yield json.dumps(Header().model_dump(exclude={"type"}))[:-1]
    groups = groupby(records, lambda record: record.type)
    kind, group = next(groups, ("", iter(())))
    for wanted, name in LISTS.items():
        yield f',\n"{name}": ['
        if kind == wanted:
            yield from (
                f"{',' * bool(n)}\n{portable.line(record)}" for n, record in enumerate(group)
            )
            kind, group = next(groups, ("", iter(())))
        yield "\n]"
    yield "}\n"


def as_markdown(records: Iterable[Record]) -> Iterator[str]:
    """For reading. It cannot be imported again."""
    yield f"{folder.EXPORT_MARK}\n\n# Memories\n"
    for memory in (record for record in records if isinstance(record, PortableMemory)):
        states = {
            "pinned": memory.pinned,
            "muted": memory.muted,
            "superseded": memory.superseded_by,
        }
        about = [
            clock.local(memory.timestamp, "%Y-%m-%d %H:%M"),
            memory.project,
            memory.fact_type or memory.location or "exchange",
        ]
        about += [f"[{memory.id}]", *(name for name, is_so in states.items() if is_so)]
        yield f"\n## {markdown.inline(memory.exchange_core)}\n"
        yield f"\n{markdown.inline(', '.join(about))}\n"
        for label, text in memory.labelled_texts:
            yield f"\n{label}:\n\n{markdown.fenced(text)}\n"


WRITERS = {"jsonl": as_jsonl, "json": as_json, "markdown": as_markdown}


def read_jsonl(file: BinaryIO) -> Iterator[tuple[int, Any]]:
    """Each line's number and its fields, or None where it is not JSON."""
    return ((number, fields) for number, _, fields in jsonl.read(file))


def read_json(file: BinaryIO) -> Iterator[tuple[int, Any]]:
    """The same from one object, however it is laid out, or from a bare list of memories."""
    text = _Stream(file)
    if text.peek() == "[":
        yield from text.items()
        return
    text.expect("{")
    while text.peek() != "}":
        name = text.value()
        text.expect(":")
        if name in LISTS.values():
            yield from text.items()
        elif name == "version":
            yield text.line, {"type": "header", "version": text.value()}
        else:
            text.value()
        if text.peek() != "}":
            text.expect(",")


class _Stream:
    """JSON text, of which only the value being read is in memory."""

    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        self._decoder = codecs.getincrementaldecoder(WIDE_ENCODINGS.get(file.read(2), "utf-8"))(
            "replace"
        )
        file.seek(0)
        self._file, self._text, self._at, self.line = file, "", 0, 1

    def items(self) -> Iterator[tuple[int, Any]]:
        self.expect("[")
        while self.peek() != "]":
            yield self.line, self.value()
            if self.peek() != "]":
                self.expect(",")
        self.expect("]")

    def peek(self) -> str:
        while True:
            space = SPACE.match(self._text, self._at)
            self._advance(space.end() if space else self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._torn()
        self._at += 1

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = json.JSONDecoder(strict=False).raw_decode(self._text, self._at)
            except (ValueError, RecursionError):
                if (
                    len(self._text) - self._at > limits.TRANSCRIPT_LINE_BYTES
                    or not self._read_more()
                ):
                    raise self._torn() from None
            else:
                self._advance(end)
                return value

    def _advance(self, end: int) -> None:
        self.line += self._text.count("\n", self._at, end)
        self._at = end

    def _read_more(self) -> bool:
        data = self._file.read(max(READ_BYTES, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + self._decoder.decode(data), 0
        return bool(data)

    def _torn(self) -> InputError:
        return InputError(f"from line {self.line} on it is cut short or is not JSON")
