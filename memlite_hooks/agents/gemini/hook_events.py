"""The events that memlite registers a hook for, each with our own name for it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.base.records import EventKind

# PreCompress is left out: it fires before every request, whether or not anything is compressed.
EVENTS: dict[str, EventKind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "AfterTool": "action",
    "AfterAgent": "answer",
    "SessionEnd": "end",
}
