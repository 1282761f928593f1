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
    from collections.abc import Mapping
    from typing import Any, Literal

    from memlite_hooks.agents.adapter import Agent
    from memlite_hooks.base.records import EventKind, Sender

    # What began a session. Empty for any other event, or a source that we do not know.
    Source = Literal["startup", "resume", "clear", "compact", "fork", ""]

SOURCES = ("startup", "resume", "clear", "compact", "fork")
MOST_CALLS = 50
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
        # Where there is no turn id, this tells a prompt from an earlier one with the same words.
        self.stamp = ""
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


def parse(data: bytes) -> dict[str, Any]:
    if len(data) > limits.PAYLOAD_BYTES:
        raise InputError(f"the payload is over the limit of {limits.PAYLOAD_BYTES:,} bytes")
    try:
        fields = json.loads(decode_leniently(data), strict=False)
    except (ValueError, RecursionError):
        raise InputError("stdin is empty, is not JSON, or is nested too deeply") from None
    if not isinstance(fields, dict):
        raise InputError("the payload is not a JSON object")
    return fields


def begin(agent: Agent, fields: dict[str, Any], kinds: Mapping[str, EventKind]) -> Event:
    """Read the fields that every agent's payload has. `kinds` has our names for its events."""
    if not (session_id := as_id(fields.get("session_id"))):
        raise InputError(f"the payload has no session_id, so it is not from {agent.title}")
    if not (kind := kinds.get(as_text(fields.get("hook_event_name")))):
        raise InputError(f"the event is none of {', '.join(kinds)}")
    event = Event(agent, kind, session_id)
    event.transcript = as_path(fields.get("transcript_path"))
    event.launch_folder = as_path(agent.launch_folder())
    event.cwd = as_path(fields.get("cwd")) or event.launch_folder or as_path(os.getcwd())
    event.prompt = as_text(fields.get("prompt"))
    event.subagent = as_id(fields.get("agent_id"))
    if fields.get("source") in SOURCES:
        event.source = fields["source"]
    return event


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_id(value: object) -> str:
    return clean(as_text(value)[:LONGEST_ID])


def as_path(value: object) -> str:
    text = clean(as_text(value)[:LONGEST_PATH])
    return os.path.abspath(os.path.expanduser(text)) if text else ""
