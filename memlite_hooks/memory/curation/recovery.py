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
    folders = {
        (agent.name, path): ""
        for agent in registry.every()
        for path in agent.history.find_transcripts(session_id)
    }
    folders |= {(item.agent, item.transcript): item.launch_folder for item in unanswered}
    folders |= {(mark.agent, mark.path): mark.launch_folder for mark in marks}
    for (agent, path), launched_in in folders.items():
        if leftovers.stamp_of(agent, path) is None:
            continue
        history = registry.named(agent).history
        folder = launched_in or turns.first_folder(history.transcript(path).turns()) or os.getcwd()
        place: dict[str, Any] = {"cwd": folder, "launch_folder": folder, "transcript": path}
        name = session_id if marks or unanswered else os.path.basename(path).removesuffix(".jsonl")
        end = SpoolItem(agent=agent, kind="end", session_id=name, timestamp=now, **place)
        catchup.process(db, end, settings)
    for item in unanswered:
        if item.prompts and leftovers.stamp_of(item.agent, item.transcript) is None:
            answer = item.model_copy(update={"kind": "answer"})
            catchup.process(db, answer, leftovers.settings_of(item, settings))
    return statistics.memories(db, "episode") - stored
