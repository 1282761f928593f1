"""Notice that a lesson has come up again, perhaps in other words. Nothing is folded by it."""

import re
from math import log, sqrt
from sqlite3 import Connection

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import claims, kinds, relations, triggers
from memlite_hooks.base.text.routine import ROUTINE
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill.card import GENERIC
from memlite_hooks.store import kinship, lessons, lookup, projects, upkeep

# A lesson's rarest terms are looked up, each for its newest holders, and the best are compared.
RAREST_TERMS, MOST_PER_TERM, MOST_COMPARED = 5, 30, 4
# The cosine of two lessons' terms, weighted by their rarity, from which they are kin.
ALIKE = 0.42
FEWEST_SHARED = 2
# The share of its subject's terms that a rule has in common with another at the same action.
SAME_SUBJECT, MOST_RULES = 0.3, 60
REPEATING = re.compile(r"\bagain\b|told you|i said|many times|说过|說過|多少次")
COMPLAINING = frozenset(
    terms_of(
        "ask asking told said say stop wait ok permission want put add keep 说过 说了 多少 少次"
    )
)


def link(db: Connection, fact: MemoryRecord) -> None:
    """Put an indexed fact into the kin of the one that is most like it, if any is like enough."""
    # Two changes to one thing are two changes.
    if fact.fact_type == "status":
        return
    if other := _same_trap(db, fact) or _same_objection(db, fact) or _most_alike(db, fact):
        kinship.join(db, fact.id, other)


def _same_objection(db: Connection, fact: MemoryRecord) -> str | None:
    """Find another of the user's rules that has the same action or subject, and so says the same.

    One of the two is enough where the user complains of having said it before.
    """
    if fact.fact_type != "rule" or fact.edited or fact.importance_score < kinds.LIKELY:
        return None
    own, is_repeat = _subject(fact), REPEATING.search(fact.response.lower())
    scored = []
    for other in upkeep.latest_rules(db, projects.project_of(fact.slot), MOST_RULES):
        theirs = _subject(other)
        at_action = not set(fact.triggers.every).isdisjoint(other.triggers.every)
        overlap = len(own & theirs) / min(len(own), len(theirs)) if own and theirs else 0
        # With no subject but the action, each objects to the action itself.
        is_same = at_action and (overlap >= SAME_SUBJECT or not (own or theirs))
        is_meant = is_repeat and overlap and other.timestamp < fact.timestamp
        if other.id != fact.id and other.importance_score >= kinds.LIKELY and (is_same or is_meant):
            scored.append((overlap + at_action, other.id))
    return max(scored)[1] if scored else None


def _subject(rule: MemoryRecord) -> set[str]:
    action = terms_of(" ".join(rule.triggers.commands))
    return set(terms_of(rule.response)).difference(action, GENERIC, ROUTINE, COMPLAINING)


def _same_trap(db: Connection, fact: MemoryRecord) -> str | None:
    if fact.edited or not fact.triggers.errors:
        return None
    keys = triggers.keys([], [], fact.triggers.errors)
    found = lessons.with_keys(db, [projects.project_of(fact.slot)], keys)
    rows = lessons.at_slots(db, {slot for slots in found.values() for slot in slots} - {fact.slot})
    return next((str(row["id"]) for row in rows if not row["edited"]), None)


def _most_alike(db: Connection, fact: MemoryRecord) -> str | None:
    project = projects.project_of(fact.slot)
    shelves = [projects.front_shelf(project), projects.back_shelf(project)]
    own = set(terms_of(f"{fact.prompt} {fact.response}"))
    counts = lookup.term_counts(db, shelves, own)
    shared: dict[int, int] = {}
    # A term that only its own exchange has leads nowhere.
    for term in sorted((t for t in own if counts.get(t, 0) > 2), key=counts.__getitem__)[
        :RAREST_TERMS
    ]:
        for shelf in shelves if fact.edited else shelves[1:]:
            for slot in lessons.with_term(db, shelf, term, MOST_PER_TERM):
                shared[slot] = shared.get(slot, 0) + 1
    shared.pop(fact.slot, None)
    likely = [slot for slot, count in shared.items() if count >= FEWEST_SHARED]
    best = sorted(likely, key=lambda slot: (shared[slot], slot))[-MOST_COMPARED:]
    scored = []
    for row in lessons.at_slots(db, best) if best else ():
        is_apart = row["fact_type"] == "status" or (fact.source and row["source"] == fact.source)
        if not is_apart and row["said_by"] == fact.said_by:
            other = set(terms_of(f"{row['prompt']} {row['response']}"))
            counts |= lookup.term_counts(db, shelves, other - own)
            likeness = _cosine(own, other, counts)
            if likeness >= ALIKE and _agree(fact.response, row["response"]):
                scored.append((likeness, str(row["id"])))
    return max(scored)[1] if scored else None


def _cosine(one: set[str], other: set[str], counts: dict[str, int]) -> float:
    total = counts.get(lookup.ALL_MEMORIES, 0) + 10

    def mass(terms: set[str]) -> float:
        return sum(log(total / (counts.get(term, 0) + 1)) ** 2 for term in terms)

    return mass(one & other) / sqrt(mass(one) * mass(other))


def _agree(one: str, other: str) -> bool:
    """Whether neither denies what the other says, nor gives another number."""
    first, second = claims.read(one), claims.read(other)
    numbers = [{term for term in claim.terms if term.isdigit()} for claim in (first, second)]
    has_other_number = all(numbers) and numbers[0].isdisjoint(numbers[1])
    is_brief = min(len(first.terms), len(second.terms)) <= claims.SPARE_TERMS
    # "You committed it again" and "don't commit it" agree, though only one has a negation.
    is_complaint = any("again" in text.lower() for text in (one, other))
    is_opposite = first.negated != second.negated and not is_complaint
    replaces = relations.between(first, second) == relations.REPLACES and not is_complaint
    return not replaces and not (is_brief and (is_opposite or has_other_number))
