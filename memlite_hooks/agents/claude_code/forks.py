"""What a forked session has inherited. Its parent is not named in any payload."""

import os
import re
from datetime import datetime

from memlite_hooks.agents.events import Event
from memlite_hooks.base import files
from memlite_hooks.base.text.ids import LENGTH, short_id

CONTEXT_BYTES = 8_000_000
ENDING_BYTES = 200_000
MOST_SIBLINGS = 20
SLACK_SECONDS = 2.5


def inherited(event: Event) -> set[str] | None:
    """Find the ids that a fork holds, in its parent's transcript until it has its own."""
    if event.kind == "start":
        transcript = _find_parent(event.transcript, event.answered_at)
    else:
        transcript = event.transcript if os.path.isfile(event.transcript) else None
    return _held_in(transcript) if transcript else None


def _held_in(transcript: str) -> set[str]:
    """Find the ids of the turns and injections in a transcript since its last compaction."""
    tail = _tail(transcript, CONTEXT_BYTES).rpartition(b'"compact_boundary"')[2]
    turns = re.findall(rb'"turnPromptId": ?"([\w-]+)"', tail)
    injected = re.findall(rb"\\n\[([a-z2-7]{%d})\] (?:\d{4}-|\d+[a-z]+ ago )" % LENGTH, tail)
    return {*(short_id(turn.decode()) for turn in turns), *(i.decode() for i in injected)}


def _find_parent(transcript: str, answered_at: float) -> str | None:
    """Find the neighbouring transcript that ends when the fork's last answer was given.

    A fork is told that time, but its own transcript is written only after its first prompt.
    """
    siblings = files.list_files(os.path.dirname(transcript), ".jsonl")
    written = sorted((files.modified_at(path) or 0, path) for path in siblings)
    since = [path for time, path in written if time > answered_at - SLACK_SECONDS]
    gaps = [(abs(_last_answer_at(path) - answered_at), path) for path in since[:MOST_SIBLINGS]]
    gap, parent = min(gaps, default=(0, None))
    return parent if gap <= SLACK_SECONDS else None


def _last_answer_at(transcript: str) -> float:
    for line in reversed(_tail(transcript, ENDING_BYTES).split(b"\n")):
        stamp = re.search(rb'"timestamp": ?"([\d:TZ.+-]+)"', line)
        if stamp and re.search(rb'"type": ?"assistant"', line):
            try:
                return datetime.fromisoformat(stamp[1].decode()).timestamp()
            except ValueError:
                continue
    return 0.0


def _tail(path: str, size: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - size))
        return file.read(size)
