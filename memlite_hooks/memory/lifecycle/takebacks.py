"""What a later turn ends: a turn that is rewound, a rule that is taken back, a fix that is undone.

Nothing is deleted, and what the user has restored by hand is left alone.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import kinds
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import passages, retractions, reversals
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import lookup, memories, projects

MOST_TERMS, MOST_PER_TERM, MOST_COMPARED = 12, 300, 30
# The share of what a reversal names that one sentence of the earlier turn must have.
NAMED_SHARE = 0.5
BRIEF_SENTENCES = 8


def rewind(writer: Writer, rewound: Iterable[str], resumed: Iterable[str]) -> None:
    """Supersede the turns that were rewound, with their facts, and restore those that went on."""
    db, unsettled = writer.db, []
    retried: dict[str, int] = {}
    for memory in _with_facts(db, rewound):
        if not (memory.replaced_by or _is_restored(memory)):
            freed = facts.release(writer, memory, for_good=True)
            reverted = memories.pointing_at(db, "reverted_by", memory.id)
            for earlier in reverted:
                memories.set_reverted(db, earlier.id, None)
            if memory.kind == "episode" and (freed or reverted):
                retried[memory.session_id] = memory.timestamp
            unsettled += freed
            _set_successor(writer, memory, kinds.REWOUND)
    for memory in _with_facts(db, resumed):
        if memory.replaced_by == kinds.REWOUND:
            _set_successor(writer, memory, None)
            unsettled.append(memory.id)
    facts.settle(writer, unsettled)
    # The turn that took its place may take back the same thing.
    writer.flush()
    for session_id, since in retried.items():
        for slot in lookup.session_slots(db, session_id, since):
            if (later := memories.at_slot(db, slot)).kind == "episode":
                apply(writer, later)


def may_take_back(prompt: str, response: str) -> bool:
    """Tell from its prose alone whether a turn is worth `apply`."""
    return any(retractions.find(prompt)) or reversals.undone(prompt, response) is not None


def apply(writer: Writer, episode: MemoryRecord) -> None:
    """Carry out what a stored and indexed exchange takes back. Repeating it changes nothing."""
    if episode.replaced_by:
        return
    for rule in list(_retracted(writer.db, episode)):
        memories.supersede_by_hand(writer.db, rule.id, episode.id, 0)
    earlier = _reverted(writer.db, episode)
    if earlier and not memories.pointing_at(writer.db, "reverted_by", episode.id):
        mark_reverted(writer.db, earlier, episode.id)


def mark_reverted(db: Connection, episode: MemoryRecord, by: str | None) -> None:
    """Mark an exchange, and the facts in which the assistant reported its work."""
    drawn = memories.pointing_at(db, "source", episode.id)
    for memory in (episode, *(fact for fact in drawn if fact.fact_type in kinds.EVENTS)):
        if not (by and _is_restored(memory)):
            memories.set_reverted(db, memory.id, by)


def _is_restored(memory: MemoryRecord) -> bool:
    """Whether the user has set its state. Their revisions are times, and ours only count up."""
    return memory.state_revision >= memory.timestamp > 0


def _with_facts(db: Connection, ids: Iterable[str]) -> Iterator[MemoryRecord]:
    for memory_id in sorted(ids):
        own = [fact.id for fact in memories.pointing_at(db, "source", memory_id)]
        kept = filter(None, (memories.with_id(db, one) for one in (memory_id, *own)))
        yield from (one for one in kept if not (one.source and (one.pinned or one.edited)))


def _set_successor(writer: Writer, memory: MemoryRecord, successor: str | None) -> None:
    memory.superseded_by = memory.replaced_by = successor
    memory.duplicate_of = None
    memory.state_revision += 1
    writer.save(memory)


def _retracted(db: Connection, episode: MemoryRecord) -> Iterator[MemoryRecord]:
    said = [episode.prompt] if episode.sender == "user" else []
    said += [part.text for part in episode.parts if part.kind in ("answer", "refusal")]
    if not (found := [one for text in said for one in retractions.find(text)]):
        return
    if memories.pointing_at(db, "superseded_by", episode.id):
        return  # or a second look would take the next best rule too
    scope = (projects.project_of(episode.slot), projects.GLOBAL)
    stored = (memories.with_id(db, row["id"]) for n in scope for row in lookup.rules(db, n, 0))
    rules = [rule for rule in stored if rule and rule.timestamp < episode.timestamp]
    for retraction in found:
        if retraction.subject:
            fits = [retraction.fit(rule.response) for rule in rules]
            named = [rule for rule, fit in zip(rules, fits, strict=True) if 0 < fit == max(fits)]
        else:
            last = memories.before(db, episode.session_id, episode.timestamp)
            own = [rule for rule in rules if last and rule.source == last.id]
            named = own if retraction.ends == "any" and len(own) == 1 else []
        # A colleague's rule is not this user's to end for the team.
        yield from (rule for rule in named if not (rule.from_team or _is_restored(rule)))


def _reverted(db: Connection, episode: MemoryRecord) -> MemoryRecord | None:
    has_acted = bool(episode.files) or any(part.kind == "commit" for part in episode.parts)
    subjects = reversals.undone(episode.prompt, episode.response, has_acted=has_acted)
    if subjects is None:
        return None
    last = memories.before(db, episode.session_id, episode.timestamp)
    options = [*_sharing_terms(db, episode, frozenset().union(*subjects)), *filter(None, [last])]
    edited = [one for one in options if one.files and one.timestamp < episode.timestamp]
    # It may have been undone by a command, which edits no file that we see.
    same_files = [one for one in edited if not episode.files or set(one.files) & set(episode.files)]
    if not subjects:
        return last if last in same_files else None
    rated = [(_fit(one, subjects, bool(episode.files)), one.timestamp, one) for one in same_files]
    fit, _, best = max(rated, key=lambda rating: rating[:2], default=(0, 0, None))
    return best if fit else None


def _sharing_terms(
    db: Connection, episode: MemoryRecord, subject: frozenset[str]
) -> list[MemoryRecord]:
    shelf = projects.shelf_of(episode.slot)
    terms = sorted(subject)[:MOST_TERMS]
    holders = [lookup.slots_with(db, shelf, term, MOST_PER_TERM) for term in terms]
    evidence: Counter[int] = Counter()
    for slots in holders:
        evidence.update(dict.fromkeys(slots, MOST_PER_TERM // max(1, len(slots))))
    found = (memories.at_slot(db, slot) for slot, _ in evidence.most_common(MOST_COMPARED))
    return [memory for memory in found if memory.kind == "episode"]


def _fit(earlier: MemoryRecord, subjects: list[frozenset[str]], shares_a_file: bool) -> int:
    """Count the terms of a subject that one sentence of a turn has, or 0 if that may be chance."""
    told = [p for p in passages.of_memory(earlier) if not p.in_prompt and p.part in ("", "commit")]
    # A long turn has nearly any one word somewhere.
    is_brief = len(told) <= BRIEF_SENTENCES
    asked = terms_of(earlier.prompt[:200]) if is_brief else []
    fewest = 1 if is_brief and shares_a_file else 2
    counts = [
        (len(subject.intersection([*asked, *passage.terms])), len(subject))
        for subject in subjects
        for passage in told
    ]
    return max((n for n, size in counts if n >= max(fewest, NAMED_SHARE * size)), default=0)
