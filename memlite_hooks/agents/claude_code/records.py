"""Read the fields of a transcript's records, which may have any type or none."""

from datetime import UTC, datetime
from typing import Any

from memlite_hooks.agents.events import as_text
from memlite_hooks.base.jsonl import Record
from memlite_hooks.base.text.unicode import clean

LATEST_MS = 10**13


def as_object(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def blocks(content: Any) -> list[Record]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else objects(content)


def texts(found: list[Record]) -> list[str]:
    written = (as_text(block.get("text")).strip() for block in found if block.get("type") == "text")
    return [text for text in written if text]


def label(record: Record, name: str) -> str:
    return clean(as_text(record.get(name)))


def time_of(record: Record) -> int:
    try:
        moment = datetime.fromisoformat(as_text(record.get("timestamp")))
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return 0
    return max(0, min(LATEST_MS, round(seconds * 1000)))


def marks(record: Record) -> dict[str, str]:
    """Collect what a record says of who wrote it, for `prompts.sender`."""
    origin = as_object(record.get("origin"))
    subkind = as_text(origin.get("subkind"))
    named = subkind if "schedul" in subkind else as_text(origin.get("kind"))
    return {
        "origin": named or as_text(record.get("turnOrigin")),
        "source": as_text(record.get("promptSource")),
        "entrypoint": as_text(record.get("entrypoint")),
    }
