"""`memlite hook`. Whatever happens it exits 0: exit 2 would reject the user's prompt."""

from __future__ import annotations

import sys
import time

from memlite_hooks.agents.claude_code import payload
from memlite_hooks.base import config, limits, log
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import identify
from memlite_hooks.store.sidecars import switches

EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "StopFailure", "PreCompact", "SessionEnd")
# Recall gives what it has at the first limit, and the second interrupts whatever is still running.
# Both leave room for the interpreter's start within 500 ms, and the third within 1,000 ms.
RECALL_SECONDS, PROMPT_SECONDS, CAPTURE_SECONDS = 0.25, 0.42, 0.8


class OutOfTime(BaseException):
    """Not an Exception, so that no handler on the way up swallows it."""


def run(arguments: list[str]) -> None:
    started = time.monotonic()
    settings = config.Settings()
    try:
        settings = config.load_leniently()
        for problem in settings.problems:
            log.write(settings.log_path, problem)
        if arguments:
            from memlite_hooks.app import flags

            flags.run(arguments, settings)
        else:
            _interrupt_after(CAPTURE_SECONDS)
            event = payload.parse(sys.stdin.buffer.read(limits.PAYLOAD_BYTES + 1))
            _handle(event, settings, started)
        _interrupt_after(0)
    except BaseException as error:
        _interrupt_after(0)
        log.failure(settings.log_path, "hook", error)


def _handle(event: payload.Event, settings: config.Settings, started: float) -> None:
    if event.name not in EVENTS:
        raise InputError(f"the event is none of {', '.join(EVENTS)}")
    project = identify(event.cwd, event.launch_folder)
    off = switches.is_off(settings, project, event.cwd)
    names_turn = event.name == "UserPromptSubmit" or (event.name == "Stop" and event.turn)
    if (off or not settings.capture) and names_turn:
        switches.mark_skipped(settings, event.session_id, event.turn, event.timestamp)
    if off:
        return
    # Without the user's own privacy rules nothing may be stored. The transcript keeps the turn.
    settings.capture &= not settings.privacy_unknown
    if event.name == "UserPromptSubmit":
        from memlite_hooks.hooks import prompt

        _interrupt_after(max(0.01, started + PROMPT_SECONDS - time.monotonic()))
        prompt.handle(event, project, settings, started + RECALL_SECONDS)
        return
    if event.name == "SessionStart":
        from memlite_hooks.hooks import session

        session.start(event, project, settings)
    elif event.name == "PreCompact":
        from memlite_hooks.store.sidecars import state

        state.expect_another_start(settings, event.session_id)
    from memlite_hooks.hooks import handover

    handover.handle(event, settings)


def _interrupt_after(seconds: float) -> None:
    """Zero cancels. Windows has no such timer, and relies on recall's own checks."""
    if sys.platform != "win32":
        # `signal` would add a millisecond of enum building.
        import _signal  # type: ignore[import-not-found]

        _signal.signal(_signal.SIGALRM, _out_of_time)
        _signal.setitimer(_signal.ITIMER_REAL, seconds)


def _out_of_time(*_: object) -> None:
    raise OutOfTime
