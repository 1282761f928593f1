"""Import all that is not a transcript: exports, databases and Markdown. No source is changed."""

import os
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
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
from memlite_hooks.transfer import exports, merging, portable, sources, typescript
from memlite_hooks.transfer.portable import Deletion, PortableMemory, Record

MOST_PROBLEMS_PER_FILE = 5


class Importer:
    """`here` is the project for what names none. With `dry_run` it only counts."""

    def __init__(
        self, db: Connection, settings: Settings, here: Project, now: int, *, dry_run: bool
    ) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self.files = 0
        self.problems: list[str] = []
        self._db, self._settings, self._here, self._now, self._dry_run = (
            db,
            settings,
            here,
            now,
            dry_run,
        )

    def take(self, path: Path, kind: str) -> None:
        try:
            if kind == sources.OUR_PAGE:
                raise InputError(
                    "memlite wrote this for reading. Import an export in jsonl or json"
                )
            if kind == sources.MARKDOWN:
                self._note(path)
            elif kind == sources.DATABASE:
                self._database(path)
            else:
                read = exports.read_json if kind == sources.JSON else exports.read_jsonl
                self._merge(self._parsed(path, read(path)))
            self.files += 1
        except (InputError, OSError) as error:
            self.problems.append(f"{path}: {cause_of(error)}")

    def _merge(self, records: Iterator[Record]) -> None:
        if self._dry_run:
            for record in records:
                if isinstance(record, PortableMemory):
                    self.outcomes[merging.outcome(self._db, record)] += 1
                elif isinstance(record, Deletion) and memories.version(self._db, record.id):
                    self.outcomes[Outcome.DELETED] += 1
            return
        # In a store with no facts, an export's own pointers say all that there is to say.
        is_first = not statistics.memories(self._db, "fact")
        merger = merging.Merger(self._db, self._settings, self._now, trusts_pointers=is_first)
        try:
            merger.take(records)
        finally:
            self.outcomes += merger.outcomes
        merger.finish()
        if merger.has_removed_text:
            purging.purge(self._db, self._settings)

    def _parsed(self, path: Path, placed: Iterable[tuple[str, Any]]) -> Iterator[Record]:
        """Validate each record. A bad one is named by its place, and costs only itself."""
        bad = 0
        for place, fields in placed:
            try:
                if fields is None:
                    raise InputError("torn, too long or not JSON")
                yield portable.parse(fields)
            except portable.NewerFormat:
                raise
            except InputError as error:
                bad += 1
                if bad <= MOST_PROBLEMS_PER_FILE:
                    self.problems.append(f"{path}: skipped {place}: {error}")
        if bad > MOST_PROBLEMS_PER_FILE:
            self.problems.append(f"{path}: skipped {bad - MOST_PROBLEMS_PER_FILE:,} more")

    def _database(self, path: Path) -> None:
        # Copying our live file would close a handle on it, and so drop our locks.
        if os.path.exists(self._settings.db_path) and path.samefile(self._settings.db_path):
            raise InputError("this is the store itself")
        with _copy_of(path) as copy, closing(sqlite3.connect(copy)) as other:
            try:
                [(application,)] = other.execute("pragma application_id")
                rows = (
                    list(typescript.read(other, self._project_id))
                    if typescript.is_one(other)
                    else None
                )
            except sqlite3.Error:
                raise InputError("it is a damaged database") from None
            if rows is not None:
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
        numbers = projects.named(self._db, name)
        if not numbers and name.lower() == self._here.name.lower() and not self._dry_run:
            with connection.Transaction(self._db):
                numbers = [Masker(self._settings).project_number(self._db, self._here)]
        return (
            portable.Projects(self._db).id_of(numbers[0]) if len(numbers) == 1 else portable.GLOBAL
        )

    def _note(self, path: Path) -> None:
        path = Path(os.path.abspath(path))
        project = registry.DEFAULT.history.owner_of_note(path, self._here) or self._here
        if self._settings.excludes(str(path)) or switches.is_excluded(
            self._settings, project, project.root
        ):
            self.outcomes[Outcome.EXCLUDED] += 1
            return
        syncer = Syncer(
            self._db,
            self._settings,
            Workspace(project.root or str(path.parent), project, self._settings),
        )
        is_new = syncer.take_in(path, dry_run=self._dry_run)
        if syncer.report.problems:
            raise InputError(syncer.report.problems[0].removeprefix(f"{path}: "))
        self.outcomes[Outcome.STORED if is_new else Outcome.KNOWN] += syncer.report.embedded or 1


@contextmanager
def _copy_of(path: Path) -> Iterator[str]:
    """Even a reader leaves files beside a database, or folds its WAL into it."""
    with tempfile.TemporaryDirectory(prefix="memlite-") as folder:
        copy = os.path.join(folder, "source.db")
        for suffix in ("", "-wal"):
            if os.path.exists(f"{path}{suffix}"):
                shutil.copyfile(f"{path}{suffix}", copy + suffix)
        yield copy
