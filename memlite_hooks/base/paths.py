"""The name of every file and folder that memlite keeps. docs/storage.md says what each holds."""

import os
from itertools import islice

SHORT_NAMES = ("prompts", "spool", "sessions", "skipped", "workspace", "sync", "lock", "log")
# An id or a time starts the name of each of our small files.
OUR_FILE = r"(?:[a-z2-7]{12}|\d{20})(?:-[a-z0-9-]+)?(?:\.[\w.-]+)?|probe"
LOG_LINE = rb"\d{4}-\d\d-\d\dT[\d:]{8}Z (?![A-Z]+\b|\[)|\Z"
SAMPLED_FILES = 8


class HomePaths:
    """The places that do not depend on which store is in use."""

    def __init__(self) -> None:
        self.folder = folder = os.path.join(os.path.expanduser("~"), ".memlite")
        self.config = os.path.join(folder, "config.toml")
        self.parsed_config = os.path.join(folder, "config.parsed.json")
        self.held = os.path.join(folder, "held")
        self.installs = os.path.join(folder, "installs.json")
        self.told_of_hooks = os.path.join(folder, "told-of-new-hooks")
        self.mcp_token = os.path.join(folder, "mcp-token")


def store_in(folder: str) -> str:
    return os.path.join(folder, "memories.db")


class StorePaths:
    """The places beside a store. They are named after it, so that two can share a folder."""

    def __init__(self, store: str) -> None:
        self.store = store
        self._stem = stem = store.removesuffix(".db")
        folder, name = os.path.split(stem)
        # Beside a store such as data/app.db, app.log and app.sessions may well be the user's.
        self._has_neighbours = name != "memories" and os.path.basename(folder) != ".memlite"
        self.set_aside = f"{stem}.set-aside"
        self.pauses = f"{stem}.paused.json"
        self.injections = f"{stem}.injections.jsonl"
        self.slow_lock = f"{stem}.slow-lock"
        self.sync_lock = f"{stem}.sync-lock"
        # A salvage reads the first and fills the second. Only a crash leaves them behind.
        scratch = f"{store}.memlite-" if self._has_neighbours else f"{store}."
        self.salvage_copy, self.salvage_result = f"{scratch}salvage", f"{scratch}new"

    @property
    def prompts(self) -> str:
        return self._named("prompts")

    @property
    def spool(self) -> str:
        return self._named("spool")

    @property
    def sessions(self) -> str:
        return self._named("sessions")

    @property
    def skipped(self) -> str:
        return self._named("skipped")

    @property
    def workspace(self) -> str:
        return self._named("workspace")

    @property
    def clones(self) -> str:
        return self._named("sync")

    @property
    def worker_lock(self) -> str:
        return self._named("lock")

    @property
    def log(self) -> str:
        return self._named("log")

    def _named(self, kind: str) -> str:
        """Give the short name, unless the user has taken that, or once had."""
        short, unmistakable = f"{self._stem}.{kind}", f"{self.store}.memlite-{kind}"
        if not self._has_neighbours:
            return short
        is_taken = os.path.lexists(short) and not _is_ours(short, kind)
        return unmistakable if is_taken or os.path.exists(unmistakable) else short

    def backup(self, version: int | str) -> str:
        return f"{self.store}.backup-format-{version}"

    def damaged_copy(self, time: str) -> str:
        return f"{self.store}.damaged-{time}"

    def backups(self) -> list[str]:
        """Find the copies of the store that can be deleted without loss."""
        scratch = [*with_companions(self.salvage_copy), *with_companions(self.salvage_result)]
        return [*_starting_with(self.backup("")), *filter(os.path.exists, scratch)]

    def damaged_copies(self) -> list[str]:
        return _starting_with(self.damaged_copy(""))

    def existing(self) -> list[str]:
        """Find all that is ours beside the store, and none of the folder's other files."""
        named = [*map(self._named, SHORT_NAMES), *with_companions(self.store), self.set_aside]
        named += [self.pauses, self.injections, self.slow_lock, self.sync_lock]
        named += [rotated(self.log), rotated(self.injections)]
        return sorted({*filter(os.path.exists, named), *self.backups(), *self.damaged_copies()})


def with_companions(database: str) -> list[str]:
    """Name a database and the files that SQLite keeps beside it."""
    return [database, f"{database}-wal", f"{database}-shm"]


def rotated(log: str) -> str:
    """Name the file that a full log becomes."""
    return f"{log}.1"


def _is_ours(path: str, kind: str) -> bool:
    import re

    try:
        status = os.stat(path)
        is_private = os.name != "posix" or not status.st_mode & 0o077
        if kind == "lock":
            return is_private and not status.st_size
        if kind == "log":
            with open(path, "rb") as file:
                return is_private and bool(re.match(LOG_LINE, file.read(60)))
        with os.scandir(path) as entries:
            names = [entry.name for entry in islice(entries, SAMPLED_FILES)]
    except OSError:
        return False
    names = [name for name in names if not name.startswith(".")]
    if kind == "workspace" and names:
        return any(os.path.exists(os.path.join(path, own)) for own in ("MEMORY.md", "memory"))
    # A word such as "conversation" could pass for an id, but not in a folder that others can read.
    has_ids = is_private or any(not name[:12].isalpha() for name in names)
    return has_ids and all(re.fullmatch(OUR_FILE, name) for name in names)


def _starting_with(prefix: str) -> list[str]:
    import glob

    return glob.glob(f"{glob.escape(prefix)}*")
