"""Store what one session left behind, without waiting for another event."""

import glob
import os
from sqlite3 import Connection
from typing import Any

from memlite_hooks.agents.claude_code.transcript import Reader
from memlite_hooks.base import config
from memlite_hooks.base.config import Settings
from memlite_hooks.base.records import SpoolItem
from memlite_hooks.memory.capture import catchup, leftovers
from memlite_hooks.store import bookmarks, sessions, statistics
from memlite_hooks.store.sidecars import waiting

# The start of an id is enough, unless it is so short that it would be a guess.
SHORTEST_PREFIX = 6


def recover(db: Connection, settings: Settings, typed_id: str, now: int) -> int:
    """Returns how many exchanges came in. Those paused, excluded or forgotten stay out."""
    stored = statistics.memories(db, "episode")
    known = sessions.with_id_prefix(db, typed_id)
    session_id = known[0] if len(known) == 1 else typed_id
    unanswered = [
        item for _, item in leftovers.read_items(waiting.of_session(settings, session_id))
    ]
    marks = [mark for mark in bookmarks.every(db) if mark.session_id == session_id]
    folders = {item.transcript: item.launch_folder for item in unanswered}
    folders |= {mark.path: mark.launch_folder for mark in marks}
    folders = dict.fromkeys(_in_client_folder(session_id), "") | folders
    for path in filter(os.path.isfile, folders):
        folder = folders[path] or _first_folder(path)
        place: dict[str, Any] = {"cwd": folder, "launch_folder": folder, "transcript": path}
        name = session_id if marks or unanswered else os.path.basename(path).removesuffix(".jsonl")
        catchup.process(
            db, SpoolItem(event="SessionEnd", session_id=name, timestamp=now, **place), settings
        )
    for item in unanswered:
        if item.prompts and not os.path.isfile(item.transcript):
            catchup.process(
                db, item.model_copy(update={"event": "Stop"}), leftovers.settings_of(item, settings)
            )
    return statistics.memories(db, "episode") - stored


def _in_client_folder(session_id: str) -> list[str]:
    if not session_id or os.path.basename(session_id) != session_id:
        return []
    stem = os.path.join(
        glob.escape(config.client_folder()), "projects", "*", glob.escape(session_id)
    )
    started_so = glob.glob(f"{stem}*.jsonl") if len(session_id) >= SHORTEST_PREFIX else []
    return glob.glob(f"{stem}.jsonl") or (started_so if len(started_so) == 1 else [])


def _first_folder(transcript: str) -> str:
    with open(transcript, "rb") as file:
        turn = next(Reader(file).turns(), None)
    return turn.cwd if turn and turn.cwd else os.getcwd()
