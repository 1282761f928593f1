"""What a session's context already holds. It has ids, times and counts only, never text."""

import os
import time
from collections.abc import Iterable

from memlite_hooks.base import files
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id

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
        # The prompts so far, and by id how well each memory and session has matched them.
        self.turns: int = saved.get("turns", 0)
        self.topic: dict[str, float] = saved.get("topic", {})
        # How many lessons its tool calls have been given since the last prompt.
        self.given_in_turn: int = saved.get("given_in_turn", 0)
        # By lesson, the turn that was given it, for the worker to see whether it applied.
        self.taught: dict[str, str] = saved.get("taught", {})
        # Whether the brief is to come with the next prompt, the agent's mark of how far it has
        # looked for lost context, and three of these fields before the last prompt.
        self.brief_is_due: bool = saved.get("brief_is_due", False)
        self.checked_until: int = saved.get("checked_until", 0)
        self.before_prompt: files.Fields = saved.get("before_prompt", {})
        self.warned: bool = saved.get("warned", False)
        self.told_of_budget: bool = saved.get("told_of_budget", False)

    @classmethod
    def load(cls, settings: Settings, session_id: str, subagent: str = "") -> "SessionState":
        """Load a session's state, or that of one of its subagents, which has its own context."""
        path = _path(settings, session_id + subagent, "json")
        return cls(path, files.read_json(path))

    def save(self) -> None:
        files.write_json(self._path, {k: v for k, v in vars(self).items() if k != "_path"})

    def hold(self, ids: Iterable[str]) -> None:
        self.held = sorted({*self.held, *ids})

    def spend(self, context: str) -> None:
        from memlite_hooks.base.text.sizes import count_tokens

        self.spent += count_tokens(context)

    def count(self, ids: Iterable[str], lessons: Iterable[str], turn: str) -> None:
        """Note what a cue has brought up, for the worker."""
        self.injected = list(dict.fromkeys([*self.injected, *ids]))
        self.taught |= dict.fromkeys(lessons if turn else (), turn)

    def forget_context(self, now: int) -> None:
        self.held = []
        self.spent = 0
        self.context_since = now
        self.inherits = False

    def mark_prompt(self) -> None:
        self.before_prompt = {n: getattr(self, n) for n in ("held", "spent", "brief_is_due")}

    def forget_last_prompt(self) -> None:
        vars(self).update(self.before_prompt)


def claim_start(settings: Settings, session_id: str, source: str) -> bool:
    """Claim a start. False for the second of two registrations, which would repeat the brief."""
    path = _path(settings, session_id, source)
    if abs(time.time() - (files.modified_at(path) or time.time())) > TWIN_SECONDS:
        files.remove(path)
    return files.create_new(path)


def claim_action(settings: Settings, session_id: str, call: str) -> bool:
    """Claim a tool call, which the second of two registrations would answer again."""
    return files.create_new(_path(settings, f"{session_id}/{call}", "call"))


def planted_variables(settings: Settings, session_id: str, seen_now: set[str]) -> set[str]:
    """Name all that its repository has set: they stay set after a checkout removes the file."""
    path = _path(settings, session_id, "variables")
    before = set(files.read_json(path).get("names", []))
    if not seen_now <= before:
        files.write_json(path, {"names": sorted(before | seen_now)})
    return before | seen_now


def expect_another_start(settings: Settings, session_id: str) -> None:
    for source in ("compact", "clear"):
        files.remove(_path(settings, session_id, source))


def _path(settings: Settings, session_id: str, suffix: str) -> str:
    return os.path.join(settings.paths.sessions, f"{short_id(session_id)}.{suffix}")
