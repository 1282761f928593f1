"""Leave no byte of replaced or deleted text in any of our files."""

import os
import secrets
from dataclasses import dataclass, field
from sqlite3 import Connection

from memlite_hooks.base import files, guards
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.capture import leftovers
from memlite_hooks.memory.reports import injections
from memlite_hooks.store import connection, repair, reviews
from memlite_hooks.store.sidecars import spool, waiting

# A key of `meta`, and its value once only a reader that keeps the WAL alive is in the way.
OWED, ONLY_THE_LOG = "purge", "log"


@dataclass
class Report:
    removed_backups: list[str] = field(default_factory=list)
    # Kept, as they may hold the only copy of what could not be salvaged.
    damaged_copies: list[str] = field(default_factory=list)
    # False if another program is reading the store, which keeps old pages alive.
    complete: bool = True


def expect(db: Connection) -> None:
    """Note that a purge is owed, in the transaction that removes text, so no kill can cancel it."""
    connection.set_meta(db, **{OWED: secrets.token_hex(8)})


def finish(db: Connection, settings: Settings) -> None:
    """Do what an interrupted purge has left."""
    owed = connection.get_meta(db).get(OWED)
    if owed == ONLY_THE_LOG and repair.truncate_log(db):
        connection.swap_meta(db, OWED, ONLY_THE_LOG, None)
    elif owed not in (None, ONLY_THE_LOG):
        purge(db, settings)


def purge(db: Connection, settings: Settings) -> Report:
    owed = connection.get_meta(db).get(OWED)
    report = Report(settings.paths.backups(), settings.paths.damaged_copies())
    injections.purge(db, settings)
    reviews.drop_traces(db)
    report.complete = repair.purge_deleted(db)
    if os.path.exists(clones := settings.paths.clones):
        # They are only caches, and hold the text too.
        with guards.locked(settings.paths.sync_lock, "A sync"):
            guards.remove_folder(clones)
    for path in report.removed_backups:
        files.remove(path)
    # Nobody can tell whether the text is in an item that cannot be read.
    set_aside = spool.set_aside_items(settings)
    readable = {path for path, _ in leftovers.read_items(set_aside)}
    for path in set(filter(os.path.isfile, set_aside)) - readable:
        files.remove(path)
    # If another process has removed text meanwhile, its own note stands.
    if owed:
        connection.swap_meta(db, OWED, owed, None if report.complete else ONLY_THE_LOG)
    return report


def waiting_files(settings: Settings) -> list[str]:
    return [*waiting.every(settings), *spool.items(settings), *spool.set_aside_items(settings)]


def scrub_waiting_text(settings: Settings) -> None:
    for path, item in leftovers.read_items(waiting_files(settings)):
        files.write_json(path, leftovers.scrubbed(item, settings).model_dump())
