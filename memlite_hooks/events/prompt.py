"""UserPromptSubmit: keep the prompt for its Stop, then inject what helps."""

from __future__ import annotations

import os

from memlite_hooks import files, log
from memlite_hooks.capture import prompts, waiting
from memlite_hooks.events import notice, output
from memlite_hooks.events.state import SessionState
from memlite_hooks.recall import injection
from memlite_hooks.store import connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.config import Settings
    from memlite_hooks.events.payload import Event
    from memlite_hooks.project import Project

LOCK_WAIT_SECONDS = 0.1


def handle(event: Event, project: Project, settings: Settings, deadline: float) -> None:
    words = prompts.own_words(event.prompt)
    if not words:
        return
    path = waiting.path_for(settings, event.session_id, event.turn, words)
    try:
        if not files.create_new(path):
            return  # the hook is registered twice, and the other one has this prompt
        if settings.capture:
            _keep(words, path, event, settings)
    except Exception as error:
        log.failure(settings.log_path, "cannot keep the prompt", error)
    _inject(words, event, project, settings, deadline)


def _inject(
    words: str, event: Event, project: Project, settings: Settings, deadline: float
) -> None:
    state = SessionState(settings, event.session_id)
    if state.inherits and os.path.isfile(event.transcript):
        state.inherit(event.transcript)
    message = "" if state.warned else notice.about_failing_writes(settings)
    notes = []
    try:
        if settings.recall and (db := connection.open_reader(settings.db_path, LOCK_WAIT_SECONDS)):
            session = injection.Session(event.session_id, state.context_since, state.held)
            notes = injection.choose(db, words, project, settings, session, deadline)
    finally:
        if notes or message:
            output.reply(event.name, injection.render(notes), message)
            state.held += [note.id for note in notes]
            state.warned |= bool(message)
            state.save()


def _keep(words: str, path: str, event: Event, settings: Settings) -> None:
    from memlite_hooks.privacy import fast

    item = {**event.for_spool(), "settings": settings.for_capture()}
    try:
        text = fast.mask(words, settings)
        item["prompts"] = [{"text": text, "size": len(words), "timestamp": event.timestamp}]
    finally:
        # If masking ran out of time, the worker takes the prompt from the transcript.
        files.write_json(path, item)
