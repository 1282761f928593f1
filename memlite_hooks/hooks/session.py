"""SessionStart: keep track of what the model's context holds, and give it the brief."""

from __future__ import annotations

from memlite_hooks.agents.claude_code import output
from memlite_hooks.base import log
from memlite_hooks.hooks import notice
from memlite_hooks.store.sidecars import state as session_state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.agents.claude_code.payload import Event
    from memlite_hooks.base.config import Settings
    from memlite_hooks.base.project import Project

LOCK_WAIT_SECONDS = 0.1
# A resumed or forked session still has the brief that it was given.
FRESH_CONTEXT = ("startup", "clear", "compact")


def start(event: Event, project: Project, settings: Settings) -> None:
    """Nothing that fails here may keep the caller from catching up on turns."""
    try:
        _start(event, project, settings)
    except Exception as error:
        log.failure(settings.log_path, "session start", error)


def _start(event: Event, project: Project, settings: Settings) -> None:
    if event.source in FRESH_CONTEXT and not _is_first_to_start(event, settings):
        return
    state = session_state.SessionState(settings, event.session_id)
    if event.source in ("compact", "clear"):
        state.forget_context(event.timestamp)
    elif event.source == "fork":
        from memlite_hooks.agents.claude_code import forks

        parent = forks.find_parent(event.transcript, event.answered_at)
        state.inherits = parent is None
        state.hold(forks.held_in(parent) if parent else ())
    message = "" if state.warned else notice.about_failing_writes(settings, at_start=True)
    state.warned |= bool(message)
    context = ""
    try:
        if event.source in FRESH_CONTEXT and settings.recall:
            context, remark = _brief(event, project, settings, state)
            message = f"{message} {remark}".strip()
    finally:
        if context or message:
            output.reply(event.name, context, message)
        if context or message or event.source not in ("startup", "resume"):
            state.save()


def _is_first_to_start(event: Event, settings: Settings) -> bool:
    try:
        return session_state.claim_start(settings, event.session_id, event.source)
    except OSError:
        return True  # a folder that cannot be written still has its notice to give


def _brief(
    event: Event, project: Project, settings: Settings, state: session_state.SessionState
) -> tuple[str, str]:
    """What the model is told, and what the user is."""
    from memlite_hooks.recall import lines, recording
    from memlite_hooks.recall.brief import Brief
    from memlite_hooks.store import connection

    if not (db := connection.open_reader(settings.db_path, LOCK_WAIT_SECONDS)):
        return "", ""
    brief = Brief(db, project, event.launch_folder or event.cwd, event.session_id, settings)
    context = lines.render(brief.lines)
    state.hold(brief.held)
    state.spend(context)
    try:
        if context:
            recording.append(
                settings,
                recording.entry(project, event.timestamp, brief.lines) | {"verdict": "brief"},
            )
    except OSError as error:
        log.failure(settings.log_path, "cannot record the brief", error)
    return context, notice.about_injection(
        brief.lines, context
    ) if context and settings.notify else ""
