"""The worker's job. An item leaves the spool only after its commit, or to be set aside."""

import os
import sqlite3
from contextlib import closing

from memlite_hooks.base import clock, files, log
from memlite_hooks.base.config import Settings
from memlite_hooks.base.errors import ModelError, StoreError
from memlite_hooks.base.project import identify
from memlite_hooks.base.records import SpoolItem
from memlite_hooks.memory import indexing
from memlite_hooks.memory.capture import catchup, leftovers
from memlite_hooks.memory.curation import projects
from memlite_hooks.memory.lifecycle import consolidation
from memlite_hooks.memory.notes import syncing
from memlite_hooks.memory.notes.workspace import Workspace
from memlite_hooks.store import connection, memories, usage, writable
from memlite_hooks.store.sidecars import spool, switches
from memlite_hooks.store.sidecars.state import SessionState

MOST_TRIES = 3


def drain(settings: Settings) -> bool:
    """Returns False if the store cannot be written now. The next event tries again."""
    try:
        with closing(writable.open_writer(settings.db_path)) as db:
            ended = _empty_spool(db, settings)
            for item in leftovers.missed_events(db, settings):
                spool.add(leftovers.settings_of(item, settings), item.model_dump())
            if ended := _empty_spool(db, settings) or ended:
                _consolidate_if_due(db, ended)
                if ended.auto_sync:
                    files.create_new(settings.beside_store("sync-due"))
        return True
    except StoreError as error:
        log.failure(settings.log_path, "worker", error)
        return False
    finally:
        leftovers.tidy(settings)


def _empty_spool(db: sqlite3.Connection, settings: Settings) -> Settings | None:
    """Returns the settings of a session that has ended, if one has."""
    ended = None
    while paths := spool.items(settings):
        for path in paths:
            try:
                item = SpoolItem.model_validate(files.read_json(path))
            except ValueError:
                log.write(settings.log_path, "worker: a spool item was torn, and was dropped")
                files.remove(path)
            except OSError as error:
                log.failure(settings.log_path, "worker: an unreadable item was set aside", error)
                files.make_private_folder(folder := spool.set_aside_folder(settings))
                os.replace(path, os.path.join(folder, os.path.basename(path)))
            else:
                _try_item(db, path, item, own := leftovers.settings_of(item, settings))
                ended = own if item.event == "SessionEnd" else ended
    return ended


def _try_item(db: sqlite3.Connection, path: str, item: SpoolItem, settings: Settings) -> None:
    for tries_left in reversed(range(MOST_TRIES)):
        try:
            _process(db, item, settings)
            _count_injections(db, item, settings)
            _follow_notes(db, item, settings)
            break
        except Exception as error:
            if isinstance(error, sqlite3.Error) and connection.is_unavailable(error):
                raise connection.explain(error, settings.db_path) from error
            if not tries_left:
                _set_aside(os.path.basename(path), item, error, settings)
    files.remove(path)


def _set_aside(name: str, item: SpoolItem, error: BaseException, settings: Settings) -> None:
    if isinstance(error, catchup.TurnFailed):
        # Each of the session's later events meets the same turn, and one file is enough.
        name = f"{error.memory_id}.json" if os.path.isfile(item.transcript) else name
        error = error.__cause__ or error
    log.failure(settings.log_path, "worker: an item was set aside", error)
    path = os.path.join(spool.set_aside_folder(settings), name)
    if not os.path.exists(path):
        files.write_json(path, leftovers.scrubbed(item, settings).model_dump(), durable=True)


def _process(db: sqlite3.Connection, item: SpoolItem, settings: Settings) -> None:
    try:
        catchup.process(db, item, settings)
        indexing.refresh(db, settings.model)
    except ModelError as error:
        # A mistyped MEMLITE_MODEL must not cost the turn.
        if not settings.model:
            raise
        log.failure(settings.log_path, "worker: using the bundled model", error)
        settings.model = ""
        catchup.process(db, item, settings)


def _count_injections(db: sqlite3.Connection, item: SpoolItem, settings: Settings) -> None:
    if injected := SessionState(settings, item.session_id).injected:
        with connection.Transaction(db):
            usage.record_injected(db, item.session_id, injected, item.timestamp)


def _follow_notes(db: sqlite3.Connection, item: SpoolItem, settings: Settings) -> None:
    """A note that cannot be read must not set the turn aside. `memlite notes sync` names it."""
    project = identify(item.cwd, item.launch_folder)
    try:
        if os.path.isdir(project.root) and not switches.is_off(settings, project, item.cwd):
            syncing.sync(db, settings, Workspace.of(project, settings))
    except Exception as error:
        log.failure(settings.log_path, "worker: notes", error)


def _consolidate_if_due(db: sqlite3.Connection, settings: Settings) -> None:
    now = clock.now()
    try:
        projects.reunite(db, settings)
        if memories.any_stored(db) and consolidation.is_due(db, now):
            consolidation.run(db, settings, now)
    except Exception as error:
        log.failure(settings.log_path, "worker: consolidation", error)
