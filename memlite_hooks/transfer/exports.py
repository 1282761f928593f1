"""Write exports, and read them back."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from memlite_hooks.base import clock, jsonl
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.unicode import decode
from memlite_hooks.memory.reports import folder, markdown
from memlite_hooks.transfer import portable
from memlite_hooks.transfer.portable import Header, PortableMemory, Record

LISTS = {
    "project": "projects",
    "session": "sessions",
    "memory": "memories",
    "deletion": "deletions",
}


def as_jsonl(records: Iterable[Record]) -> Iterator[str]:
    return (f"{portable.line(record)}\n" for record in chain([Header()], records))


def as_json(records: Iterable[Record]) -> Iterator[str]:
    yield json.dumps(Header().model_dump(exclude={"type"}))[:-1]
    groups = groupby(records, lambda record: record.type)
    kind, group = next(groups, ("", iter(())))
    for wanted, name in LISTS.items():
        yield f',\n"{name}": ['
        if kind == wanted:
            for place, record in enumerate(group):
                yield f"{',' if place else ''}\n{portable.line(record)}"
            kind, group = next(groups, ("", iter(())))
        yield "\n]"
    yield "}\n"


def as_markdown(records: Iterable[Record]) -> Iterator[str]:
    """Write the memories for a person to read. This form cannot be imported again."""
    yield f"{folder.EXPORT_MARK}\n\n# Memories\n"
    for memory in (record for record in records if isinstance(record, PortableMemory)):
        when = clock.local(memory.timestamp, "%Y-%m-%d %H:%M")
        what = memory.fact_type or memory.location or "exchange"
        flags = {"pinned": memory.pinned, "muted": memory.muted, "superseded": memory.superseded_by}
        about = [when, memory.project, what, f"[{memory.id}]"]
        about += [name for name, is_set in flags.items() if is_set]
        yield f"\n## {markdown.inline(memory.exchange_core)}\n"
        yield f"\n{markdown.inline(', '.join(about))}\n"
        for label, text in memory.labelled_texts():
            yield f"\n{label}:\n\n{markdown.fenced(text)}\n"


WRITERS = {"jsonl": as_jsonl, "json": as_json, "markdown": as_markdown}


def read_jsonl(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield each record's place and fields. A line that is not JSON has None for its fields."""
    return ((f"line {line.number}", line.record) for line in jsonl.read(path))


def read_json(path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the places and fields in an object or a bare list. A torn file is refused whole."""
    try:
        content = json.loads(decode(path.read_bytes()), strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"at line {error.lineno} it is cut short or is not JSON") from None
    except (ValueError, RecursionError):
        raise InputError("it is nested too deeply, or holds too long a number") from None
    if isinstance(content, list):
        content = {"memories": content}
    yield "the header", {"type": "header", "version": content.get("version", portable.VERSION)}
    for name in LISTS.values():
        records = content.get(name, [])
        if not isinstance(records, list) or (records and dict not in map(type, records)):
            raise InputError(f"its {name} are not a list of objects")
        yield from ((f"number {n} of its {name}", fields) for n, fields in enumerate(records, 1))
