"""The name of every file and folder that memlite keeps. docs/storage.md says what each holds."""

import os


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
        stem = store.removesuffix(".db")
        self.store = store
        self.prompts = f"{stem}.prompts"
        self.spool = f"{stem}.spool"
        self.set_aside = f"{stem}.set-aside"
        self.sessions = f"{stem}.sessions"
        self.skipped = f"{stem}.skipped"
        self.pauses = f"{stem}.paused.json"
        self.injections = f"{stem}.injections.jsonl"
        self.workspace = f"{stem}.workspace"
        self.clones = f"{stem}.sync"
        self.worker_lock = f"{stem}.lock"
        self.slow_lock = f"{stem}.slow-lock"
        self.sync_lock = f"{stem}.sync-lock"
        self.log = f"{stem}.log"
        # A salvage reads the first and fills the second. Only a crash leaves them behind.
        self.salvage_copy = f"{store}.salvage"
        self.salvage_result = f"{store}.new"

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
        named = [*vars(self).values(), *with_companions(self.store)]
        named += [rotated(self.log), rotated(self.injections)]
        return sorted({*filter(os.path.exists, named), *self.backups(), *self.damaged_copies()})


def with_companions(database: str) -> list[str]:
    """Name a database and the files that SQLite keeps beside it."""
    return [database, f"{database}-wal", f"{database}-shm"]


def rotated(log: str) -> str:
    """Name the file that a full log becomes."""
    return f"{log}.1"


def _starting_with(prefix: str) -> list[str]:
    import glob

    return glob.glob(f"{glob.escape(prefix)}*")
