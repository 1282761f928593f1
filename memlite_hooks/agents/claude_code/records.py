"""The blocks of a message, and the marks that say who wrote it."""

from typing import Any

from memlite_hooks.agents.events import as_object, as_text, objects
from memlite_hooks.base.jsonl import Record


def blocks(content: Any) -> list[Record]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else objects(content)


def texts(found: list[Record]) -> list[str]:
    written = (as_text(block.get("text")).strip() for block in found if block.get("type") == "text")
    return [text for text in written if text]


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
