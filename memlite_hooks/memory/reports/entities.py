"""The things that a project talks about, and what is known about one of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from sqlite3 import Connection

from pydantic import BaseModel

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill.entities import NAME
from memlite_hooks.store import entities, lookup, projects, selection
from memlite_hooks.store.entities import Entity
from memlite_hooks.store.selection import Filter

# A name has its capital in at least this share of the memories that hold its word.
CAPITALISED_SHARE = 0.4
SPARE_ROWS = 1_000
# Memories of each project that are looked at for names that occur together.
RECENT_MEMORIES = 3_000


class Details(BaseModel):
    name: str
    type: str | None
    facts: list[MemoryRecord]
    exchanges: list[MemoryRecord]


def listed(db: Connection, scope: Sequence[int], kind: str | None, limit: int) -> list[Entity]:
    """The most mentioned first."""
    return sorted(islice(_real(db, scope, kind, limit), limit), key=lambda entity: -entity.mentions)


def details(db: Connection, scope: Sequence[int], name: str, limit: int) -> Details:
    """Any word will do, listed or not. Superseded facts come last."""
    entity = entities.named(db, scope, name)
    wanted = Filter(scope, entity=name, without_duplicates=True)
    facts = selection.newest_first(db, replace(wanted, kind="fact"))
    return Details(
        name=entity.name if entity else name,
        type=entity.type if entity else None,
        facts=sorted(facts, key=lambda fact: bool(fact.superseded_by))[:limit],
        exchanges=list(selection.newest_first(db, replace(wanted, kind="episode"), limit)),
    )


def pairs(db: Connection, scope: Sequence[int], names: Sequence[str]) -> Counter[tuple[int, int]]:
    """How often two of the names, given by their places, occur in one memory."""
    places = {name.lower(): place for place, name in enumerate(names)}
    groups = (
        g for project in scope for g in entities.together(db, project, names, RECENT_MEMORIES)
    )
    return Counter(
        pair
        for g in groups
        for pair in combinations(sorted({places[name.lower()] for name in g}), 2)
    )


def _real(db: Connection, scope: Sequence[int], kind: str | None, limit: int) -> Iterator[Entity]:
    shelves = [projects.front_shelf(project) for project in scope]
    for entity in entities.most_mentioned(db, scope, kind, SPARE_ROWS + 5 * limit):
        if entity.type != NAME:
            yield entity
        elif mentions := _times_a_name(db, scope, shelves, entity):
            yield entity._replace(mentions=mentions)


def _times_a_name(
    db: Connection, scope: Sequence[int], shelves: Sequence[int], entity: Entity
) -> int:
    """Zero for a word that does not recur, mostly has no capital, or is part of a longer name."""
    terms = terms_of(entity.name)
    counts = lookup.term_counts(db, shelves, terms)
    holders = min((counts.get(term, 0) for term in terms), default=0)
    if len(terms) == 1 and entity.name.isascii():
        # At the start of a sentence a capital proves nothing, so such uses were not counted.
        return holders if 1 < holders <= entity.mentions / CAPITALISED_SHARE else 0
    if entity.mentions < 2:
        return 0
    return (
        0
        if not entity.name.isascii() and entities.has_longer(db, scope, entity)
        else entity.mentions
    )
