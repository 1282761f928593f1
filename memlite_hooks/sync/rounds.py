"""One round with a folder: read its new files, write what it lacks, and clear out dead text.

A device writes whatever no current file is known to hold. So a lost file, an interrupted round or
two devices that compact at once are all put right by the next round.
"""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection

from memlite_hooks.capture.ingest import Ingester
from memlite_hooks.config import Settings
from memlite_hooks.errors import InputError
from memlite_hooks.lifecycle import replay
from memlite_hooks.store import connection, memories, targets
from memlite_hooks.store.targets import Item, Target
from memlite_hooks.sync import segments
from memlite_hooks.text.ids import short_id
from memlite_hooks.transfer import merging, portable
from memlite_hooks.transfer.portable import Deletion, PortableMemory, PortableProject, Record
from memlite_hooks.writing import Writer

# Each device keeps these for itself, or works them out again.
UNSHARED = {
    "access_count": 0,
    "injection_count": 0,
    "last_accessed": None,
    "duplicate_of": None,
    "decay_rate": 0.1,
}
# What would tell colleagues of the exchange behind a fact, or is a matter of taste.
PERSONAL = {
    "source": None,
    "session_id": "",
    "branch": "",
    "project_id": "team",
    "stands_alone": True,
    "pinned": False,
    "muted": False,
    "pin_revision": 0,
    "mute_revision": 0,
}
MOST_SMALL_FILES, SMALL_BYTES = 100, segments.BYTES // 10


@dataclass
class Report:
    received: Counter[str] = field(default_factory=Counter)
    sent: int = 0
    # Whether text has left the store, and whether any has left the target.
    has_removed_text: bool = False
    has_scrubbed: bool = False
    problems: list[str] = field(default_factory=list)


class Round:
    def __init__(
        self,
        db: Connection,
        settings: Settings,
        target: Target,
        root: Path,
        report: Report,
        now: int,
    ) -> None:
        self._db, self._settings, self._target, self._report, self._now = (
            db,
            settings,
            target,
            report,
            now,
        )
        self._is_team = target.project is not None
        self._written: set[str] = set()
        self._meta = connection.get_meta(db)
        self._segments = segments.Segments(
            root / target.folder, self._meta["device"], is_shared=self._is_team
        )

    def run(self) -> None:
        self._receive()
        replay.where_changed(Writer(self._db, self._settings))
        self._report.sent = self._write(self._unsent())
        if not targets.files(self._db, self._target):
            self._put([])  # so that others can tell whether it is a team's
        dead = list(targets.files_with_dead_text(self._db, self._target))
        small = [
            name
            for name, size in targets.files(self._db, self._target).items()
            if size < SMALL_BYTES
        ]
        self._rewrite(sorted({*dead, *(small if len(small) > MOST_SMALL_FILES else ())}))
        self._report.has_scrubbed |= bool(dead)

    def _receive(self) -> None:
        db, present, known = self._db, self._segments.names(), targets.files(self._db, self._target)
        with connection.Transaction(db):
            for name in known.keys() - present:
                targets.drop_file(db, self._target, name)
        merger = merging.Merger(db, self._settings, self._now, team=self._target.project)
        for name in sorted(present - known.keys()):
            if read := self._read(name):
                merger.take(read[0])
                with connection.Transaction(db):
                    targets.add_file(db, self._target, name, read[1], _items(read[0]))
        if merger.outcomes:
            merger.finish()
        self._report.received += merger.outcomes
        self._report.has_removed_text |= merger.has_removed_text

    def _read(self, name: str) -> tuple[list[Record], int] | None:
        try:
            return self._segments.read(name)
        except FileNotFoundError:
            return None  # another device has just compacted it
        except (InputError, OSError) as error:
            self._report.problems.append(
                f"Skipped {name!r}: {getattr(error, 'strerror', None) or error}."
            )
            return None

    def _unsent(self) -> Iterator[Record]:
        db, target, known = self._db, self._target, portable.Projects(self._db)
        sent = targets.ids(db, target, targets.DELETION)
        # A colleague's fact that is forgotten here is forgotten only here.
        own = targets.ids(db, target, targets.MEMORY, self._author) if self._is_team else None
        yield from (
            d
            for d in portable.deletions(db)
            if d.id not in sent and d.kind != "note" and (own is None or d.id in own)
        )
        for project in () if self._is_team else known.records.values():
            if not targets.holds(db, target, next(_items([project]))):
                yield project
        for slot in targets.unsent_memories(db, target):
            yield self._shared(known.portable(memories.at_slot(db, slot)))

    @property
    def _author(self) -> str:
        return self._settings.author or self._meta["author"]

    def _shared(self, memory: PortableMemory) -> PortableMemory:
        memory = memory.model_copy(update={**UNSHARED, "superseded_by": memory.replaced_by})
        if not self._is_team:
            return memory
        memory.author = self._author if memory.author == self._meta["author"] else memory.author
        if not memory.rules_version:
            # Colleagues never get unredacted text, whatever is kept here.
            careful = copy.copy(self._settings)
            careful.filter_sensitive = True
            memory.prompt, memory.response = map(
                Ingester(None, careful).redact, (memory.prompt, memory.response)
            )
            memory = memory.model_copy(
                update={
                    "exchange_core": "",
                    "specific_context": "",
                    "thematic_tags": [],
                    "entities_extracted": [],
                }
            )
        return memory.model_copy(update=PERSONAL)

    def _write(self, records: Iterable[Record]) -> int:
        """Returns how many memories and deletions that was."""
        count = 0
        for group in _in_groups(records):
            self._put(group)
            count += sum(not isinstance(record, PortableProject) for record, _ in group)
        return count

    def _put(self, group: list[tuple[Record, str]]) -> None:
        name, size = self._segments.write([line for _, line in group])
        with connection.Transaction(self._db):
            items = _items(record for record, _ in group)
            targets.add_file(self._db, self._target, name, size, items)
        self._written.add(name)

    def _rewrite(self, names: list[str]) -> None:
        """The new files are in place before the old ones go."""
        deleted = targets.ids(self._db, self._target, targets.DELETION) if names else set()
        replaced: list[str] = []

        def living() -> Iterator[Record]:
            seen: set[Item] = set()
            for name in names:
                records, size = self._read(name) or ([], 0)
                replaced.extend([name] * bool(size))
                for record in records:
                    item = next(_items([record]), None)
                    if item and item not in seen and self._is_alive(record, item, deleted):
                        seen.add(item)
                        yield record

        self._written.clear()
        self._write(living())
        for name in set(replaced) - self._written:
            self._segments.remove(name)
            with connection.Transaction(self._db):
                targets.drop_file(self._db, self._target, name)

    def _is_alive(self, record: Record, item: Item, deleted: set[str]) -> bool:
        if not isinstance(record, PortableMemory):
            return True
        ours = memories.with_id(self._db, item.id)
        is_replaced = ours is not None and merging.text_version(ours) > merging.text_version(record)
        return item.id not in deleted and not is_replaced


def _items(records: Iterable[Record]) -> Iterator[Item]:
    for record in records:
        if isinstance(record, PortableMemory):
            text = "/".join(map(str, merging.text_version(record)))
            flags = f"{record.state_revision}/{record.pin_revision}/{record.mute_revision}"
            yield Item(targets.MEMORY, record.id, text, flags, record.author)
        elif isinstance(record, Deletion):
            yield Item(targets.DELETION, record.id)
        elif isinstance(record, PortableProject):
            version = (
                f"{sorted(record.aliases)} {record.revision} {record.name * bool(record.revision)}"
            )
            yield Item(targets.PROJECT, short_id(version))


def _in_groups(records: Iterable[Record]) -> Iterator[list[tuple[Record, str]]]:
    group: list[tuple[Record, str]] = []
    size = 0
    for record in records:
        group.append((record, line := portable.line(record)))
        if (size := size + len(line)) >= segments.BYTES:
            yield group
            group, size = [], 0
    if group:
        yield group
