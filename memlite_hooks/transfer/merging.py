"""Take records into the store. Repeating them, or changing their order, gives the same store.

A deletion always wins. Otherwise a memory's text, its pin, its mute and what replaced it each
go to the later revision on their own, so an edit here and a pin there both survive.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from sqlite3 import Connection

from memlite_hooks.capture.ingest import KNOWN, STORED, Ingester
from memlite_hooks.config import Settings
from memlite_hooks.curation import forgetting, quotations
from memlite_hooks.curation import projects as merging_projects
from memlite_hooks.lifecycle import facts
from memlite_hooks.records import MemoryRecord
from memlite_hooks.store import aliases, exclusions, memories, projects, statistics, upkeep
from memlite_hooks.text.unicode import one_line
from memlite_hooks.transfer.portable import (
    GLOBAL,
    Deletion,
    PortableMemory,
    PortableProject,
    Record,
)
from memlite_hooks.writing import Writer

UPDATED, DELETED, EXCLUDED = "updated", "deleted", "excluded"
BATCH = 200
REGISTERS = {"pin_revision": "pinned", "mute_revision": "muted", "state_revision": "replaced_by"}


def text_version(memory: MemoryRecord) -> tuple[int, int, str]:
    """A fuller capture of a turn beats a shorter one, and any edit beats both."""
    return memory.revision, memory.source_size, memory.device if memory.revision else ""


def outcome(db: Connection, record: PortableMemory) -> str:
    """What merging it would do."""
    if any(exclusions.tombstone_reason(db, one or "") for one in (record.id, record.source)):
        return exclusions.FORGOTTEN
    if not (old := memories.with_id(db, record.id)):
        return STORED
    return (
        UPDATED
        if text_version(record) > text_version(old) or _later_registers(record, old)
        else KNOWN
    )


class Merger:
    """With `team`, only the facts of that project can be added, changed or deleted.

    `has_pointers` says that the records know what supersedes or repeats them, as an export's do.
    """

    def __init__(
        self,
        db: Connection,
        settings: Settings,
        now: int,
        *,
        team: int | None = None,
        has_pointers: bool = False,
    ) -> None:
        self.db = db
        self.outcomes: Counter[str] = Counter()
        # Whether text has been deleted or replaced, and so has to be purged.
        self.has_removed_text = False
        self._settings, self._now, self._team = settings, now, team
        # In a store with no facts, those pointers say all that there is to say.
        self._settles = not has_pointers or statistics.memories(db, "fact") > 0
        self._ingester = Ingester(db, settings)
        self._writer = Writer(db, settings, settings.model)
        self._unsettled: list[str] = []
        self._excluded: set[str] = set()

    def take(self, records: Iterable[Record]) -> None:
        waiting = iter(records)
        while batch := list(islice(waiting, BATCH)):
            with self._writer:
                for record in batch:
                    if isinstance(record, PortableMemory):
                        self.outcomes[self._memory(record)] += 1
                    elif isinstance(record, Deletion):
                        self._deletion(record)
                    elif isinstance(record, PortableProject) and self._team is None:
                        self._project(record)
                facts.settle(self._writer, self._unsettled)
                self._unsettled = []

    def finish(self) -> None:
        """Part of a store can point at memories that did not come along."""
        with self._writer as writer:
            for memory in upkeep.with_loose_ends(self.db):
                if not memories.version(self.db, memory.duplicate_of or memory.id):
                    memory.duplicate_of = None
                if not memory.replaced_by and not memories.version(
                    self.db, memory.superseded_by or memory.id
                ):
                    memory.superseded_by = None
                has_source = memory.source and memories.version(self.db, memory.source)
                writer.save(
                    memory,
                    None if has_source else projects.front_shelf(projects.project_of(memory.slot)),
                )

    def _memory(self, record: PortableMemory) -> str:
        old = memories.with_id(self.db, record.id)
        if (
            record.project_id in self._excluded
            or not self._may_touch(old)
            or (self._team and record.kind != "fact")
        ):
            return EXCLUDED
        result = outcome(self.db, record)
        if result == STORED:
            self._store(record, None)
        elif old and result == UPDATED:
            if text_version(record) > text_version(old):
                old = self._store(record, old)
            self._take_registers(record, old)
        return result

    def _store(self, record: PortableMemory, old: MemoryRecord | None) -> MemoryRecord:
        new = MemoryRecord(**{name: getattr(record, name) for name in MemoryRecord.model_fields})
        if old:
            self._unsettled += facts.release(self._writer, old)
            new.keep_choices(old)
            if self._team:
                new.source, new.session_id = old.source, old.session_id
            self.has_removed_text |= record.revision > old.revision
        number = self._team or self._number(record.project_id, record.project)
        shelf = (
            projects.front_shelf
            if record.stands_alone or new.pinned or not new.source
            else projects.back_shelf
        )(number)
        draft = self._ingester.from_elsewhere(new, self._writer)
        stored = self._writer.replace(draft, shelf) if old else self._writer.insert(draft, shelf)
        if stored.kind == "fact" and self._settles:
            self._unsettled.append(stored.id)
        if stored.quotes and exclusions.tombstone_reason(self.db, stored.quotes):
            quotations.clear(self._writer, stored.quotes)
            stored = memories.at_slot(self.db, stored.slot)
        return stored

    def _take_registers(self, record: PortableMemory, memory: MemoryRecord) -> None:
        if changes := _later_registers(record, memory):
            memory = memory.model_copy(update=changes)
            if "replaced_by" in changes:
                memory.superseded_by = memory.replaced_by
            # As `pin` does.
            memory.duplicate_of = None if memory.pinned else memory.duplicate_of
            front = projects.front_shelf(projects.project_of(memory.slot))
            self._writer.save(memory, front if memory.pinned else None)

    def _deletion(self, record: Deletion) -> None:
        old = memories.with_id(self.db, record.id)
        if not self._may_touch(old) or (self._team and record.kind != "fact"):
            return
        if old:
            doomed = [old.id, *(f.id for f in memories.pointing_at(self.db, "source", old.id))]
            forgetting.delete(self._writer, doomed, record.timestamp or self._now, record.reason)
            self.outcomes[DELETED] += len(doomed)
            self.has_removed_text = True
        else:
            orphans = [] if self._team else memories.pointing_at(self.db, "source", record.id)
            forgetting.delete(self._writer, [fact.id for fact in orphans], self._now)
            quotations.clear(self._writer, record.id)
            self.has_removed_text |= bool(orphans)
        exclusions.add_tombstone(
            self.db, record.id, record.reason, record.timestamp, None, record.kind
        )

    def _may_touch(self, old: MemoryRecord | None) -> bool:
        return (
            not self._team
            or not old
            or (old.kind == "fact" and projects.project_of(old.slot) == self._team)
        )

    def _project(self, record: PortableProject) -> None:
        places = [
            alias[5:]
            for alias in (*record.aliases.values(), *record.paths.values())
            if alias.startswith("path:")
        ]
        if any(map(self._settings.excludes, places)):
            self._excluded.update(record.aliases)
            return
        numbers = aliases.owners(self.db, record.aliases, portable=True)
        if not numbers and not any(
            alias.startswith("remote:") for alias in record.aliases.values()
        ):
            numbers = aliases.owners(self.db, [*record.aliases, *record.paths], portable=False)[:1]
        name = self._label(record.name)
        number = numbers[0] if numbers else aliases.add_project(self.db, name)
        for other in numbers[1:]:
            revision, other_name = aliases.revision_of(self.db, other)
            merging_projects.absorb(self._writer, other, number)
            if revision:
                aliases.rename(self.db, number, other_name, revision)
        for given, portable in ((record.aliases, True), (record.paths, False)):
            readable = {key: self._alias(alias) for key, alias in given.items()}
            aliases.add(self.db, number, readable, portable=portable)
        if record.revision:
            aliases.rename(self.db, number, name, record.revision)

    def _number(self, key: str, name: str) -> int:
        """A memory may come before its project's record."""
        if key == GLOBAL:
            return projects.GLOBAL
        if numbers := aliases.owners(self.db, [key], portable=True):
            return numbers[0]
        self._project(PortableProject(name=name[:200], aliases={key: ""}))
        aliases.mark_portable(self.db, key)
        return aliases.owners(self.db, [key], portable=True)[0]

    def _label(self, text: str) -> str:
        return one_line(self._ingester.label(text))

    def _alias(self, alias: str) -> str:
        kind, colon, name = alias.partition(":")
        return (
            alias
            if kind == "inode" and name.replace("-", "").isdecimal()
            else f"{self._label(kind)}{colon}{self._label(name)}"
        )


def _later_registers(record: PortableMemory, old: MemoryRecord) -> dict[str, object]:
    changes: dict[str, object] = {}
    for revision, value in REGISTERS.items():
        theirs, ours = ((getattr(m, revision), str(getattr(m, value))) for m in (record, old))
        if theirs[0] and theirs > ours:
            changes |= {revision: theirs[0], value: getattr(record, value)}
    return changes
