"""The payloads of our own plugin for OpenCode. Its hooks load this, so the rest comes on use."""

from __future__ import annotations

from memlite_hooks.agents import injected, patches
from memlite_hooks.agents.defaults import Adapter
from memlite_hooks.agents.events import (
    LONGEST_PATH,
    MOST_CALLS,
    Action,
    Event,
    as_id,
    as_text,
    begin,
)
from memlite_hooks.agents.opencode import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memlite_hooks.agents.adapter import History, Installer
    from memlite_hooks.base.records import EventKind

# The plugin calls the events by our own names.
KINDS: tuple[EventKind, ...] = (
    "start",
    "prompt",
    "action",
    "subagent",
    "answer",
    "failure",
    "compaction",
    "end",
)
EVENTS: dict[str, EventKind] = {kind: kind for kind in KINDS}


class OpenCode(Adapter):
    name = "opencode"
    title = "OpenCode"
    events = EVENTS

    def event(self, fields: dict[str, Any]) -> Event | None:
        event = begin(self, fields, EVENTS)
        event.launch_folder = event.cwd
        event.turn = as_id(fields.get("turn_id"))
        event.answer = as_text(fields.get("answer")).strip()
        event.sender = "script" if fields.get("is_headless") else "user"
        if isinstance(pid := fields.get("client_pid"), int) and 0 < pid < 10**9:
            event.client_pid = pid
        if event.kind == "action":
            event.actions = _actions(fields)
        else:
            event.transcript = home.address(home.database(), event.session_id)
        return event

    def own_words(self, prompt: str) -> str:
        return injected.removed_from(prompt)

    def instruction_files(self, folder: str) -> list[str]:
        return home.instruction_files(folder)

    @property
    def history(self) -> History:
        from memlite_hooks.agents.opencode.history import Sessions

        return Sessions()

    def installer(self, project_root: str) -> Installer:
        from memlite_hooks.agents.opencode.installer import Setup

        return Setup()


def _actions(fields: dict[str, Any]) -> list[Action]:
    call = as_id(fields.get("call"))
    if command := as_text(fields.get("command")):
        return [Action(call, "", command, as_text(fields.get("output")), bool(fields.get("exit")))]
    paths = patches.paths(as_text(fields.get("patchText"))) or [as_text(fields.get("filePath"))]
    return [Action(call, path[:LONGEST_PATH], "", "", False) for path in paths[:MOST_CALLS]]
