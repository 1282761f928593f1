"""Locks, and files that appear whole or not at all, for code that is not a hook."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from memlite_hooks.base import files
from memlite_hooks.base.errors import InputError, StoreError

WAIT_SECONDS = 90


@contextmanager
def locked(path: str, holder: str) -> Iterator[None]:
    """Wait for a lock, which `files.try_lock` takes too. `holder` names what may have it now."""
    import filelock  # slow to import, and most commands take no lock

    files.make_private_folder(os.path.dirname(path))
    try:
        with filelock.FileLock(path, timeout=WAIT_SECONDS, mode=0o600):
            yield
    except filelock.Timeout:
        raise StoreError(f"{holder} is still busy. Run this command again later.") from None


@contextmanager
def replacing(path: str) -> Iterator[str]:
    """Yield a private file to fill, which takes the path if all goes well."""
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
    if os.name == "nt":
        for at, _, names in os.walk(path):
            for name in names:
                os.chmod(os.path.join(at, name), 0o600)
    shutil.rmtree(path, ignore_errors=True)
