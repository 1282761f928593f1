"""Leave no byte of replaced or deleted text in any of our files."""

import os
from dataclasses import dataclass, field
from sqlite3 import Connection

from memlite_hooks.base import files, guards
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.capture import leftovers
from memlite_hooks.memory.reports import injections
from memlite_hooks.store import repair, reviews
from memlite_hooks.store.sidecars import spool, waiting


@dataclass
class Report:
    removed_backups: list[str] = field(default_factory=list)
    # Kept, as they may hold the only copy of what could not be salvaged.
    damaged_copies: list[str] = field(default_factory=list)
    # False if another program is reading the store, which keeps old pages alive.
    complete: bool = True


def purge(db: Connection, settings: Settings) -> Report:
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
    return report


def waiting_files(settings: Settings) -> list[str]:
    return [*waiting.every(settings), *spool.items(settings), *spool.set_aside_items(settings)]


def scrub_waiting_text(settings: Settings) -> None:
    for path, item in leftovers.read_items(waiting_files(settings)):
        files.write_json(path, leftovers.scrubbed(item, settings).model_dump())
