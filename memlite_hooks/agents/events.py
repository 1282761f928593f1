"""What an agent tells a hook, in our own terms."""

from __future__ import annotations

import json
import os
import time

from memlite_hooks.base import clock, limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.unicode import clean, decode_leniently

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from memlite_hooks.agents.adapter import Agent
    from memlite_hooks.base.records import EventKind, Sender

    # What began a session. Empty for any other event, or a source that we do not know.
    Source = Literal["startup", "resume", "clear", "compact", "fork", ""]

LONGEST_ID = 200
LONGEST_PATH = 4_096


class Action:
    """A tool call that has ended: the file that it touched, or its command and output."""

    def __init__(self, call: str, path: str, command: str, output: str, has_failed: bool) -> None:
        self.call = call
        self.path = path
        self.command = command
        self.output = output
        self.has_failed = has_failed


class Event:
    """One call of a hook. An adapter fills in the fields that its payload has."""

    def __init__(self, agent: Agent, kind: EventKind, session_id: str) -> None:
        self.agent = agent
        self.kind = kind
        self.session_id = session_id
        self.timestamp = clock.now()
        # On the monotonic clock. So far the process has only computed, and not waited.
        self.process_started = time.monotonic() - time.process_time()
        self.turn = ""
        self.transcript = ""
        self.cwd = ""
        self.launch_folder = ""
        self.client_pid = 0
        self.prompt = ""
        self.sender: Sender = "user"
        self.answer = ""
        self.actions: list[Action] = []
        # The subagent in which it happened, if it did.
        self.subagent = ""
        self.source: Source = ""
        # Of a fork: when its parent last answered, in Unix seconds.
        self.answered_at = 0.0

    def for_spool(self) -> dict[str, Any]:
        """Give the fields of a spool item, without any text."""
        names = "kind session_id timestamp cwd launch_folder transcript turn client_pid".split()
        return {"agent": self.agent.name} | {name: getattr(self, name) for name in names}


def parse(data: bytes, agent: Agent) -> Event:
    if len(data) > limits.PAYLOAD_BYTES:
        raise InputError(f"the payload is over the limit of {limits.PAYLOAD_BYTES:,} bytes")
    try:
        fields = json.loads(decode_leniently(data), strict=False)
    except (ValueError, RecursionError):
        raise InputError("stdin is empty, is not JSON, or is nested too deeply") from None
    if not isinstance(fields, dict):
        raise InputError("the payload is not a JSON object")
    return agent.event(fields)


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_id(value: object) -> str:
    return clean(as_text(value)[:LONGEST_ID])


def as_path(value: object) -> str:
    text = clean(as_text(value)[:LONGEST_PATH])
    return os.path.abspath(os.path.expanduser(text)) if text else ""
