"""What a session's context already holds. It has ids and times only, never text."""

from __future__ import annotations

import os

from memlite_hooks import files
from memlite_hooks.text.ids import LENGTH, short_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.config import Settings

TRANSCRIPT_TAIL_BYTES = 8_000_000


class SessionState:
    def __init__(self, settings: Settings, session_id: str) -> None:
        self._path = os.path.join(settings.beside_store("sessions"), f"{short_id(session_id)}.json")
        saved = files.read_json(self._path)
        self.held: list[str] = saved.get("held", [])
        # The session's own turns before this time have been compacted away.
        self.context_since: int = saved.get("context_since", 0)
        # A fork starts with its parent's context, which only its transcript reveals.
        self.inherits: bool = saved.get("inherits", False)
        self.warned: bool = saved.get("warned", False)

    def save(self) -> None:
        files.write_json(self._path, {k: v for k, v in vars(self).items() if k != "_path"})

    def forget_context(self, now: int) -> None:
        self.held, self.context_since, self.inherits = [], now, False

    def inherit(self, transcript: str) -> None:
        """Hold the turns and injections that the transcript shows since its last compaction."""
        import re

        if not os.path.isfile(transcript):
            return
        with open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - TRANSCRIPT_TAIL_BYTES))
            tail = file.read(TRANSCRIPT_TAIL_BYTES).rpartition(b'"compact_boundary"')[2]
        turns = re.findall(rb'"turnPromptId": ?"([\w-]+)"', tail)
        injected = re.findall(rb"\\n\[([a-z2-7]{%d})\] \d{4}-" % LENGTH, tail)
        found = {*(short_id(turn.decode()) for turn in turns), *(i.decode() for i in injected)}
        self.held, self.inherits = sorted({*self.held, *found}), False
