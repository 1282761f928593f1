"""Locks, and files that appear whole or not at all, for code that is not a hook."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memlite_hooks.base import files
from memlite_hooks.base.errors import InputError, StoreError

WAIT_SECONDS = 90


@contextmanager
def locked(path: str, holder: str) -> Iterator[None]:
    """`holder` names what may have the lock now."""
    give_up = time.monotonic() + WAIT_SECONDS
    while (lock := files.try_lock(path)) is None:
        if time.monotonic() > give_up:
            raise StoreError(f"{holder} is still busy. Run this command again later.")
        time.sleep(0.05)
    try:
        yield
    finally:
        os.close(lock)


@contextmanager
def replacing(path: str) -> Iterator[str]:
    """Yields a private file to fill, which takes the path if all goes well."""
    temporary = f"{path}.{os.getpid()}{files.TEMPORARY_SUFFIX}"
    try:
        files.create_new(temporary)
        yield temporary
        os.replace(temporary, path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Give another place.") from None
    finally:
        files.remove(temporary)


def remove_folder(path: str) -> None:
    # Git makes its objects read-only, and Windows will not delete such files.
    for at, _, names in os.walk(path) if os.name == "nt" else ():
        for name in names:
            os.chmod(os.path.join(at, name), 0o600)
    shutil.rmtree(path, ignore_errors=True)
