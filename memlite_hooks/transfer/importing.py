"""Import all that is not a transcript: exports, databases and Markdown. No source is changed."""

import os
import re
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from memlite_hooks.base.config import Settings
from memlite_hooks.base.errors import InputError, StoreError
from memlite_hooks.base.project import NamedProject, Project
from memlite_hooks.memory.capture import purging
from memlite_hooks.memory.capture.ingest import KNOWN, STORED, Ingester
from memlite_hooks.memory.notes.syncing import Syncer
from memlite_hooks.memory.notes.workspace import Workspace
from memlite_hooks.store import connection, memories, projects, writable
from memlite_hooks.store.selection import Filter
from memlite_hooks.store.sidecars import switches
from memlite_hooks.transfer import exports, merging, portable, sources, transcripts, typescript
from memlite_hooks.transfer.portable import Deletion, PortableMemory, Record

MOST_PROBLEMS_PER_FILE = 5


class Importer:
    """`here` is the project for what names none. With `dry_run` it only counts."""

    def __init__(
        self, db: Connection, settings: Settings, here: Project, now: int, *, dry_run: bool
    ) -> None:
        self.outcomes: Counter[str] = Counter()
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
                with path.open("rb") as file:
                    read = exports.read_json if kind == sources.JSON else exports.read_jsonl
                    self._merge(self._parsed(path, "line", read(file)))
            self.files += 1
        except (InputError, OSError) as error:
            self.problems.append(f"{path}: {getattr(error, 'strerror', None) or error}")

    def _merge(self, records: Iterator[Record]) -> None:
        if self._dry_run:
            for record in records:
                if isinstance(record, PortableMemory):
                    self.outcomes[merging.outcome(self._db, record)] += 1
                elif isinstance(record, Deletion) and memories.version(self._db, record.id):
                    self.outcomes[merging.DELETED] += 1
            return
        merger = merging.Merger(self._db, self._settings, self._now, has_pointers=True)
        try:
            merger.take(records)
        finally:
            self.outcomes += merger.outcomes
        merger.finish()
        if merger.has_removed_text:
            purging.purge(self._db, self._settings)

    def _parsed(
        self, path: Path, unit: str, numbered: Iterator[tuple[int, Any]]
    ) -> Iterator[Record]:
        """A bad record costs only itself, and a torn file only what follows the tear."""
        bad = 0
        try:
            for number, fields in numbered:
                try:
                    if fields is None:
                        raise InputError("torn, too long or not JSON")
                    yield portable.parse(fields)
                except portable.NewerFormat:
                    raise
                except InputError as error:
                    if (bad := bad + 1) <= MOST_PROBLEMS_PER_FILE:
                        self.problems.append(f"{path}: skipped {unit} {number}: {error}")
        except portable.NewerFormat:
            raise
        except InputError as error:
            self.problems.append(f"{path}: {error}")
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
                self._merge(self._parsed(path, "row", iter(rows)))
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
                shelf = Ingester(self._db, self._settings).shelf_for(self._here)
            numbers = [projects.project_of_shelf(shelf)]
        return (
            portable.Projects(self._db).id_of(numbers[0]) if len(numbers) == 1 else portable.GLOBAL
        )

    def _note(self, path: Path) -> None:
        path = Path(os.path.abspath(path))
        project = _owner_of_built_in_memory(path, self._here) or self._here
        if self._settings.excludes(str(path)) or switches.is_excluded(
            self._settings, project, project.root
        ):
            self.outcomes[merging.EXCLUDED] += 1
            return
        syncer = Syncer(
            self._db,
            self._settings,
            Workspace(project.root or str(path.parent), project, self._settings),
        )
        is_new = syncer.take_in(path, dry_run=self._dry_run)
        if syncer.report.problems:
            raise InputError(syncer.report.problems[0].removeprefix(f"{path}: "))
        self.outcomes[STORED if is_new else KNOWN] += syncer.report.embedded or 1


def _owner_of_built_in_memory(path: Path, here: Project) -> Project | None:
    """Its folder's name cannot be turned back into a path, but the transcripts beside it say."""
    folder = path.parent.parent
    if (
        path.parent.name != "memory"
        or folder.parent.name != "projects"
        or (folder / ".git").exists()
    ):
        return None
    if project := next(
        filter(None, map(transcripts.project_of, sorted(folder.glob("*.jsonl")))), None
    ):
        return project
    is_here = folder.name == re.sub("[^A-Za-z0-9]", "-", here.home)
    return (
        here
        if is_here
        else NamedProject(folder.name.strip("-"))
        if folder.name.startswith("-")
        else None
    )


@contextmanager
def _copy_of(path: Path) -> Iterator[str]:
    """Even a reader leaves files beside a database, or folds its WAL into it."""
    with tempfile.TemporaryDirectory(prefix="memlite-") as folder:
        copy = os.path.join(folder, "source.db")
        for suffix in ("", "-wal"):
            if os.path.exists(f"{path}{suffix}"):
                shutil.copyfile(f"{path}{suffix}", copy + suffix)
        yield copy
