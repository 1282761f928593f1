"""What a session's context already holds. It has ids and times only, never text."""

from __future__ import annotations

import os

from memlite_hooks import files
from memlite_hooks.text.ids import short_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.config import Settings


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
        from memlite_hooks.events import forks

        self.held, self.inherits = sorted({*self.held, *forks.held_in(transcript)}), False
