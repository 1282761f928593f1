"""The detached process that a hook starts. It drains the spool and exits."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memlite_hooks import files, log
from memlite_hooks.capture import spool
from memlite_hooks.config import Settings
from memlite_hooks.errors import StoreError

WAIT_SECONDS = 90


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


@contextmanager
def kept_out(settings: Settings) -> Iterator[None]:
    """Wait for a running worker to finish, and let no other start. Call `run` afterwards."""
    give_up = time.monotonic() + WAIT_SECONDS
    while (lock := files.try_lock(settings.beside_store("lock"))) is None:
        if time.monotonic() > give_up:
            raise StoreError("The worker is still busy. Run this command again later.")
        time.sleep(0.05)
    try:
        yield
    finally:
        os.close(lock)


def main(db_path: str) -> None:
    settings = Settings(db_path=db_path)
    # Hold neither the project's folder open nor a core that the user is waiting for.
    os.chdir(os.path.dirname(db_path))
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform != "win32":
        os.nice(5)
    try:
        run(settings)
    except Exception as error:
        log.failure(settings.log_path, "worker", error)


if __name__ == "__main__":
    main(sys.argv[1])
