"""Keep an exchange's facts in step with it, and keep one current fact for one matter."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from sqlite3 import Connection

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import kinds
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.distill.drafts import Draft
from memlite_hooks.distill.facts import scope
from memlite_hooks.memory.lifecycle import kin, matters, replay
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import connection, exclusions, kinship, memories, projects, upkeep, usage
from memlite_hooks.store.exclusions import Reason


def is_unused(db: Connection, fact_id: str) -> bool:
    return not (memories.version(db, fact_id) or exclusions.tombstone_reason(db, fact_id))


def store(
    writer: Writer, source: MemoryRecord, drafts: Sequence[Draft], *, is_new: bool
) -> list[str]:
    """Make these the exchange's extracted facts. Returns the ids that still have to be settled."""
    db = writer.db
    old = {} if is_new else {f.id: f for f in memories.pointing_at(db, "source", source.id)}
    _keep_ids([draft.memory for draft in drafts], old)
    unsettled = []
    for draft in drafts:
        fact = draft.memory
        # An id is never used twice, though an edit that is undone gives the same fact again.
        while not is_new and exclusions.tombstone_reason(db, fact.id) == Reason.WITHDRAWN:
            fact.id = short_id(f"{fact.id}/again")
        before = old.pop(fact.id, None)
        fact.timestamp, fact.session_id = source.timestamp, source.session_id
        fact.source_size, fact.revision = source.source_size, source.revision
        if before and (before.edited or before.all_text == fact.all_text):
            continue
        if before:
            unsettled += release(writer, before)
            fact.keep_choices(before)
            fact.revision = max(fact.revision, before.revision)
            if (fact.revision, fact.source_size) <= (before.revision, before.source_size):
                writer.revise(fact)
            writer.replace(draft)
        elif not exclusions.tombstone_reason(db, fact.id):
            fact.muted = source.muted
            fact.superseded_by = fact.replaced_by = source.replaced_by
            own = projects.back_shelf(projects.project_of(source.slot))
            writer.insert(draft, projects.front_shelf(projects.GLOBAL) if is_global(fact) else own)
        unsettled.append(fact.id)
    # A fact that was promoted for recurring is no draft, but its exchange has it word for word.
    said = source.response + (source.prompt if source.sender == "user" else "")
    return unsettled + withdraw(
        writer, [fact for fact in old.values() if fact.response not in said]
    )


def withdraw(writer: Writer, facts: Iterable[MemoryRecord]) -> list[str]:
    """Take back facts that the rules drew, unless the user has adopted them. Returns the freed."""
    freed = []
    for fact in facts:
        if fact.origin in kinds.DRAWN and not (fact.edited or fact.pinned):
            freed += release(writer, fact, for_good=True)
            writer.delete(fact.id)
            exclusions.add_tombstone(
                writer.db, fact.id, Reason.WITHDRAWN, fact.timestamp, kind="fact"
            )
    return freed


def is_global(fact: MemoryRecord) -> bool:
    return fact.fact_type == "rule" and fact.said_by == "user" and scope.is_global(fact.response)


def _keep_ids(new: Sequence[MemoryRecord], old: Mapping[str, MemoryRecord]) -> None:
    """Give each fact the id that its words had, and so its pin and mute, if they have moved."""
    known = {fact.texts: fact.id for fact in old.values()}
    kept = [known.pop(fact.texts, None) for fact in new]
    for fact, earlier_id in zip(new, kept, strict=True):
        if earlier_id:
            fact.id = earlier_id
        elif fact.id in kept:
            fact.id = short_id(f"{fact.id}/{fact.response}")


def bring_forward(writer: Writer, episode: MemoryRecord) -> None:
    """Let an exchange's facts be recalled by themselves, once it is only its card."""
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
    """Fold and supersede among these facts and the current ones that share their matters."""
    found = (memories.with_id(writer.db, memory_id) for memory_id in dict.fromkeys(ids))
    by_project = defaultdict(list)
    for fact in found:
        if fact and fact.kind == "fact" and not (fact.superseded_by or fact.duplicate_of):
            by_project[projects.project_of(fact.slot)].append(fact)
    for project, every in by_project.items():
        writer.flush()
        changed = [fact for fact in every if not fact.is_tentative]
        ended = _settle(writer, project, changed) if changed else set()
        for fact in (fact for fact in every if fact.id not in ended):
            kin.link(writer.db, fact)


def _settle(writer: Writer, project: int, changed: list[MemoryRecord]) -> set[str]:
    """Settle some facts of one project. Returns the ids of all that no longer stand."""
    facts = {fact.id: fact for fact in (*_neighbours(writer.db, project, changed), *changed)}
    at_risk = facts if any(fact.is_by_model for fact in changed) else ()
    copies = (
        one for head in at_risk for one in memories.pointing_at(writer.db, "duplicate_of", head)
    )
    with_users_copy = {str(copy.duplicate_of) for copy in copies if copy.is_by_hand}
    outcomes = replay.run(facts.values(), {fact.id for fact in changed}, with_users_copy)
    for outcome in outcomes:
        if outcome.duplicate_of:
            fold(writer, facts[outcome.id], facts[outcome.duplicate_of])
        if outcome.superseded_by:
            memories.supersede(writer.db, outcome.id, outcome.superseded_by)
    return {one.id for one in outcomes if one.duplicate_of or one.superseded_by}


def settle_all(writer: Writer) -> None:
    """Settle every project's facts afresh, so that devices with the same facts agree.

    A digest of each project's is kept, so a run that was cut off is made up for.
    """
    db = writer.db
    settled = json.loads(connection.get_meta(db).get("replayed", "{}"))
    for project in projects.scope(db, None):
        digest = upkeep.digest_of_facts(db, project)
        if settled.get(str(project), "") == digest:
            continue
        stored = {fact.id: fact for fact in upkeep.facts(db, project)}
        replayed = replay.run(stored.values(), stored.keys())
        with writer:
            # The comparing held no lock. If the worker has written since, the next run does it.
            if digest == upkeep.digest_of_facts(db, project):
                for fact in (fact for fact in replayed if fact != stored[fact.id]):
                    writer.save(fact)
                settled[str(project)] = upkeep.digest_of_facts(db, project)
                connection.set_meta(db, replayed=json.dumps(settled))


def fold(writer: Writer, duplicate: MemoryRecord, head: MemoryRecord) -> None:
    """Fold a duplicate into its head. It stays as a record, and is never found or injected."""
    is_unasked = not head.edited or (head.is_by_model and head.source)
    if duplicate.muted and is_unasked:
        memories.set_muted(writer.db, head.id, True)
    usage.inherit(writer.db, head.id, duplicate.id)
    memories.fold(writer.db, duplicate.id, head.id)
    if duplicate.kind == "fact":
        kinship.join(writer.db, duplicate.id, head.id)
    writer.unindex(duplicate)


def _neighbours(db: Connection, project: int, facts: list[MemoryRecord]) -> list[MemoryRecord]:
    """Load the newest current facts that share a telling term with any of these."""
    holders: dict[str, list[int]] = {t: [] for fact in facts for t in matters.related_terms(fact)}
    for slot, terms in upkeep.current_facts(db, project):
        for term in holders.keys() & terms.split():
            holders[term].append(slot)
    leads = {t for fact in facts for t in matters.leads(fact, lambda term: len(holders[term]))}
    slots = {slot for term in leads for slot in holders.get(term, [])[: matters.MOST_PER_TERM]}
    return [memories.at_slot(db, slot) for slot in slots - {fact.slot for fact in facts}]
