"""A separate store and workspace for each user, of which only so many are kept open."""

import copy
import hashlib
import os
import sqlite3
import threading
from collections import OrderedDict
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
    """A hash cannot climb out of the folder, or meet another where the system ignores case."""
    # A number has lost its "+" and its zeros, but is still the same user each time.
    text = str(user_id) if type(user_id) is int else user_id
    if not isinstance(text, str) or not 0 < len(text) <= LONGEST_ID:
        raise InputError(f"userId must be a string of 1 to {LONGEST_ID} characters, or left out.")
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


class User:
    def __init__(self, folder: str, settings: Settings) -> None:
        own = copy.copy(settings)
        # The operator's own folders of notes are no user's.
        own.db_path, own.note_folders = store_in(folder), []
        self.access = Access(own, None, os.path.join(folder, "workspace"))
        self.turn = threading.Lock()
        self.callers = 0
        self._anchor: sqlite3.Connection | None = None

    def keep_open(self) -> None:
        """While one connection is open, the others need not rebuild and fold the WAL each call."""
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
        self._users: OrderedDict[str, User] = OrderedDict()
        self._lock = threading.Lock()

    @contextmanager
    def enter(self, user_id: object) -> Iterator[Access]:
        """One user's calls take turns. Those of different users do not wait for each other."""
        name = folder_name(DEFAULT if user_id is None else user_id)
        with self._lock:
            user = self._users.pop(name, None) or User(
                os.path.join(self._folder, name), self._settings
            )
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
                evicted = [
                    self._users.pop(n) for n in idle[: max(0, len(self._users) - self._size)]
                ]
            for other in evicted:
                other.close()
