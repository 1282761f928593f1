"""Which facts are about one matter, and which of two then stands. Nothing here is stored."""

from collections.abc import Callable
from typing import NamedTuple

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import claims, kinds, relations

# Only a brief statement can be replaced by one that shares a single term with it.
BRIEF_CLAIM = 10
MOST_PER_TERM = 40


class Verdict(NamedTuple):
    loser: MemoryRecord
    winner: MemoryRecord
    is_duplicate: bool  # otherwise the loser is superseded


def order(fact: MemoryRecord) -> tuple[int, str]:
    """Give the key that sorts facts by age, the same on every device."""
    return fact.timestamp, fact.id


def related_terms(fact: MemoryRecord) -> frozenset[str]:
    return relations.related_terms(_claim(fact))


def leads(fact: MemoryRecord, holders: Callable[[str], int]) -> frozenset[str]:
    """Pick the related terms that are worth looking up. `holders` counts the facts with a term."""
    claim = _claim(fact)
    if len(claim.terms) > BRIEF_CLAIM or fact.fact_type in kinds.EVENTS:
        shared = sorted(term for term in claim.terms if holders(term))
        return claim.rejected | {min(shared, key=holders, default="")}
    return related_terms(fact)


def judge(one: MemoryRecord, other: MemoryRecord) -> Verdict | None:
    older, newer = sorted((one, other), key=order)
    relation = relations.between(_claim(newer), _claim(older))
    if relation == relations.REPEATS and not (older.pinned and newer.pinned):
        duplicate, head = sorted((older, newer), key=_standing)
        if head.is_by_model and duplicate.is_by_hand:
            duplicate, head = head, duplicate
        return None if _has_more_cues(duplicate, head) else Verdict(duplicate, head, True)
    if relation == relations.REPLACES and _may_replace(newer, older):
        return Verdict(older, newer, is_duplicate=False)
    return None


def _has_more_cues(duplicate: MemoryRecord, head: MemoryRecord) -> bool:
    """Whether folding would lose a moment that someone chose for it."""
    has_own = set(duplicate.triggers.every) - set(head.triggers.every)
    return duplicate.edited and bool(has_own or (duplicate.standing and not head.is_standing))


def _claim(fact: MemoryRecord) -> claims.Claim:
    """Read what a fact claims. An event, such as a cause and its fix, needs its title for that."""
    if fact.fact_type in kinds.EVENTS:
        return claims.read(f"{fact.prompt} {fact.response}", whole=True)
    return claims.read(fact.response, whole=False)


def _standing(fact: MemoryRecord) -> tuple[object, ...]:
    is_rule = fact.fact_type == "rule" and not fact.is_tentative
    rank = (fact.pinned, is_rule, fact.edited, not fact.is_tentative, fact.said_by == "user")
    return *rank, *order(fact)


def _may_replace(newer: MemoryRecord, older: MemoryRecord) -> bool:
    """Whether it may supersede. The assistant cannot overrule the user, nor one bug another."""
    same_breath = newer.source is not None and newer.source == older.source
    outranked = older.said_by == "user" and newer.said_by != "user"
    outranked |= newer.is_by_model and (older.is_by_hand or older.from_team != newer.from_team)
    restored = older.state_revision > newer.timestamp
    is_event = newer.fact_type in kinds.EVENTS or older.fact_type in kinds.EVENTS
    # One sentence can hold of two files with different values.
    files = [set(fact.triggers.files) for fact in (newer, older) if fact.edited]
    is_elsewhere = len(files) == 2 and all(files) and files[0].isdisjoint(files[1])
    return not (same_breath or restored or outranked or is_event or is_elsewhere)
