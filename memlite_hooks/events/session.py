"""SessionStart: keep track of what the model's context holds."""

from __future__ import annotations

from memlite_hooks.events import notice, output
from memlite_hooks.events.state import SessionState

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.config import Settings
    from memlite_hooks.events.payload import Event


def start(event: Event, settings: Settings) -> None:
    state = SessionState(settings, event.session_id)
    if event.source in ("compact", "clear"):
        state.forget_context(event.timestamp)
    elif event.source == "fork":
        from memlite_hooks.events import forks

        state.inherits = True
        if parent := forks.find_parent(event.transcript, event.answered_at):
            state.inherit(parent)
    elif not state.warned and (message := notice.about_failing_writes(settings, at_start=True)):
        output.reply(event.name, "", message)
        state.warned = True
    else:
        return
    state.save()
