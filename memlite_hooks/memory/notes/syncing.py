"""Bring the store in line with the note files, and embed only the chunks that changed."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection

from memlite_hooks.base import limits
from memlite_hooks.base.errors import InputError, RedactionError, cause_of
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.unicode import clean, decode
from memlite_hooks.memory.ingest import Pipeline
from memlite_hooks.memory.notes import chunks
from memlite_hooks.memory.notes.workspace import SHARED, Workspace
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import exclusions, memories, note_files, projects
from memlite_hooks.store.note_files import NoteFile

IMPORTANCE = 0.6
# In place of a checkout, for a file that was read in once and is not followed.
IMPORTED = "imported"


@dataclass
class Report:
    files: int = 0
    changed: int = 0
    removed: int = 0
    embedded: int = 0
    problems: list[str] = field(default_factory=list)


def sync(
    db: Connection, settings: Settings, workspace: Workspace, *, read_all: bool = False
) -> Report:
    """Index the notes. Unless it is to `read_all`, skip files whose size and times are the same."""
    syncer = Syncer(db, settings, workspace)
    found = dict(workspace.notes())
    for is_shared in (False, True):
        number = syncer.project_number(is_shared)
        known = {} if number is None else note_files.of_project(db, number)
        for path in (path for path in found if path.startswith(SHARED) == is_shared):
            syncer.update(path, found[path], known.pop(note_files.key_of(path), None), read_all)
        for key, old in known.items():
            # Another clone or worktree of the project answers for its own files.
            is_orphan = old.root != IMPORTED and not os.path.isdir(old.root)
            is_ours = old.root and (old.root == str(workspace.root) or is_orphan)
            if number is not None and (not old.root if is_shared else is_ours):
                syncer.remove(number, key, old)
    return syncer.report


def read(file: Path) -> str:
    limit = limits.TEXT_CHARS
    with file.open("rb") as opened:
        data = opened.read(4 * limit + 4)
    if len(data) > 4 * limit or len(text := decode(data)) > limit:
        raise InputError(f"It is over the limit of {limit:,} characters for a note. Split it.")
    return clean(text)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Syncer:
    def __init__(self, db: Connection, settings: Settings, workspace: Workspace) -> None:
        self.db = db
        self.report = Report()
        self._settings = settings
        self._workspace = workspace

    def project_number(self, is_shared: bool) -> int | None:
        project = None if is_shared else self._workspace.project
        return projects.find(self.db, project) if project else projects.GLOBAL

    def update(
        self, path: str, file: Path, old: NoteFile | None, read_all: bool, root: str = ""
    ) -> None:
        """Index a file if it has changed. One that cannot be read keeps the chunks that it had."""
        self.report.files += 1
        try:
            status = file.stat()
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            if old and old.stamp == stamp and not read_all:
                return
            text = read(file)
            digest = _digest(text)
            if not old or old.digest != digest:
                checkout = "" if path.startswith(SHARED) else root or str(self._workspace.root)
                new = NoteFile(stamp, digest, old.ids if old else {}, checkout)
                self._index(path, text, new, max(0, int(status.st_mtime * 1000)))
        except (OSError, InputError, RedactionError) as error:
            self.report.problems.append(f"{file}: {cause_of(error)}")

    def take_in(self, file: Path, *, dry_run: bool) -> bool:
        """Import any Markdown file. Returns whether it is new or has changed."""
        own = {found: path for path, found in self._workspace.notes()}.get(file)
        home = Path.home()
        shown = "~" / file.relative_to(home) if file.is_relative_to(home) else file
        path = own or shown.as_posix()
        number = self.project_number(path.startswith(SHARED))
        old = None if number is None else note_files.get(self.db, number, note_files.key_of(path))
        if dry_run:
            return not old or old.digest != _digest(read(file))
        self.update(path, file, old, True, "" if own else IMPORTED)
        return bool(self.report.changed)

    def remove(self, project: int, key: str, old: NoteFile) -> None:
        self.report.removed += 1
        with Writer(self.db, self._settings) as writer:
            _delete(writer, old.ids.values())
            note_files.drop(self.db, project, key)

    def _index(self, path: str, text: str, file: NoteFile, modified: int) -> None:
        pipeline = Pipeline(self.db, self._settings, self._settings.model)
        project = self._workspace.project if file.root else None
        label = pipeline.masker.label(path)

        def is_forgotten(piece: str) -> bool:
            return bool(exclusions.tombstone_reason(self.db, chunks.fingerprint(label, piece)))

        ids, records = {}, []

        def changed_chunks(redacted: str) -> Iterator[MemoryRecord]:
            for chunk in chunks.split(redacted, text, is_forgotten):
                # A chunk keeps its id, though the project may have gained another name since.
                fresh = short_id(
                    f"note/{project.aliases[0] if project else ''}/{path}/{chunk.place}"
                )
                place = short_id(chunk.place)
                ids[place] = file.ids.get(place, fresh)
                record = _record(ids[place], label, chunk, modified)
                records.append(record)
                old = memories.with_id(self.db, record.id)
                if not old or old.texts != record.texts:
                    yield record

        changed = pipeline.prepare_pieces(text, changed_chunks)
        pipeline.embed(changed)
        with pipeline:
            number = pipeline.masker.project_number(self.db, project)
            key = note_files.key_of(path)
            if before := note_files.get(self.db, number, key):
                _delete(pipeline, set(before.ids.values()) - set(ids.values()))
            for draft in changed:
                pipeline.store(draft, projects.front_shelf(number))
            memories.set_lines(self.db, records)
            note_files.save(self.db, number, key, file._replace(ids=ids))
        self.report.changed += 1
        self.report.embedded += len(changed)


def _record(memory_id: str, path: str, chunk: chunks.Chunk, modified: int) -> MemoryRecord:
    return MemoryRecord(
        id=memory_id,
        kind="note",
        timestamp=modified,
        session_id="",
        project="",
        importance_score=IMPORTANCE,
        decay_rate=0,
        prompt=chunk.headings,
        response=chunk.text,
        files=[path],
        first_line=chunk.first_line,
        last_line=chunk.last_line,
    )


def _delete(writer: Writer, ids: Iterable[str]) -> None:
    for memory_id in ids:
        if memories.version(writer.db, memory_id):
            writer.delete(memory_id)
