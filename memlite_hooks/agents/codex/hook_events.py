"""The events that memlite registers a hook for, each with our own name for it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.base.records import EventKind

EVENTS: dict[str, EventKind] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "action",
    "SubagentStart": "subagent",
    "Stop": "answer",
    "Interrupt": "failure",
    "PreCompact": "compaction",
    "SessionEnd": "end",
}
