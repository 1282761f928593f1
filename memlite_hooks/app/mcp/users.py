"""A separate store and workspace for each user, of which only so many are kept open."""

import copy
import hashlib
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from memlite_hooks.app.access import Access
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.paths import store_in
from memlite_hooks.base.settings import Settings
from memlite_hooks.store import connection

DEFAULT = "default"
LONGEST_ID = 256
POOL_SIZE = 32


def folder_name(user_id: object) -> str:
    """Hash a user's id, so that it cannot leave the folder or clash where case is ignored."""
    # A number has lost its "+" and its zeros, but is still the same user each time.
    text = str(user_id) if type(user_id) is int else user_id
    if not isinstance(text, str) or not 0 < len(text) <= LONGEST_ID:
        raise InputError(f"userId must be a string of 1 to {LONGEST_ID} characters, or left out.")
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


class User:
    def __init__(self, folder: str, settings: Settings) -> None:
        own = copy.copy(settings)
        own.db_path = store_in(folder)
        own.note_folders = []  # the operator's own folders of notes are no user's
        self.access = Access(own, None, os.path.join(folder, "workspace"))
        self.turn = threading.Lock()
        self.callers = 0
        self._anchor: sqlite3.Connection | None = None

    def keep_open(self) -> None:
        """Hold one connection open, so that the others need not rebuild and fold the WAL."""
        if self._anchor is None and os.path.exists(self.access.settings.db_path):
            self._anchor = connection.open_anchor(self.access.settings.db_path)

    def close(self) -> None:
        if self._anchor:
            self._anchor.close()


class Pool:
    def __init__(self, folder: str, settings: Settings, size: int = POOL_SIZE) -> None:
        self._folder = folder
        self._settings = settings
        self._size = size
        self._users: dict[str, User] = {}  # the least recently used first
        self._lock = threading.Lock()

    @contextmanager
    def enter(self, user_id: object) -> Iterator[Access]:
        """Yield a user's store. One user's calls take turns, and do not hold up another's."""
        name = folder_name(DEFAULT if user_id is None else user_id)
        folder = os.path.join(self._folder, name)
        with self._lock:
            user = self._users.pop(name, None) or User(folder, self._settings)
            self._users[name] = user
            user.callers += 1
        try:
            with user.turn:
                user.keep_open()
                yield user.access
        finally:
            with self._lock:
                user.callers -= 1
                idle = [name for name, other in self._users.items() if not other.callers]
                excess = max(0, len(self._users) - self._size)
                evicted = [self._users.pop(name) for name in idle[:excess]]
            for other in evicted:
                other.close()
