"""`memlite hook`. Whatever happens it exits 0: exit 2 would reject a prompt, or end a turn."""

import sys
import time
from collections.abc import Callable

from memlite_hooks.agents import events, registry
from memlite_hooks.base import config, limits, log
from memlite_hooks.base.project import identify
from memlite_hooks.base.settings import Settings
from memlite_hooks.hooks import output
from memlite_hooks.store.sidecars import switches

# Recall gives what it has at the first limit, and the second interrupts whatever is still running.
# Both leave room for the interpreter's start within 500 ms, and the third within 1,000 ms.
RECALL_SECONDS, PROMPT_SECONDS, CAPTURE_SECONDS = 0.25, 0.42, 0.8


class OutOfTime(BaseException):
    """The hook's time is up. It is no Exception, so that no handler on the way swallows it."""


def run(agent_name: str = "") -> None:
    """Handle the event on stdin."""
    started = time.monotonic()
    _interrupt_after(CAPTURE_SECONDS)
    guarded(lambda settings: _handle(settings, agent_name, started))


def guarded(handle: Callable[[Settings], None]) -> None:
    """Load the settings and call `handle`. Whatever goes wrong is logged, and never raised."""
    settings = Settings()
    try:
        settings = config.load_leniently()
        for problem in settings.problems:
            log.write(settings.paths.log, problem)
        handle(settings)
        _interrupt_after(0)
    except BaseException as error:
        _interrupt_after(0)
        log.failure(settings.paths.log, "hook", error)


def _handle(settings: Settings, agent_name: str, started: float) -> None:
    fields = events.parse(sys.stdin.buffer.read(limits.PAYLOAD_BYTES + 1))
    agent = registry.named(agent_name) if agent_name else registry.caller(fields)
    if agent and (event := agent.event(fields)):
        _route(event, settings, started)


def _route(event: events.Event, settings: Settings, started: float) -> None:
    project = identify(event.cwd, event.launch_folder)
    if event.kind in ("action", "subagent"):
        # These only give lessons. They come many times a turn, and capture nothing.
        if settings.recall and not switches.is_off(settings, project, event.cwd):
            from memlite_hooks.hooks import action

            _interrupt_after(max(0.01, started + PROMPT_SECONDS - time.monotonic()))
            action.handle(event, project, settings)
        return
    if settings.privacy_unknown or event.kind != "prompt":
        _hold_or_release(event, settings)
    is_off = switches.is_off(settings, project, event.cwd)
    if is_off or not settings.capture:
        switches.mark_skipped(settings, event.for_spool())
    if is_off:
        if (settings.privacy_unknown or settings.is_off_by_mistake) and event.kind == "start":
            # The line at fault may be the very one that was to switch memlite on.
            message = f"memlite is off. {' '.join(settings.problems)}"
            output.write(event.agent.reply(event, "", message))
        return
    # Without the user's own privacy rules nothing may be stored. The transcript keeps the turn.
    settings.capture &= not settings.privacy_unknown
    if event.kind == "prompt":
        from memlite_hooks.hooks import prompt

        _interrupt_after(max(0.01, started + PROMPT_SECONDS - time.monotonic()))
        prompt.handle(event, project, settings, started + RECALL_SECONDS)
        return
    if event.kind == "start":
        from memlite_hooks.hooks import session

        session.start(event, project, settings)
    elif event.kind == "compaction":
        from memlite_hooks.store.sidecars import state

        state.expect_another_start(settings, event.session_id)
    from memlite_hooks.hooks import handover

    handover.handle(event, settings)


def _hold_or_release(event: events.Event, settings: Settings) -> None:
    from memlite_hooks.store.sidecars import held

    try:
        if settings.privacy_unknown:
            held.keep(event.for_spool())
        else:
            held.release()
    except Exception as error:  # this event still has to be handled
        log.failure(settings.paths.log, "held events", error)


def _interrupt_after(seconds: float) -> None:
    """Set a timer for OutOfTime; zero cancels. Windows has none, and relies on recall's checks."""
    if sys.platform != "win32":
        # `signal` would add a millisecond of enum building.
        import _signal  # type: ignore[import-not-found]

        _signal.signal(_signal.SIGALRM, _out_of_time)
        _signal.setitimer(_signal.ITIMER_REAL, seconds)


def _out_of_time(*_: object) -> None:
    raise OutOfTime
