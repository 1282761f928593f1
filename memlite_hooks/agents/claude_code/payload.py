"""The JSON that Claude Code sends to a hook."""

from __future__ import annotations

import json
import os
import time

from memlite_hooks.base import clock, limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.unicode import clean, decode_leniently

LONGEST_ID = 200
LONGEST_PATH = 4_096


class Event:
    def __init__(self, fields: dict[str, object]) -> None:
        def text(name: str) -> str:
            value = fields.get(name)
            return value if isinstance(value, str) else ""

        self.name = text("hook_event_name")
        self.session_id = clean(text("session_id")[:LONGEST_ID])
        self.turn = clean(text("prompt_id")[:LONGEST_ID])
        self.transcript = _path(text("transcript_path"))
        self.launch_folder = _path(os.environ.get("CLAUDE_PROJECT_DIR", ""))
        self.cwd = _path(text("cwd")) or self.launch_folder or _path(os.getcwd())
        self.prompt = text("prompt")
        self.source = text("source")
        # After an API error this field holds the error's text.
        self.answer = text("last_assistant_message").strip() if self.name == "Stop" else ""
        # On the monotonic clock. So far the process has only computed, and not waited.
        self.process_started = time.monotonic() - time.process_time()
        self.timestamp = clock.now()
        idle = fields.get("seconds_since_last_response")
        self.answered_at = 0.0
        if isinstance(idle, int | float) and 0 <= idle < 10**9:
            self.answered_at = time.time() - idle

    def for_spool(self) -> dict[str, object]:
        pid = os.environ.get("CLAUDE_PID", "")
        return {
            "event": self.name,
            "session_id": self.session_id,
            "timestamp": self.timestamp,
            "cwd": self.cwd,
            "launch_folder": self.launch_folder,
            "transcript": self.transcript,
            "turn": self.turn,
            "client_pid": int(pid) if pid.isdecimal() and len(pid) < 10 else 0,
        }


def parse(data: bytes) -> Event:
    if len(data) > limits.PAYLOAD_BYTES:
        raise InputError(f"the payload is over the limit of {limits.PAYLOAD_BYTES:,} bytes")
    try:
        fields = json.loads(decode_leniently(data), strict=False)
    except (ValueError, RecursionError):
        raise InputError("stdin is empty, is not JSON, or is nested too deeply") from None
    if not isinstance(fields, dict):
        raise InputError("the payload is not a JSON object")
    event = Event(fields)
    if not event.session_id:
        raise InputError("the payload has no session_id, so it is not from Claude Code")
    return event


def _path(text: str) -> str:
    return os.path.abspath(os.path.expanduser(clean(text[:LONGEST_PATH]))) if text else ""
