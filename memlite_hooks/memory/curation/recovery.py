"""Store what one session left behind, without waiting for another event."""

import os
from sqlite3 import Connection
from typing import Any

from memlite_hooks.agents import registry, turns
from memlite_hooks.base.records import SpoolItem
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.capture import catchup, leftovers
from memlite_hooks.store import bookmarks, sessions, statistics
from memlite_hooks.store.sidecars import waiting


def recover(db: Connection, settings: Settings, typed_id: str, now: int) -> int:
    """Store a session's turns, and count them. Those paused, excluded or forgotten stay out."""
    stored = statistics.memories(db, "episode")
    known = sessions.with_id_prefix(db, typed_id)
    session_id = known[0] if len(known) == 1 else typed_id
    prompt_files = waiting.of_session(settings, session_id)
    unanswered = [item for _, item in leftovers.read_items(prompt_files)]
    marks = [mark for mark in bookmarks.every(db) if mark.session_id == session_id]
    folders = {item.transcript: item.launch_folder for item in unanswered}
    folders |= {mark.path: mark.launch_folder for mark in marks}
    history = registry.DEFAULT.history
    folders = dict.fromkeys(history.find_transcripts(session_id), "") | folders
    for path in filter(os.path.isfile, folders):
        launched_in = folders[path] or turns.first_folder(history.transcript(path).turns())
        folder = launched_in or os.getcwd()
        place: dict[str, Any] = {"cwd": folder, "launch_folder": folder, "transcript": path}
        name = session_id if marks or unanswered else os.path.basename(path).removesuffix(".jsonl")
        end = SpoolItem(kind="end", session_id=name, timestamp=now, **place)
        catchup.process(db, end, settings)
    for item in unanswered:
        if item.prompts and not os.path.isfile(item.transcript):
            answer = item.model_copy(update={"kind": "answer"})
            catchup.process(db, answer, leftovers.settings_of(item, settings))
    return statistics.memories(db, "episode") - stored
