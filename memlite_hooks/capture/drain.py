"""The worker's job. An item leaves the spool only after its commit, or to be set aside."""

import os
import sqlite3
from contextlib import closing

from memlite_hooks import files, indexing, log
from memlite_hooks.capture import catchup, leftovers, spool
from memlite_hooks.config import Settings
from memlite_hooks.errors import ModelError, StoreError
from memlite_hooks.records import SpoolItem
from memlite_hooks.store import connection

MOST_TRIES = 3


def drain(settings: Settings) -> bool:
    """Returns False if the store cannot be written now. The next event tries again."""
    try:
        with closing(connection.open_writer(settings.db_path)) as db:
            _empty_spool(db, settings)
            for item in leftovers.missed_events(db, settings):
                spool.add(leftovers.settings_of(item, settings), item.model_dump())
            _empty_spool(db, settings)
        return True
    except StoreError as error:
        log.failure(settings.log_path, "worker", error)
        return False
    finally:
        leftovers.tidy(settings)


def _empty_spool(db: sqlite3.Connection, settings: Settings) -> None:
    while paths := spool.items(settings):
        for path in paths:
            try:
                item = SpoolItem.model_validate(files.read_json(path))
            except ValueError:
                log.write(settings.log_path, "worker: a spool item was torn, and was dropped")
                files.remove(path)
                continue
            _try_item(db, path, item, leftovers.settings_of(item, settings))


def _try_item(db: sqlite3.Connection, path: str, item: SpoolItem, settings: Settings) -> None:
    for tries_left in reversed(range(MOST_TRIES)):
        try:
            _process(db, item, settings)
            break
        except Exception as error:
            if _is_store_trouble(error):
                assert isinstance(error, sqlite3.Error)
                raise connection.explain(error, settings.db_path) from error
            if not tries_left:
                log.failure(settings.log_path, "worker: an item was set aside", error)
                aside = os.path.join(spool.set_aside_folder(settings), os.path.basename(path))
                files.write_json(
                    aside, leftovers.scrubbed(item, settings).model_dump(), durable=True
                )
    files.remove(path)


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


def _is_store_trouble(error: Exception) -> bool:
    """A lock, a full disk or a damaged file is no fault of the item."""
    return isinstance(error, sqlite3.OperationalError) or type(error) is sqlite3.DatabaseError
