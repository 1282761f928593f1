"""What may leave the machine. The rules are today's, which may be stricter than at the capture."""

import os
from sqlite3 import Connection

from memlite_hooks.base.project import identify
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.masking import Masker
from memlite_hooks.privacy import masks
from memlite_hooks.store import aliases, memories, projects
from memlite_hooks.store.sidecars import switches


class Screen:
    """Judges the memories of one project."""

    def __init__(self, db: Connection, settings: Settings, project: int) -> None:
        self._db, self._settings, self._project = db, settings, project
        known = [one for one in aliases.every(db) if one.number == project]
        by_key = {key: name for one in known for key, name in (one.shared | one.paths).items()}
        self._folders = [name[5:] for name in by_key.values() if name.startswith("path:")]
        self._scopes = [switches.EVERYWHERE, *(f"project:{key}" for key in by_key)]
        self._masker = Masker.for_others(settings)

    @property
    def is_closed(self) -> bool:
        """Whether the project is paused or excluded."""
        settings = self._settings
        if switches.open_pauses(settings).keys() & self._scopes:
            return True
        # A path that was masked when it was stored can no longer be told from an excluded one.
        if settings.exclude_paths and any(masks.OPENING in folder for folder in self._folders):
            return True
        return any(switches.is_off(settings, identify(at), at) for at in self._folders)

    def allows(self, memory: MemoryRecord) -> bool:
        """Whether neither it nor its exchange has touched an excluded path."""
        source = memories.with_id(self._db, memory.source) or memory
        # A global rule quotes a turn of whichever project it was said in.
        if (project := projects.project_of(source.slot)) not in (self._project, projects.GLOBAL):
            theirs = Screen(self._db, self._settings, project)
            return not theirs.is_closed and theirs.allows(memory)
        if not self._settings.exclude_paths:
            return True
        paths = [*source.files, *source.files_read, *memory.triggers.files]
        return not any(
            self._settings.excludes(os.path.join(folder, path))
            for folder in self._folders or [""]
            for path in paths
        )

    def masked(self, memory: MemoryRecord) -> MemoryRecord:
        """Mask a memory, and leave out what it quotes of a turn that is not to be sent."""
        before = memories.with_id(self._db, memory.quotes)
        if before and (before.muted or not self.allows(before)):
            memory = memory.model_copy(update={"in_reply_to": ""})
        return self._masker.memory(memory)
