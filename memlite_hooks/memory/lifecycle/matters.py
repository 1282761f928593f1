"""Which facts are about one matter, and which of two then stands. Nothing here is stored."""

from collections.abc import Callable
from typing import NamedTuple

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import claims, kinds, relations

FOLDED, SUPERSEDED = "folded", "superseded"
# Only a brief statement can be replaced by one that shares a single term with it.
BRIEF_CLAIM = 10
MOST_PER_TERM = 40


class Verdict(NamedTuple):
    outcome: str
    loser: MemoryRecord
    winner: MemoryRecord


def order(fact: MemoryRecord) -> tuple[int, str]:
    """The same on every device."""
    return fact.timestamp, fact.id


def related_terms(fact: MemoryRecord) -> frozenset[str]:
    return relations.related_terms(_claim(fact))


def leads(fact: MemoryRecord, holders: Callable[[str], int]) -> frozenset[str]:
    """The related terms that are worth looking up. `holders` counts the facts with a term."""
    claim = _claim(fact)
    if len(claim.terms) > BRIEF_CLAIM or fact.fact_type in kinds.EVENTS:
        return claim.rejected | {min(sorted(claim.terms), key=holders, default="")}
    return related_terms(fact)


def judge(one: MemoryRecord, other: MemoryRecord) -> Verdict | None:
    older, newer = sorted((one, other), key=order)
    relation = relations.between(_claim(newer), _claim(older))
    if relation == relations.REPEATS and not (older.pinned and newer.pinned):
        duplicate, head = sorted((older, newer), key=_standing)
        return Verdict(FOLDED, duplicate, head)
    if relation == relations.REPLACES and _may_replace(newer, older):
        return Verdict(SUPERSEDED, older, newer)
    return None


def _claim(fact: MemoryRecord) -> claims.Claim:
    """A cause and its fix, or any other event, say little without their title."""
    with_title = fact.fact_type in kinds.EVENTS
    return claims.read(
        f"{fact.prompt} {fact.response}" if with_title else fact.response, whole=with_title
    )


def _standing(fact: MemoryRecord) -> tuple[object, ...]:
    return fact.pinned, fact.fact_type == "rule", fact.edited, fact.said_by == "user", *order(fact)


def _may_replace(newer: MemoryRecord, older: MemoryRecord) -> bool:
    """The assistant cannot overrule the user, and two bugs can have like causes."""
    same_breath = newer.source is not None and newer.source == older.source
    outranked = older.said_by == "user" and newer.said_by != "user"
    restored = older.state_revision > newer.timestamp
    return not (
        same_breath or restored or outranked or kinds.EVENTS & {newer.fact_type, older.fact_type}
    )
