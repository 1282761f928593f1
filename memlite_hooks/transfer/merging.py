"""Take records into the store. Repeating them, or changing their order, gives the same store.

A deletion always wins. Otherwise a memory's text, its pin, its mute and what replaced it each
go to the later revision on their own, so an edit here and a pin there both survive.
"""

from collections import Counter
from collections.abc import Iterable
from sqlite3 import Connection

from memlite_hooks.base import limits
from memlite_hooks.base.batches import batched
from memlite_hooks.base.records import LESSON_FIELDS, MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.memory.capture import purging
from memlite_hooks.memory.curation import forgetting, outliving, quotations
from memlite_hooks.memory.ingest import Pipeline
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.outcomes import Outcome
from memlite_hooks.store import exclusions, memories, projects, upkeep
from memlite_hooks.store.exclusions import Reason
from memlite_hooks.transfer import sharing
from memlite_hooks.transfer.placing import Places
from memlite_hooks.transfer.portable import Deletion, PortableMemory, PortableProject, Record

BATCH = 200
PROVENANCE = ("from_team", "source", "origin", "session_id", "branch")
REGISTERS = {"pin_revision": "pinned", "mute_revision": "muted", "state_revision": "replaced_by"}


def text_version(memory: MemoryRecord) -> tuple[int, int, str]:
    """Rank a memory's text: a fuller capture beats a shorter one, and any edit beats both."""
    return memory.revision, memory.source_size, memory.device if memory.revision else ""


def provenance(memory: MemoryRecord) -> int:
    """Rank what a copy knows of its origin. A team's knows neither whose it is nor its exchange."""
    if memory.from_team:
        return 0
    return 2 if memory.source else 1


def outcome(db: Connection, record: PortableMemory) -> Outcome:
    """Tell what merging a record would do."""
    old = memories.with_id(db, record.id)
    if any(exclusions.tombstone_reason(db, one or "") for one in (record.id, record.source)):
        has_outlived = old and old.source not in (None, record.source)
        return Outcome.KNOWN if has_outlived else Outcome.FORGOTTEN
    if not old:
        return Outcome.STORED
    has_news = _has_later_text(record, old) or _later_fields(record, old)
    return Outcome.UPDATED if has_news else Outcome.KNOWN


class Merger:
    """Merges records. With `team`, only that project's facts can be added, changed or deleted.

    If it `trusts_pointers`, the records alone say which facts supersede or repeat others.
    """

    def __init__(
        self,
        db: Connection,
        settings: Settings,
        now: int,
        *,
        team: int | None = None,
        trusts_pointers: bool = False,
    ) -> None:
        self.db = db
        self.outcomes: Counter[Outcome] = Counter()
        # Whether text has been deleted or replaced, and so has to be purged.
        self.has_removed_text = False
        self._now, self._team = now, team
        self._trusts_pointers = trusts_pointers
        self._pipeline = Pipeline(db, settings, settings.model)
        self._places = Places(self._pipeline)

    def take(self, records: Iterable[Record]) -> None:
        for batch in batched(records, BATCH):
            with self._pipeline:
                for record in batch:
                    if isinstance(record, PortableMemory):
                        self.outcomes[self._memory(record)] += 1
                    elif isinstance(record, Deletion):
                        self._deletion(record)
                    elif isinstance(record, PortableProject) and self._team is None:
                        self._places.take(record)
                if self.has_removed_text:
                    purging.expect(self.db)
                if self._trusts_pointers:
                    self._pipeline.unsettled.clear()

    def finish(self) -> None:
        """Drop pointers to memories that did not come along, as with part of a store."""
        with self._pipeline as writer:
            for memory in upkeep.with_loose_ends(self.db):
                if not memories.version(self.db, memory.duplicate_of or memory.id):
                    memory.duplicate_of = None
                has_successor = memories.version(self.db, memory.superseded_by or memory.id)
                if not (memory.replaced_by or has_successor):
                    memory.superseded_by = None
                has_source = memory.source and memories.version(self.db, memory.source)
                front = projects.front_shelf(projects.project_of(memory.slot))
                writer.save(memory, None if has_source else front)

    def _memory(self, record: PortableMemory) -> Outcome:
        old = memories.with_id(self.db, record.id)
        if record.project_id in self._places.excluded or not self._may_touch(record.kind, old):
            return Outcome.EXCLUDED
        if self._team:
            record = sharing.from_team(record)
        result = outcome(self.db, record)
        if result == Outcome.STORED:
            self._store(record, None)
        elif old and result == Outcome.UPDATED:
            if _has_later_text(record, old):
                old = self._store(record, old)
            self._take_fields(record, old)
        elif old and result == Outcome.FORGOTTEN:
            self._delete([old.id])  # only now is it known to be of a forgotten exchange
        if result in (Outcome.STORED, Outcome.UPDATED):
            self._cut_again(record.source or record.id)
        return result

    def _cut_again(self, episode_id: str) -> None:
        has_cut, quoting = quotations.cut_again(self._pipeline, episode_id)
        self._delete(quoting)
        self.has_removed_text |= has_cut

    def _delete(self, ids: list[str], when: int = 0, reason: Reason = Reason.FORGOTTEN) -> None:
        if ids:
            forgetting.delete(self._pipeline, ids, when or self._now, reason)
            self.outcomes[Outcome.DELETED] += len(ids)
            self.has_removed_text = True

    def _store(self, record: PortableMemory, old: MemoryRecord | None) -> MemoryRecord:
        new = MemoryRecord(**{name: getattr(record, name) for name in MemoryRecord.model_fields})
        if record.is_status and new.fact_type == "change":
            new.fact_type = "status"
        new.author = self._places.label(new.author[: limits.LABEL_CHARS])
        new.session_id, new.device = clean(new.session_id), clean(new.device)
        if old:
            # A device on release 0.1.0 passes a fact on without its origin.
            new.origin = old.origin
            new.agent = old.agent if old.is_of_a_later_agent else new.agent or old.agent
            if not set(old.seen_in) <= set(new.seen_in):
                new.seen_in = sorted({*old.seen_in, *new.seen_in})
                self._pipeline.revise(new)
            if provenance(old) > provenance(new):
                new = new.model_copy(update={name: getattr(old, name) for name in PROVENANCE})
            self.has_removed_text |= record.revision > old.revision
            # A fact may have lost its triggers to an edit, so only their absence shows the release.
            is_lacking = "triggers" not in record.model_fields_set or old.kind != "fact"
            if old.has_details and not record.has_details and is_lacking:
                self._keep_details(new, old)
        number = self._team or self._places.number(record.project_id, record.project)
        source = memories.with_id(self.db, new.source)
        stands_alone = record.stands_alone or (old or new).pinned or not new.source
        in_front = stands_alone or (source and source.card_only)
        shelf = projects.front_shelf(number) if in_front else projects.back_shelf(number)
        draft = self._pipeline.prepare(new, as_given=True)
        if draft.memory.all_text != new.all_text and not self._team:
            self._pipeline.revise(draft.memory)  # what was masked here has to leave the target too
        stored = self._pipeline.store(draft, shelf)
        if stored.card_only:
            facts.bring_forward(self._pipeline, stored)
        if stored.quotes and exclusions.tombstone_reason(self.db, stored.quotes):
            quotations.clear(self._pipeline, stored.quotes)
            stored = memories.at_slot(self.db, stored.slot)
        return stored

    def _keep_details(self, new: MemoryRecord, old: MemoryRecord) -> None:
        """Keep what the device that changed a memory did not have, and send that out again."""
        for name in LESSON_FIELDS:
            setattr(new, name, getattr(old, name))
        if (old.fact_type, new.fact_type) == ("status", "change"):
            new.fact_type = "status"
        new.sender = old.sender
        if not new.card_only:
            own = [part for part in old.parts if part.kind != "wrapper"]
            new.parts, new.files_read = (
                [*own, *(new.parts or old.parts[len(own) :])],
                old.files_read,
            )
        new.source_size = max(new.source_size, old.source_size)
        if new.has_details:
            self._pipeline.revise(new)

    def _take_fields(self, record: PortableMemory, memory: MemoryRecord) -> None:
        if changes := _later_fields(record, memory):
            memory = memory.model_copy(update=changes)
            if "seen_in" in changes and memory.seen_in != record.seen_in:
                self._pipeline.revise(memory)  # so that the other device gets the whole
            if "replaced_by" in changes:
                memory.superseded_by = memory.replaced_by
            if memory.pinned:
                memory.duplicate_of = None  # as `pin` does
            front = projects.front_shelf(projects.project_of(memory.slot))
            self._pipeline.save(memory, front if memory.pinned else None)

    def _deletion(self, record: Deletion) -> None:
        old = memories.with_id(self.db, record.id)
        if not self._may_touch(record.kind, old):
            return
        drawn = [] if self._team else memories.pointing_at(self.db, "source", record.id)
        drawn = [one for one in drawn if not outliving.hand_on(self._pipeline, one, [record.id])]
        doomed = [memory.id for memory in (old, *drawn) if memory]
        self._delete(doomed, record.timestamp, Reason(record.reason))
        if not self._team:
            quotations.clear(self._pipeline, record.id)
        exclusions.add_tombstone(
            self.db, record.id, Reason(record.reason), record.timestamp, None, record.kind
        )
        if record.kind == quotations.SENTENCE:
            self._cut_again(quotations.episode_of(record.id))

    def _may_touch(self, kind: str | None, old: MemoryRecord | None) -> bool:
        if not self._team:
            return True
        is_teams = not old or (old.kind == "fact" and projects.project_of(old.slot) == self._team)
        return kind == "fact" and is_teams


def _has_later_text(record: PortableMemory, old: MemoryRecord) -> bool:
    """Of two copies of one version, the one that passed through an older release has less."""
    return (text_version(record), record.has_details) > (text_version(old), old.has_details)


def _later_fields(record: PortableMemory, old: MemoryRecord) -> dict[str, object]:
    is_fuller = provenance(record) > provenance(old)
    changes: dict[str, object] = {name: getattr(record, name) for name in PROVENANCE if is_fuller}
    if not set(record.seen_in) <= set(old.seen_in):
        changes["seen_in"] = sorted({*old.seen_in, *record.seen_in})
    for revision, value in REGISTERS.items():
        theirs, ours = ((getattr(m, revision), str(getattr(m, value))) for m in (record, old))
        if getattr(record, revision) and theirs > ours:
            changes |= {name: getattr(record, name) for name in (revision, value)}
    return changes
