"""What `memlite doctor --fix` does. It deletes nothing."""

import os
import time
from collections.abc import Iterator

from memlite_hooks.app import access
from memlite_hooks.app.setup import doctor
from memlite_hooks.background import worker
from memlite_hooks.base import files, guards
from memlite_hooks.base.errors import DamagedStoreError
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory import indexing
from memlite_hooks.memory.lifecycle import naming
from memlite_hooks.store import connection, repair, statistics
from memlite_hooks.store.sidecars import spool


def apply(settings: Settings) -> Iterator[str]:
    """Fix what can be fixed, and yield a line about each thing done."""
    for path in doctor.exposed_paths(settings):
        path.chmod(0o700 if path.is_dir() else 0o600)
        yield f"Made {path} private."
    if os.path.exists(settings.db_path):
        with guards.locked(settings.paths.worker_lock, "The worker"):
            yield from _repair_store(settings)
    for item in spool.set_aside_items(settings):
        files.make_private_folder(settings.paths.spool)
        os.replace(item, os.path.join(settings.paths.spool, os.path.basename(item)))
    if waiting := len(spool.items(settings)):
        worker.run(settings)
        yield f"Tried the waiting events again: {waiting}."


def _repair_store(settings: Settings) -> Iterator[str]:
    if _is_damaged(settings):
        kept = settings.paths.damaged_copy(time.strftime("%Y%m%d-%H%M%S"))
        saved = repair.salvage(settings.db_path, kept)
        yield f"Memories recovered: {saved:,}. The damaged file is kept as {kept}."
        yield "`memlite import` restores any lost turn whose transcript still exists."
    with access.writing(settings) as db:
        with connection.Transaction(db):
            indexing.rebuild(db, indexing.load_model(settings.model))
            count = statistics.memories(db)
        naming.refresh(db, settings)
    yield f"Rebuilt the search index. Memories: {count:,}."


def _is_damaged(settings: Settings) -> bool:
    try:
        with access.Access(settings, None).writing() as db:
            repair.index_agrees(db)  # raises if a table is gone
            return not repair.is_sound(db)
    except DamagedStoreError:
        return True
