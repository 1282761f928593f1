"""One round with a folder: read its new files, write what it lacks, and clear out dead text.

A device writes whatever no current file is known to hold. So a lost file, an interrupted round or
two devices that compact at once are all put right by the next round.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection

from memlite_hooks.base.errors import InputError, cause_of
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.memory.lifecycle import consolidation, facts
from memlite_hooks.memory.outcomes import Outcome
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import connection, memories, projects, targets
from memlite_hooks.store.targets import Item, Target
from memlite_hooks.transfer import merging, portable, sharing
from memlite_hooks.transfer.portable import Deletion, PortableMemory, PortableProject, Record
from memlite_hooks.transfer.sync import segments
from memlite_hooks.transfer.sync.segments import Line

MOST_SMALL_FILES, SMALL_BYTES = 100, segments.BYTES // 10


@dataclass
class Report:
    received: Counter[Outcome] = field(default_factory=Counter)
    sent: int = 0
    # Whether text has left the store, and whether any has left the target.
    has_removed_text: bool = False
    has_scrubbed: bool = False
    problems: list[str] = field(default_factory=list)


@dataclass
class Round:
    db: Connection
    settings: Settings
    target: Target
    root: Path
    report: Report

    @property
    def _is_team(self) -> bool:
        return self.target.project is not None

    @cached_property
    def _meta(self) -> dict[str, str]:
        return connection.get_meta(self.db)

    @cached_property
    def _segments(self) -> segments.Segments:
        device = self._meta["device"]
        return segments.Segments(self.root / self.target.folder, device, is_shared=self._is_team)

    def run(self, now: int) -> None:
        db, target = self.db, self.target
        self._receive(now)
        facts.settle_all(Writer(db, self.settings))
        consolidation.retire_outdated(Writer(db, self.settings))
        known = portable.Projects.of(db)
        in_use = [r for n, r in known.records.items() if projects.has_memories(db, n)]
        own = [] if self._is_team else in_use
        by_key = {key: project for project in own for key in project.aliases}
        for lines in segments.in_files(map(Line.of, self._unsent(known, own)), by_key):
            self._put(lines)
            self.report.sent += sum(isinstance(r, PortableMemory | Deletion) for r, _ in lines)
        if not targets.files(db, target):
            self._put([])  # so that others can tell whether it is a team's
        dead = set(targets.files_with_dead_text(db, target))
        if dead:
            # A project that has been forgotten takes its name along.
            dead |= targets.files_of_other_projects(db, target, [_item(p).id for p in own])
        small = [name for name, size in targets.files(db, target).items() if size < SMALL_BYTES]
        names = dead.union(small) if len(small) > MOST_SMALL_FILES else dead
        if names:
            self._rewrite(sorted(names), by_key)
        self.report.has_scrubbed |= bool(dead)

    def _receive(self, now: int) -> None:
        present = self._segments.names()
        known = targets.files(self.db, self.target)
        with connection.Transaction(self.db):
            for name in known.keys() - present:
                targets.drop_file(self.db, self.target, name)
        merger = merging.Merger(self.db, self.settings, now, team=self.target.project)
        try:
            for name in sorted(present - known.keys()):
                if read := self._read(name):
                    lines, size = read
                    merger.take(record for record, _ in lines if record)
                    self._note(name, lines, size)
        finally:
            self.report.received += merger.outcomes
            self.report.has_removed_text |= merger.has_removed_text
        if merger.outcomes:
            merger.finish()

    def _read(self, name: str) -> tuple[list[Line], int] | None:
        try:
            return self._segments.read(name)
        except FileNotFoundError:
            return None  # another device has just compacted it
        except (InputError, OSError) as error:
            self.report.problems.append(f"Skipped {name!r}: {cause_of(error)}.")
            return None

    def _unsent(self, known: portable.Projects, own: list[PortableProject]) -> Iterator[Record]:
        db, target = self.db, self.target
        sent = targets.ids(db, target, targets.DELETION)
        unsent = [d for d in portable.deletions(db) if d.id not in sent and d.kind != "note"]
        if self._is_team:
            shared = targets.ids(db, target, targets.MEMORY)
            unsent = [d for d in unsent if d.id in shared and d.reason != "dismissed"]
        yield from unsent
        held = targets.ids(db, target, targets.PROJECT)
        yield from (project for project in own if _item(project).id not in held)
        for slot in targets.unsent_memories(db, target):
            memory = known.portable(memories.at_slot(db, slot))
            if self._is_team:
                yield sharing.for_team(memory, self.settings, self._meta["author"])
            else:
                yield sharing.for_own_devices(memory)

    def _put(self, lines: list[Line]) -> str:
        name, size = self._segments.write(lines)
        self._note(name, lines, size)
        return name

    def _note(self, name: str, lines: Iterable[Line], size: int) -> None:
        items = (_item(record) for record, _ in lines if record)
        with connection.Transaction(self.db):
            targets.add_file(self.db, self.target, name, size, items)

    def _rewrite(self, names: list[str], own: dict[str, PortableProject]) -> None:
        """Rewrite files without their dead text. The new ones are in place before the old go."""
        deleted = targets.ids(self.db, self.target, targets.DELETION)
        by_key, replaced = dict(own), set()

        def living() -> Iterator[Line]:
            seen: set[Item | str] = set()
            for name in names:
                lines, size = self._read(name) or ([], 0)
                if size:
                    replaced.add(name)
                for record, text in lines:
                    item = _item(record) if record else text
                    if isinstance(record, PortableProject):
                        # This device may have kept it out, but its memories still need it.
                        by_key.update({key: own.get(key, record) for key in record.aliases})
                    elif item not in seen:
                        seen.add(item)
                        if not isinstance(record, PortableMemory) or self._lives(record, deleted):
                            yield Line(record, text)
            yield from {id(project): Line.of(project) for project in own.values()}.values()

        written = {self._put(lines) for lines in segments.in_files(living(), by_key)}
        for name in replaced - written:
            self._segments.remove(name)
            with connection.Transaction(self.db):
                targets.drop_file(self.db, self.target, name)

    def _lives(self, record: PortableMemory, deleted: set[str]) -> bool:
        """Whether a text stays: it does until it is deleted, or the target has its successor."""
        ours = memories.with_id(self.db, record.id)
        if record.id in deleted:
            return False
        if ours is None or merging.text_version(ours) <= merging.text_version(record):
            return True
        return not targets.holds_text(self.db, self.target, ours.id, _text_version(ours))


def _text_version(memory: MemoryRecord) -> str:
    return "/".join(map(str, merging.text_version(memory)))


def _item(record: Record) -> Item:
    if isinstance(record, PortableMemory):
        revisions = (record.state_revision, record.pin_revision, record.mute_revision)
        flags = "/".join(map(str, (*revisions, merging.provenance(record))))
        return Item(targets.MEMORY, record.id, _text_version(record), flags)
    if isinstance(record, PortableProject):
        name = record.name if record.revision else ""
        return Item(targets.PROJECT, short_id(f"{sorted(record.aliases)} {record.revision} {name}"))
    return Item(record.type, record.id if isinstance(record, Deletion) else "")
