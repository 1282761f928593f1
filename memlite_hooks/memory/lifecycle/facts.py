"""Keep an exchange's facts in step with it, and keep one current fact for one matter."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.distill.drafts import Draft
from memlite_hooks.memory.lifecycle import matters
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import exclusions, memories, projects, upkeep, usage


def store(
    writer: Writer, source: MemoryRecord, drafts: Sequence[Draft], *, is_new: bool
) -> list[str]:
    """Make these the exchange's extracted facts. Returns the ids that still have to be settled."""
    db = writer.db
    old = {} if is_new else {f.id: f for f in memories.pointing_at(db, "source", source.id)}
    unsettled = []
    for draft in drafts:
        fact = draft.memory
        # An id is never used twice, though an edit that is undone gives the same fact again.
        while not is_new and exclusions.tombstone_reason(db, fact.id) == exclusions.WITHDRAWN:
            fact.id = short_id(f"{fact.id}/again")
        before = old.pop(fact.id, None)
        fact.timestamp, fact.session_id = source.timestamp, source.session_id
        fact.source_size, fact.revision = source.source_size, source.revision
        if before and (before.edited or before.texts == fact.texts):
            continue
        if before:
            unsettled += release(writer, before)
            fact.keep_choices(before)
            fact.revision = max(fact.revision, before.revision)
            if (fact.revision, fact.source_size) <= (before.revision, before.source_size):
                writer.revise(fact)
            writer.replace(draft)
        elif not exclusions.tombstone_reason(db, fact.id):
            writer.insert(draft, projects.back_shelf(projects.project_of(source.slot)))
        unsettled.append(fact.id)
    # One that was edited, pinned or promoted does not depend on being extracted again.
    for fact in old.values():
        if (
            not (fact.edited or fact.pinned)
            and fact.response not in source.prompt + source.response
        ):
            unsettled += release(writer, fact, for_good=True)
            writer.delete(fact.id)
            exclusions.add_tombstone(
                db, fact.id, exclusions.WITHDRAWN, fact.timestamp, None, "fact"
            )
    return unsettled


def bring_forward(writer: Writer, episode: MemoryRecord) -> None:
    """Once an exchange is only its card, its facts can no longer be recalled through it."""
    project = projects.project_of(episode.slot)
    for fact in memories.pointing_at(writer.db, "source", episode.id):
        if projects.shelf_of(fact.slot) == projects.back_shelf(project):
            writer.save(fact, projects.front_shelf(project))


def release(writer: Writer, memory: MemoryRecord, *, for_good: bool = False) -> list[str]:
    """Make current again what was folded into a memory or superseded by it. Returns the ids.

    What the user had it supersede stays so, unless it is going `for_good`.
    """
    freed = []
    for pointer in ("duplicate_of", "superseded_by"):
        for other in memories.pointing_at(writer.db, pointer, memory.id):
            if pointer == "superseded_by" and other.replaced_by:
                if not for_good:
                    continue
                other.replaced_by = memory.replaced_by
                other.state_revision += 1
            setattr(other, pointer, None)
            other.superseded_by = other.superseded_by or memory.superseded_by
            writer.save(other)
            freed.append(other.id)
    return freed


def settle(writer: Writer, ids: Iterable[str]) -> None:
    """Compare these facts with the current ones of their project."""
    found = (memories.with_id(writer.db, memory_id) for memory_id in dict.fromkeys(ids))
    facts = sorted((f for f in found if f and f.kind == "fact"), key=lambda fact: fact.slot)
    if facts:
        writer.flush()
    for project, group in groupby(facts, lambda fact: projects.project_of(fact.slot)):
        _Settling(writer, project).run(sorted(group, key=matters.order))


def fold(writer: Writer, duplicate: MemoryRecord, head: MemoryRecord) -> None:
    """The duplicate stays as a record of when it was said, and is never found or injected."""
    if duplicate.muted and not head.edited:
        memories.set_muted(writer.db, head.id, True)
    usage.inherit(writer.db, head.id, duplicate.id)
    memories.fold(writer.db, duplicate.id, head.id)
    writer.unindex(duplicate)


class _Settling:
    def __init__(self, writer: Writer, project: int) -> None:
        self.writer = writer
        self.project = project
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._current: dict[int, MemoryRecord | None] = {}

    def run(self, facts: Sequence[MemoryRecord]) -> None:
        wanted = {term for fact in facts for term in matters.related_terms(fact)}
        for slot, terms in upkeep.current_facts(self.writer.db, self.project):
            for term in wanted.intersection(terms.split()):
                self._holders[term].append(slot)
        for fact in facts:
            for slot in self._neighbours(fact):
                mine, other = self._load(fact.slot), self._load(slot)
                if mine and other and (verdict := matters.judge(mine, other)):
                    self._carry_out(verdict)

    def _neighbours(self, fact: MemoryRecord) -> list[int]:
        terms = matters.leads(fact, lambda term: len(self._holders[term]))
        found = {slot for term in terms for slot in self._holders[term][: matters.MOST_PER_TERM]}
        return sorted(found - {fact.slot})

    def _load(self, slot: int) -> MemoryRecord | None:
        if slot not in self._current:
            fact = memories.at_slot(self.writer.db, slot)
            self._current[slot] = None if fact.superseded_by or fact.duplicate_of else fact
        return self._current[slot]

    def _carry_out(self, verdict: matters.Verdict) -> None:
        outcome, loser, winner = verdict
        if outcome == matters.FOLDED:
            fold(self.writer, loser, winner)
        else:
            memories.supersede(self.writer.db, loser.id, winner.id)
        self._current[loser.slot] = None
