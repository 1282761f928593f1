"""Gemini CLI's payloads. Its hooks load this, so the rest is imported on use."""

from __future__ import annotations

import os

from memlite_hooks.agents.defaults import Adapter
from memlite_hooks.agents.events import (
    LONGEST_PATH,
    Action,
    Event,
    as_id,
    as_object,
    as_text,
    begin,
)
from memlite_hooks.agents.gemini import texts
from memlite_hooks.agents.gemini.hook_events import EVENTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memlite_hooks.agents.adapter import History, Installer, Loss

# A prompt looks through no more than this much of the turn before it.
MOST_BYTES = 20_000_000
# The client's own reply to the summary, once it has compressed a conversation.
COMPRESSED = b'"content":[{"text":"Got it. Thanks for the additional context!"}]'


class Gemini(Adapter):
    name = "gemini"
    title = "Gemini CLI"
    events = EVENTS
    follows_imports = True
    # After /clear a start's context is dropped, and headless it costs a resumed session its prompt.
    briefs_with_prompt = True
    drops_context_silently = True

    def event(self, fields: dict[str, Any]) -> Event | None:
        # The client shows the model nothing that a hook adds to a tool's error.
        is_error = as_object(fields.get("tool_response")).get("error")
        if is_error or fields.get("hook_event_name") == "PreCompress":
            return None
        event = begin(self, fields, EVENTS)
        event.launch_folder = event.cwd
        event.stamp = as_id(fields.get("timestamp"))
        event.answer = as_text(fields.get("prompt_response")).replace(texts.NO_ANSWER, "").strip()
        if event.kind == "action":
            event.actions = [_action(fields, event.stamp)]
        return event

    def own_words(self, prompt: str) -> str:
        return texts.own_words(prompt)

    def instruction_files(self, folder: str) -> list[str]:
        from memlite_hooks.agents.gemini import home

        return home.instruction_files(folder)

    def variables_of_repository(self, folder: str) -> list[str]:
        from memlite_hooks.agents.gemini import home

        return home.variables_of_repository(folder)

    def lost_since(self, event: Event, mark: int) -> tuple[Loss, int]:
        """Look through what has been written since the offset that is the mark."""
        try:
            with open(event.transcript, "rb") as file:
                size = os.fstat(file.fileno()).st_size
                file.seek(max(mark, size - MOST_BYTES) if mark else size)
                written = file.read()
        except (OSError, ValueError):
            return "nothing", mark
        if COMPRESSED in written or b'\n{"$rewindTo"' in written:
            return "everything", size
        # A prompt that is cancelled before its answer is taken out of the history.
        return "last prompt" if b'"removeIds":["' in written else "nothing", size

    @property
    def history(self) -> History:
        from memlite_hooks.agents.gemini.history import Chats

        return Chats()

    def installer(self, project_root: str) -> Installer:
        from memlite_hooks.agents.gemini.installer import Setup

        return Setup()


def _action(fields: dict[str, Any], call: str) -> Action:
    given = as_object(fields.get("tool_input"))
    path = as_text(given.get("file_path"))[:LONGEST_PATH]
    if fields.get("tool_name") != "run_shell_command":
        return Action(call + path, path, "", "", False)
    told = as_text(as_object(fields.get("tool_response")).get("llmContent"))
    return Action(call, "", as_text(given.get("command")), *texts.outcome(told))
