"""Import all that is not a transcript: exports, databases and Markdown. No source is changed."""

import os
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from memlite_hooks.agents import registry
from memlite_hooks.base.errors import InputError, StoreError, cause_of
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.capture import purging
from memlite_hooks.memory.masking import Masker
from memlite_hooks.memory.notes.syncing import Syncer
from memlite_hooks.memory.notes.workspace import Workspace
from memlite_hooks.memory.outcomes import Outcome
from memlite_hooks.store import connection, memories, projects, statistics, writable
from memlite_hooks.store.selection import Filter
from memlite_hooks.store.sidecars import switches
from memlite_hooks.transfer import exports, merging, portable, typescript
from memlite_hooks.transfer.portable import Deletion, PortableMemory, Record
from memlite_hooks.transfer.sources import Kind

MOST_PROBLEMS_PER_FILE = 5


@dataclass
class Importer:
    """Imports files one by one, or in a `dry_run` only counts. `here` takes what has no project."""

    db: Connection
    settings: Settings
    here: Project
    now: int
    dry_run: bool
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    files: int = 0
    problems: list[str] = field(default_factory=list)

    def take(self, path: Path, kind: Kind) -> None:
        try:
            if kind == Kind.OUR_PAGE:
                raise InputError(
                    "memlite wrote this for reading. Import an export in jsonl or json"
                )
            if kind == Kind.MARKDOWN:
                self._note(path)
            elif kind == Kind.DATABASE:
                self._database(path)
            else:
                read = exports.read_json if kind == Kind.JSON else exports.read_jsonl
                self._merge(self._parsed(path, read(path)))
            self.files += 1
        except (InputError, OSError) as error:
            self.problems.append(f"{path}: {cause_of(error)}")

    def _merge(self, records: Iterator[Record]) -> None:
        if self.dry_run:
            for record in records:
                if isinstance(record, PortableMemory):
                    self.outcomes[merging.outcome(self.db, record)] += 1
                elif isinstance(record, Deletion) and memories.version(self.db, record.id):
                    self.outcomes[Outcome.DELETED] += 1
            return
        # In a store with no facts, an export's own pointers say all that there is to say.
        is_first = not statistics.memories(self.db, "fact")
        merger = merging.Merger(self.db, self.settings, self.now, trusts_pointers=is_first)
        try:
            merger.take(records)
        finally:
            self.outcomes += merger.outcomes
        merger.finish()
        if merger.has_removed_text:
            purging.purge(self.db, self.settings)

    def _parsed(self, path: Path, placed: Iterable[tuple[str, Any]]) -> Iterator[Record]:
        """Validate each record. A bad one is named by its place, and costs only itself."""
        bad = good = 0
        for place, fields in placed:
            try:
                if fields is None:
                    raise InputError("torn, too long or not JSON")
                record = portable.parse(fields)
                good += isinstance(record, PortableMemory | Deletion)
                yield record
            except portable.NewerFormat:
                raise
            except InputError as error:
                bad += 1
                if bad <= MOST_PROBLEMS_PER_FILE:
                    self.problems.append(f"{path}: skipped {place}: {error}")
        if bad > MOST_PROBLEMS_PER_FILE:
            self.problems.append(f"{path}: skipped {bad - MOST_PROBLEMS_PER_FILE:,} more")
        if bad and not good:
            raise InputError("it has no memory that can be read")

    def _database(self, path: Path) -> None:
        # Copying our live file would close a handle on it, and so drop our locks.
        if os.path.exists(self.settings.db_path) and path.samefile(self.settings.db_path):
            raise InputError("this is the store itself")
        with _copy_of(path) as copy, closing(sqlite3.connect(copy)) as other:
            try:
                [(application,)] = other.execute("pragma application_id")
                is_typescript = typescript.is_one(other)
                rows = list(typescript.read(other, self._project_id)) if is_typescript else []
            except sqlite3.Error:
                raise InputError("it is a damaged database") from None
            if is_typescript:
                self._merge(self._parsed(path, rows))
            elif application == connection.APPLICATION_ID:
                try:
                    backup = writable.open_writer(copy)
                except StoreError as error:
                    raise InputError(str(error).replace(copy, "it")) from None
                with closing(backup):
                    self._merge(portable.of_store(backup, Filter()))
            else:
                raise InputError("this database is neither memlite's nor the TypeScript MemLite's")

    def _project_id(self, name: str) -> str:
        numbers = projects.named(self.db, name)
        if not numbers and name.lower() == self.here.name.lower() and not self.dry_run:
            with connection.Transaction(self.db):
                numbers = [Masker(self.settings).project_number(self.db, self.here)]
        if len(numbers) != 1:
            return portable.GLOBAL
        return portable.Projects.of(self.db).id_of(numbers[0])

    def _note(self, path: Path) -> None:
        path = Path(os.path.abspath(path))
        project = registry.DEFAULT.history.owner_of_note(path, self.here) or self.here
        settings = self.settings
        if settings.excludes(str(path)) or switches.is_excluded(settings, project, project.root):
            self.outcomes[Outcome.EXCLUDED] += 1
            return
        workspace = Workspace(project.root or str(path.parent), project, settings)
        syncer = Syncer(self.db, settings, workspace)
        is_new = syncer.take_in(path, dry_run=self.dry_run)
        if syncer.report.problems:
            raise InputError(syncer.report.problems[0].removeprefix(f"{path}: "))
        self.outcomes[Outcome.STORED if is_new else Outcome.KNOWN] += syncer.report.embedded or 1


@contextmanager
def _copy_of(path: Path) -> Iterator[str]:
    """Copy a database to read it, as even a reader leaves files beside one or folds its WAL in."""
    with tempfile.TemporaryDirectory(prefix="memlite-") as folder:
        copy = os.path.join(folder, "source.db")
        for suffix in ("", "-wal"):
            if os.path.exists(f"{path}{suffix}"):
                shutil.copyfile(f"{path}{suffix}", copy + suffix)
        yield copy
