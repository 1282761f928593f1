"""What may leave the machine. The rules are today's, which may be stricter than at the capture."""

import copy
import os
from sqlite3 import Connection

from memlite_hooks.base.project import identify
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.masking import Masker
from memlite_hooks.privacy import masks
from memlite_hooks.store import aliases, memories
from memlite_hooks.store.sidecars import switches


class Screen:
    """Judges the memories of one project."""

    def __init__(self, db: Connection, settings: Settings, project: int) -> None:
        self._db, self._settings = db, settings
        known = [one for one in aliases.every(db) if one.number == project]
        by_key = {key: name for one in known for key, name in (one.shared | one.paths).items()}
        self._folders = [name[5:] for name in by_key.values() if name.startswith("path:")]
        self._scopes = [switches.EVERYWHERE, *(f"project:{key}" for key in by_key)]
        # A model never gets unmasked text, whatever is kept here.
        careful = copy.copy(settings)
        careful.filter_sensitive = True
        self._masker = Masker(careful)

    @property
    def is_closed(self) -> bool:
        """Whether the project is paused or excluded."""
        settings = self._settings
        if any(scope in switches.open_pauses(settings) for scope in self._scopes):
            return True
        # A path that was masked when it was stored can no longer be told from an excluded one.
        if settings.exclude_paths and any(masks.OPENING in folder for folder in self._folders):
            return True
        return any(switches.is_off(settings, identify(at), at) for at in self._folders)

    def allows(self, memory: MemoryRecord) -> bool:
        """Whether neither it nor its exchange has touched an excluded path."""
        if not self._settings.exclude_paths:
            return True
        source = memories.with_id(self._db, memory.source) or memory
        paths = [*source.files, *source.files_read, *memory.triggers.files]
        return not any(
            self._settings.excludes(os.path.join(folder, path))
            for folder in self._folders or [""]
            for path in paths
        )

    def masked(self, memory: MemoryRecord) -> MemoryRecord:
        return self._masker.memory(memory)
