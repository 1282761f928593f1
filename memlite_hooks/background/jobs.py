"""The worker's jobs. Each imports what it needs when it runs, so an idle worker starts quickly."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from memlite_hooks.base import clock, config, log
from memlite_hooks.base.errors import ModelError, SyncError
from memlite_hooks.base.project import identify
from memlite_hooks.store import connection, targets, usage
from memlite_hooks.store.sidecars import spool, switches
from memlite_hooks.store.sidecars.state import SessionState

if TYPE_CHECKING:
    from collections.abc import Callable
    from sqlite3 import Connection

    from memlite_hooks.base.records import SpoolItem
    from memlite_hooks.base.settings import Settings

    Job = Callable[[Connection, SpoolItem, Settings], None]


def capture(db: Connection, item: SpoolItem, settings: Settings) -> None:
    """Store the turns behind an event, and count what its session was given."""
    from memlite_hooks.memory import indexing
    from memlite_hooks.memory.capture import catchup

    try:
        catchup.process(db, item, settings)
        indexing.refresh(db, settings.model)
    except ModelError as error:
        # A mistyped MEMLITE_MODEL must not cost the turn.
        if not settings.model:
            raise
        log.failure(settings.paths.log, "worker: using the bundled model", error)
        settings.model = ""
        catchup.process(db, item, settings)
    if item.note_taker:
        from memlite_hooks.memory.note_taker import schedule

        schedule.enrol(db, item, settings)
    state = SessionState.load(settings, item.session_id)
    if state.injected:
        with connection.Transaction(db):
            usage.record_injected(db, item.session_id, state.injected, item.timestamp)
    if state.taught and item.kind == "end":
        from memlite_hooks.memory.lifecycle import uptake

        uptake.review(db, item.session_id, state.taught, item.timestamp)


def queue_followers(item: SpoolItem, settings: Settings) -> None:
    """Queue the jobs that an event makes due."""
    fields = item.without_text().model_dump()
    spool.add_job(settings, spool.REVIEW, fields, key=f"{item.cwd} {item.kind == 'start'}")
    spool.add_job(settings, "notes", fields, key=item.cwd)
    if item.note_taker:
        spool.add_job(settings, "learn", fields, key=f"{item.cwd} {item.note_taker}")
    if item.kind == "end":
        spool.add_job(settings, "consolidate", fields)
        if settings.auto_sync:
            spool.add_job(settings, "sync", fields)


def review(db: Connection, item: SpoolItem, settings: Settings) -> None:
    from memlite_hooks.memory.review import running
    from memlite_hooks.store import memories

    project = identify(item.cwd, item.launch_folder)
    if memories.any_stored(db) and not switches.is_off(settings, project, item.cwd):
        running.after_event(db, settings, project, is_start=item.kind == "start")


def follow_notes(db: Connection, item: SpoolItem, settings: Settings) -> None:
    from memlite_hooks.memory.notes import syncing
    from memlite_hooks.memory.notes.workspace import Workspace

    project = identify(item.cwd, item.launch_folder)
    if os.path.isdir(project.root) and not switches.is_off(settings, project, item.cwd):
        syncing.sync(db, settings, Workspace.of(project, settings))


def consolidate(db: Connection, item: SpoolItem, settings: Settings) -> None:
    from memlite_hooks.memory.curation import projects
    from memlite_hooks.memory.lifecycle import consolidation
    from memlite_hooks.memory.review import running
    from memlite_hooks.store import memories

    projects.reunite(db, settings)
    if memories.any_stored(db) and consolidation.is_due(db, clock.now()):
        consolidation.run(db, settings, clock.now())
        running.everything(db, settings, identify(item.cwd, item.launch_folder))


def learn(db: Connection, item: SpoolItem, settings: Settings) -> None:
    from memlite_hooks.memory.note_taker import schedule

    schedule.run(db, item, settings)


def sync(db: Connection, _: SpoolItem, settings: Settings) -> None:
    from memlite_hooks.transfer.sync import running

    current = config.load()
    current.db_path = settings.db_path
    for target in targets.every(db):
        try:
            running.run(db, current, target, clock.now(), may_ask=False)
        except SyncError:  # being offline is ordinary, and the next session's sync makes up for it
            log.write(settings.paths.log, "worker: a sync failed. `memlite sync` says why")


# The most urgent first. These run under the worker's lock.
QUICK: dict[str, Job] = {
    spool.CAPTURE: capture,
    spool.REVIEW: review,
    "notes": follow_notes,
    "consolidate": consolidate,
}
# These may wait on a network, so they have a lock of their own and never hold up a turn.
SLOW: dict[str, Job] = {"learn": learn, "sync": sync}
