"""Codex's payloads. Its hooks load this, so the rest is imported on use."""

from __future__ import annotations

import json
import os

from memlite_hooks.agents import folders, injected, patches
from memlite_hooks.agents.codex.hook_events import EVENTS
from memlite_hooks.agents.defaults import Adapter
from memlite_hooks.agents.events import (
    LONGEST_PATH,
    MOST_CALLS,
    Action,
    Event,
    as_id,
    as_object,
    as_path,
    as_text,
    begin,
)
from memlite_hooks.base.files import read_start
from memlite_hooks.base.text.ids import short_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memlite_hooks.agents.adapter import History, Installer, Loss

# Its first record has the session's folder and source within this much.
HEADER_BYTES = 4_096
INSTRUCTION_BYTES = 32 * 1_024


class Codex(Adapter):
    name = "codex"
    title = "Codex"
    events = EVENTS
    # The client cuts the middle out of more than 10,000 bytes, and a unit may take three.
    injection_units = 3_200
    drops_context_silently = True

    def event(self, fields: dict[str, Any]) -> Event | None:
        event = begin(self, fields, EVENTS)
        event.turn = as_id(fields.get("turn_id"))
        event.answer = as_text(fields.get("last_assistant_message")).strip()
        header = read_start(event.transcript, HEADER_BYTES)
        event.launch_folder = as_path(_field(header, "cwd")) or event.cwd
        # Only `codex exec` can do without a transcript.
        if not event.transcript or _field(header, "source") in ("exec", "mcp"):
            event.sender = "script"
        if event.kind == "action":
            event.actions = _actions(fields)
        return event

    def own_words(self, prompt: str) -> str:
        from memlite_hooks.agents.codex import prompts

        return injected.removed_from(prompts.request_in(prompt))

    def instruction_files(self, folder: str) -> list[str]:
        from memlite_hooks.agents.codex.home import client_folder

        found = []
        for holder in (client_folder(), *folders.up_to_repository(folder)):
            paths = (os.path.join(holder, name) for name in ("AGENTS.override.md", "AGENTS.md"))
            found += [path for path in paths if os.path.isfile(path) and read_start(path, 1)][:1]
        # Past its limit the client cuts them, and a rule said twice is better than one left out.
        return found if sum(map(os.path.getsize, found)) <= INSTRUCTION_BYTES else []

    def lost_since(self, event: Event, mark: int) -> tuple[Loss, int]:
        """A rewind moves the session to a new file, and may have taken any injection along."""
        current = int(short_id(event.transcript), 36) % 2**50 + 1
        return "everything" if mark not in (0, current) else "nothing", current

    @property
    def history(self) -> History:
        from memlite_hooks.agents.codex.history import Rollouts

        return Rollouts()

    def installer(self, project_root: str) -> Installer:
        from memlite_hooks.agents.codex.installer import Setup

        return Setup()


def _actions(fields: dict[str, Any]) -> list[Action]:
    call, tool = as_id(fields.get("tool_use_id")), fields.get("tool_name")
    command = as_text(as_object(fields.get("tool_input")).get("command"))
    if tool == "apply_patch":
        edited = patches.paths(command)[:MOST_CALLS]
        return [Action(call, path[:LONGEST_PATH], "", "", False) for path in edited]
    # The payload has no exit code.
    output = as_text(fields.get("tool_response"))
    return [Action(call, "", command, output, False)] if tool == "Bash" else []


def _field(header: str, name: str) -> object:
    """Read a field from the start of a record that is too long to parse at every call."""
    try:
        return json.JSONDecoder().raw_decode(header.partition(f'"{name}":')[2].lstrip())[0]
    except (ValueError, RecursionError):
        return None
