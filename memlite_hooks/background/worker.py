"""The detached process that a hook starts. It drains the spool and exits."""

import os
import sys
from contextlib import closing

from memlite_hooks.base import clock, config, files, log
from memlite_hooks.base.config import Settings
from memlite_hooks.base.errors import SyncError
from memlite_hooks.store import writable
from memlite_hooks.store.sidecars import spool


def run(settings: Settings) -> None:
    # An item that arrives as we unlock has had its own worker turned away, so look once more.
    while spool.items(settings):
        lock = files.try_lock(settings.beside_store("lock"))
        if lock is None:
            return
        try:
            from memlite_hooks.background import drain

            if not drain.drain(settings):
                return
        finally:
            os.close(lock)


def sync_if_due(settings: Settings) -> None:
    """With the worker's lock free, so that a slow network never holds up a turn."""
    if not os.path.exists(due := settings.beside_store("sync-due")):
        return
    files.remove(due)
    from memlite_hooks.store import targets
    from memlite_hooks.transfer.sync import running

    current = config.load()
    current.db_path = settings.db_path
    with closing(writable.open_writer(settings.db_path)) as db:
        for target in targets.every(db):
            try:
                running.run(db, current, target, clock.now(), may_ask=False)
            except SyncError:
                log.write(settings.log_path, "worker: a sync failed. `memlite sync` says why")


def main(db_path: str) -> None:
    settings = Settings(db_path=db_path)
    # Hold neither the project's folder open nor a core that the user is waiting for.
    os.chdir(os.path.dirname(db_path))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform != "win32":
        os.nice(5)
    try:
        run(settings)
        sync_if_due(settings)
    except Exception as error:
        log.failure(settings.log_path, "worker", error)


if __name__ == "__main__":
    main(sys.argv[1])
