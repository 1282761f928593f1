"""Read the fields of a transcript's records, which may have any type or none."""

import json
from datetime import UTC, datetime

from memlite_hooks.agents.events import as_object, as_text
from memlite_hooks.base.jsonl import Record
from memlite_hooks.base.text.unicode import clean

LATEST_MS = 10**13


def label(record: Record, name: str) -> str:
    return clean(as_text(record.get(name)))


def time_of(record: Record) -> int:
    try:
        moment = datetime.fromisoformat(as_text(record.get("timestamp")))
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return 0
    return as_time(round(seconds * 1000))


def as_time(milliseconds: object) -> int:
    return max(0, min(LATEST_MS, milliseconds)) if isinstance(milliseconds, int) else 0


def embedded(text: object) -> Record:
    """Read an object that a field holds as JSON text."""
    try:
        return as_object(json.loads(as_text(text), strict=False))
    except (ValueError, RecursionError):
        return {}
