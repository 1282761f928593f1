"""What a session's context already holds. It has ids, times and counts only, never text."""

import os
import time
from collections.abc import Iterable

from memlite_hooks.base import files
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.sizes import count_tokens

# Two registrations of a hook run side by side, so they start well within this of each other.
TWIN_SECONDS = 5


class SessionState:
    def __init__(self, path: str, saved: files.Fields) -> None:
        self._path = path
        self.held: list[str] = saved.get("held", [])
        # Tokens of all that is held.
        self.spent: float = saved.get("spent", 0)
        # What prompts have brought up, for the worker to count. A compaction does not clear it.
        self.injected: list[str] = saved.get("injected", [])
        # The session's own turns before this time have been compacted away.
        self.context_since: int = saved.get("context_since", 0)
        # A fork starts with its parent's context, which only its transcript reveals.
        self.inherits: bool = saved.get("inherits", False)
        self.warned: bool = saved.get("warned", False)
        self.told_of_budget: bool = saved.get("told_of_budget", False)

    @classmethod
    def load(cls, settings: Settings, session_id: str) -> "SessionState":
        path = _path(settings, session_id, "json")
        return cls(path, files.read_json(path))

    def save(self) -> None:
        files.write_json(self._path, {k: v for k, v in vars(self).items() if k != "_path"})

    def hold(self, ids: Iterable[str]) -> None:
        self.held = sorted({*self.held, *ids})

    def spend(self, context: str) -> None:
        self.spent += count_tokens(context)

    def forget_context(self, now: int) -> None:
        self.held = []
        self.spent = 0
        self.context_since = now
        self.inherits = False


def claim_start(settings: Settings, session_id: str, source: str) -> bool:
    """Claim a start. False for the second of two registrations, which would repeat the brief."""
    path = _path(settings, session_id, source)
    if abs(time.time() - (files.modified_at(path) or time.time())) > TWIN_SECONDS:
        files.remove(path)
    return files.create_new(path)


def expect_another_start(settings: Settings, session_id: str) -> None:
    for source in ("compact", "clear"):
        files.remove(_path(settings, session_id, source))


def _path(settings: Settings, session_id: str, suffix: str) -> str:
    return os.path.join(settings.paths.sessions, f"{short_id(session_id)}.{suffix}")
