"""Keep an exchange's facts in step with it, and keep one current fact for one matter."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby

from memlite_hooks.distill.drafts import Draft
from memlite_hooks.records import MemoryRecord
from memlite_hooks.store import exclusions, memories, projects, upkeep, usage
from memlite_hooks.text import claims, kinds, relations
from memlite_hooks.writing import Writer

FOLDED, SUPERSEDED = "folded", "superseded"
# Only a brief statement can be replaced by one that shares a single term with it.
BRIEF_CLAIM = 10
MOST_PER_TERM = 40


def store(
    writer: Writer, source: MemoryRecord, drafts: Sequence[Draft], *, is_new: bool
) -> list[str]:
    """Make these the exchange's extracted facts. Returns the ids that still have to be settled."""
    db = writer.db
    old = {} if is_new else {f.id: f for f in memories.pointing_at(db, "source", source.id)}
    unsettled = []
    for draft in drafts:
        fact, before = draft.memory, old.pop(draft.memory.id, None)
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


def release(writer: Writer, memory: MemoryRecord, *, for_good: bool = False) -> list[str]:
    """Make current again what was folded into a memory or superseded by it. Returns the ids.

    What the user had it supersede stays so, unless it is going `for_good`.
    """
    freed = []
    for pointer in ("duplicate_of", "superseded_by"):
        for other in memories.pointing_at(writer.db, pointer, memory.id):
            if pointer == "superseded_by" and other.state_revision:
                if not for_good:
                    continue
                other.state_revision += 1
            setattr(other, pointer, None)
            other.superseded_by = other.superseded_by or memory.superseded_by
            writer.save(other)
            freed.append(other.id)
    return freed


def settle(writer: Writer, ids: Iterable[str]) -> Counter[str]:
    """Compare these facts with the current ones of their project. Returns what came of it."""
    found = (memories.with_id(writer.db, memory_id) for memory_id in dict.fromkeys(ids))
    facts = sorted((f for f in found if f and f.kind == "fact"), key=lambda fact: fact.slot)
    outcomes: Counter[str] = Counter()
    if facts:
        writer.flush()
    for project, group in groupby(facts, lambda fact: projects.project_of(fact.slot)):
        outcomes += Matters(writer, project).settle(sorted(group, key=_order))
    return outcomes


def fold(writer: Writer, duplicate: MemoryRecord, head: MemoryRecord) -> None:
    """The duplicate stays as a record of when it was said, and is never found or injected."""
    if duplicate.muted and not head.edited:
        memories.set_muted(writer.db, head.id, True)
    usage.inherit(writer.db, head.id, duplicate.id)
    memories.fold(writer.db, duplicate.id, head.id)
    writer.unindex(duplicate)


class Matters:
    def __init__(self, writer: Writer, project: int) -> None:
        self.writer = writer
        self.project = project
        self.outcomes: Counter[str] = Counter()
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._current: dict[int, MemoryRecord | None] = {}

    def settle(self, facts: Sequence[MemoryRecord]) -> Counter[str]:
        wanted = {term for fact in facts for term in relations.related_terms(_claim(fact))}
        for slot, terms in upkeep.current_facts(self.writer.db, self.project):
            for term in wanted.intersection(terms.split()):
                self._holders[term].append(slot)
        for fact in facts:
            for slot in self._neighbours(fact):
                mine, other = self._load(fact.slot), self._load(slot)
                if mine and other and mine is not other:
                    self._compare(*sorted((mine, other), key=_order))
        return self.outcomes

    def _neighbours(self, fact: MemoryRecord) -> list[int]:
        claim = _claim(fact)
        terms = relations.related_terms(claim)
        if len(claim.terms) > BRIEF_CLAIM or fact.fact_type in kinds.EVENTS:
            rarest = min(sorted(claim.terms), key=lambda term: len(self._holders[term]), default="")
            terms = claim.rejected | {rarest}
        return sorted({slot for term in terms for slot in self._holders[term][:MOST_PER_TERM]})

    def _load(self, slot: int) -> MemoryRecord | None:
        if slot not in self._current:
            fact = memories.at_slot(self.writer.db, slot)
            self._current[slot] = None if fact.superseded_by or fact.duplicate_of else fact
        return self._current[slot]

    def _compare(self, older: MemoryRecord, newer: MemoryRecord) -> None:
        relation = relations.between(_claim(newer), _claim(older))
        if relation == relations.REPEATS and not (older.pinned and newer.pinned):
            duplicate, head = sorted((older, newer), key=_standing)
            fold(self.writer, duplicate, head)
            self._current[duplicate.slot] = None
            self.outcomes[FOLDED] += 1
        elif relation == relations.REPLACES and _may_replace(newer, older):
            memories.supersede(self.writer.db, older.id, newer.id)
            self._current[older.slot] = None
            self.outcomes[SUPERSEDED] += 1


def _claim(fact: MemoryRecord) -> claims.Claim:
    """A cause and its fix, or any other event, say little without their title."""
    with_title = fact.fact_type in kinds.EVENTS
    return claims.read(
        f"{fact.prompt} {fact.response}" if with_title else fact.response, whole=with_title
    )


def _order(fact: MemoryRecord) -> tuple[int, str]:
    """The same on every device."""
    return fact.timestamp, fact.id


def _standing(fact: MemoryRecord) -> tuple[object, ...]:
    return fact.pinned, fact.fact_type == "rule", fact.edited, fact.said_by == "user", *_order(fact)


def _may_replace(newer: MemoryRecord, older: MemoryRecord) -> bool:
    """The assistant cannot overrule the user, and two bugs can have like causes."""
    same_breath = newer.source is not None and newer.source == older.source
    outranked = older.said_by == "user" and newer.said_by != "user"
    restored = older.state_revision > newer.timestamp
    return not (
        same_breath or restored or outranked or kinds.EVENTS & {newer.fact_type, older.fact_type}
    )
