"""The detached process that a hook starts. It drains the spool and exits."""

import gc
import os
import sys

from memlite_hooks.background import jobs
from memlite_hooks.base import files, log
from memlite_hooks.base.settings import Settings
from memlite_hooks.store.sidecars import held, spool


def run(settings: Settings, *, slow: bool = False) -> None:
    """Run the quick jobs, or the slow ones, unless another process is doing so."""
    held.release(draining=settings.db_path)
    lane = jobs.SLOW if slow else jobs.QUICK
    lock_path = settings.paths.slow_lock if slow else settings.paths.worker_lock
    # An item that arrives as we unlock has had its own worker turned away, so look once more.
    while any(spool.items(settings, name) for name in lane):
        if (lock := files.try_lock(lock_path)) is None:
            return
        try:
            from memlite_hooks.background import drain

            if not drain.drain(settings, lane):
                return
        finally:
            os.close(lock)


def wake(settings: Settings) -> None:
    """Start a worker for the slow jobs that were turned away while a command had their lock."""
    if any(spool.items(settings, name) for name in jobs.SLOW):
        spool.start_worker(settings)


def main(db_path: str) -> None:
    settings = Settings(db_path=db_path)
    # Hold neither the project's folder open nor a core that the user is waiting for.
    os.chdir(os.path.dirname(db_path))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most of a short run is imports: spare it the search for plugins and for garbage.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    gc.set_threshold(100_000)
    if sys.platform != "win32":
        os.nice(5)
    try:
        run(settings)
        run(settings, slow=True)
    except Exception as error:
        log.failure(settings.paths.log, "worker", error)


if __name__ == "__main__":
    main(sys.argv[1])
    gc.freeze()  # the process ends, so its objects need no last collection
