"""Claude Code's payloads and replies. Every hook loads this, so the rest is imported on use."""

from __future__ import annotations

import json
import os
import time

from memlite_hooks.agents.claude_code.hook_events import EVENTS
from memlite_hooks.agents.events import LONGEST_PATH, Action, Event, as_id, as_path, as_text
from memlite_hooks.base.errors import InputError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memlite_hooks.agents.adapter import Completion, History, Installer
    from memlite_hooks.agents.events import Source

SOURCES: tuple[Source, ...] = ("startup", "resume", "clear", "compact", "fork")
MOST_CALLS = 50
# These give the output of a command that runs in the background.
OF_COMMANDS = ("BashOutput", "TaskOutput")
# A batch has no flag for a failure.
FAILURES = ("Exit code ", "<tool_use_error>")


class ClaudeCode:
    name = "claude-code"
    title = "Claude Code"
    speaker = "Claude"
    # The client cuts an injection of more than 10,000 down to a preview.
    injection_units = 9_000
    plan_opening = "Implement the following plan:"

    def event(self, fields: dict[str, Any]) -> Event:
        if not (session_id := as_id(fields.get("session_id"))):
            raise InputError("the payload has no session_id, so it is not from Claude Code")
        if not (kind := EVENTS.get(as_text(fields.get("hook_event_name")))):
            raise InputError(f"the event is none of {', '.join(EVENTS)}")
        event = Event(self, kind, session_id)
        event.turn = as_id(fields.get("prompt_id"))
        event.transcript = as_path(fields.get("transcript_path"))
        event.launch_folder = as_path(self.launch_folder())
        event.cwd = as_path(fields.get("cwd")) or event.launch_folder or as_path(os.getcwd())
        event.prompt = as_text(fields.get("prompt"))
        event.subagent = as_id(fields.get("agent_id"))
        if isinstance(calls := fields.get("tool_calls"), list):
            event.actions = [_action(call) for call in calls[:MOST_CALLS] if isinstance(call, dict)]
        if kind == "prompt":
            from memlite_hooks.agents.claude_code import prompts

            entrypoint = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")
            marks = {"origin": as_text(fields.get("source")), "entrypoint": entrypoint}
            event.sender = prompts.sender(event.prompt, marks)
        if fields.get("source") in SOURCES:
            event.source = fields["source"]
        if kind == "answer":  # after a failure, this field holds the error's text
            event.answer = as_text(fields.get("last_assistant_message")).strip()
        idle = fields.get("seconds_since_last_response")
        if isinstance(idle, int | float) and 0 <= idle < 10**9:
            event.answered_at = time.time() - idle
        pid = os.environ.get("CLAUDE_PID", "")
        if pid.isdecimal() and len(pid) < 10:
            event.client_pid = int(pid)
        return event

    def reply(self, event: Event, context: str, message: str) -> str:
        fields: dict[str, object] = {"systemMessage": message} if message else {}
        if context:
            name = next(name for name, kind in EVENTS.items() if kind == event.kind)
            fields["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": context}
        return json.dumps(fields)

    def own_words(self, prompt: str) -> str:
        from memlite_hooks.agents.claude_code import prompts

        return prompts.own_words(prompt)

    def launch_folder(self) -> str:
        return os.environ.get("CLAUDE_PROJECT_DIR", "")

    def instruction_files(self, folder: str) -> list[str]:
        from memlite_hooks.agents.claude_code import folders

        return folders.instruction_files(folder)

    def variables_of_repository(self, folder: str) -> list[str]:
        from memlite_hooks.agents.claude_code import folders

        return folders.variables_of_repository(folder)

    def lacks_new_hooks(self, folder: str) -> bool:
        from memlite_hooks.agents.claude_code import folders

        return folders.lacks_new_hooks(folder)

    def inherited(self, event: Event) -> set[str] | None:
        from memlite_hooks.agents.claude_code import forks

        return forks.inherited(event)

    @property
    def history(self) -> History:
        from memlite_hooks.agents.claude_code import history

        return history

    @property
    def completion(self) -> Completion:
        from memlite_hooks.agents.claude_code import completion

        return completion

    def installer(self, project_root: str) -> Installer:
        from memlite_hooks.agents.claude_code.installer import Setup

        return Setup(project_root)


def _action(call: dict[str, Any]) -> Action:
    given = call.get("tool_input")
    given = given if isinstance(given, dict) else {}
    output = as_text(call.get("tool_response"))
    has_failed = output.startswith(FAILURES)
    command = as_text(given.get("command")) if call.get("tool_name") == "Bash" else ""
    path = as_text(given.get("file_path") or given.get("notebook_path"))[:LONGEST_PATH]
    # Only a command's output or a failure can hold an error. A file's text may merely quote one.
    output = output if command or has_failed or call.get("tool_name") in OF_COMMANDS else ""
    return Action(as_id(call.get("tool_use_id")), path, command, output, has_failed)
