"""Run the queued jobs. A job's file goes only once its work is committed, or is given up."""

from __future__ import annotations

import os
import sqlite3
from contextlib import closing

from memlite_hooks.background import jobs
from memlite_hooks.base import config, files, log
from memlite_hooks.base.errors import StoreError
from memlite_hooks.base.records import SpoolItem
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.capture import catchup, leftovers, purging
from memlite_hooks.store import connection, writable
from memlite_hooks.store.sidecars import spool

MOST_TRIES, MOST_TRIED_AGAIN = 3, 200


def drain(settings: Settings, lane: dict[str, jobs.Job]) -> bool:
    """Run a lane's jobs. Returns False if they have to wait: the next event tries again."""
    try:
        # A transcript may hold turns that the unreadable rules would keep out.
        if config.load_leniently().privacy_unknown:
            return False
        with closing(writable.open_writer(settings.db_path)) as db:
            if spool.CAPTURE in lane:
                _run_queued(db, settings, {spool.CAPTURE: lane[spool.CAPTURE]})
                for item in leftovers.missed_events(db, settings):
                    spool.add(leftovers.settings_of(item, settings), item.model_dump())
            _run_queued(db, settings, lane)
            if spool.CAPTURE in lane:
                purging.finish(db, settings)
        return True
    except StoreError as error:
        log.failure(settings.paths.log, "worker", error)
        return False
    finally:
        if spool.CAPTURE in lane:
            leftovers.tidy(settings)


def _run_queued(db: sqlite3.Connection, settings: Settings, lane: dict[str, jobs.Job]) -> None:
    while name := next((name for name in lane if spool.items(settings, name)), None):
        for path in spool.items(settings, name):
            queued_at = files.modified_at(path)
            if not (item := _read(path, settings)):
                continue
            own = leftovers.settings_of(item, settings)
            error = _try(db, name, lane[name], item, own)
            if name == spool.CAPTURE:
                if error:
                    _set_aside(path, item, error, own)
                elif item.kind == "start":
                    _try_set_aside_again(db, settings)
                jobs.queue_followers(item, own)
            # If it was queued again while it ran, it runs again.
            if files.modified_at(path) == queued_at:
                files.remove(path)


def _try(
    db: sqlite3.Connection, name: str, job: jobs.Job, item: SpoolItem, settings: Settings
) -> Exception | None:
    """Run a job, with retries. Returns the last error if every try failed.

    A store that cannot be written stops all jobs, and counts against none.
    """
    failure = None
    for _ in range(MOST_TRIES):
        try:
            job(db, item, settings)
            return None
        except Exception as error:
            if isinstance(error, sqlite3.Error) and connection.is_unavailable(error):
                raise connection.explain(error, settings.db_path) from error
            if failure is None:
                log.failure(settings.paths.log, f"worker: {name}", error)
            failure = error
    return failure


def _try_set_aside_again(db: sqlite3.Connection, settings: Settings) -> None:
    """Give each one more try, as what broke it, such as a missing package, may be mended by now."""
    for path, item in leftovers.read_items(spool.set_aside_items(settings)[-MOST_TRIED_AGAIN:]):
        try:
            jobs.capture(db, item, leftovers.settings_of(item, settings))
        except Exception:
            continue  # its cause was logged when it was set aside
        files.remove(path)


def _read(path: str, settings: Settings) -> SpoolItem | None:
    """Read an item. One that cannot be read leaves the queue, and is kept if it holds anything."""
    try:
        if fields := files.read_json(path):
            return SpoolItem.model_validate(fields)
        log.write(settings.paths.log, "worker: a spool item was torn, and was dropped")
        files.remove(path)
    except (ValueError, OSError) as error:
        log.failure(settings.paths.log, "worker: an unreadable item was set aside", error)
        files.make_private_folder(settings.paths.set_aside)
        os.replace(path, os.path.join(settings.paths.set_aside, os.path.basename(path)))
    return None


def _set_aside(path: str, item: SpoolItem, error: BaseException, settings: Settings) -> None:
    """Keep a capture that failed, as it may be a turn's only copy. Other jobs come due again."""
    name = os.path.basename(path)
    if isinstance(error, catchup.TurnFailed):
        # Each of the session's later events meets the same turn, and one file is enough.
        if leftovers.stamp_of(item.agent, item.transcript) is not None:
            name = f"{error.memory_id}.json"
        error = error.__cause__ or error
    log.failure(settings.paths.log, "worker: an item was set aside", error)
    kept = os.path.join(settings.paths.set_aside, name)
    if not os.path.exists(kept):
        files.write_json(kept, leftovers.scrubbed(item, settings).model_dump(), durable=True)
