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
    """List the entities, the most mentioned first."""
    return sorted(islice(_real(db, scope, kind, limit), limit), key=lambda entity: -entity.mentions)


def details(db: Connection, scope: Sequence[int], name: str, limit: int) -> Details:
    """Gather what is known of any word, listed or not. Superseded facts come last."""
    entity = entities.named(db, scope, name)
    wanted = Filter(scope, entity=name, without_duplicates=True)
    facts = selection.newest_first(db, replace(wanted, kind="fact", without_tentative=True))
    return Details(
        name=entity.name if entity else name,
        type=entity.type if entity else None,
        facts=sorted(facts, key=lambda fact: bool(fact.superseded_by))[:limit],
        exchanges=list(selection.newest_first(db, replace(wanted, kind="episode"), limit)),
    )


def pairs(db: Connection, scope: Sequence[int], names: Sequence[str]) -> Counter[tuple[int, int]]:
    """Count how often two of the names, given by their places, occur in one memory."""
    places = {name.lower(): place for place, name in enumerate(names)}
    counts: Counter[tuple[int, int]] = Counter()
    for project in scope:
        for group in entities.together(db, project, names, RECENT_MEMORIES):
            counts.update(combinations(sorted({places[name.lower()] for name in group}), 2))
    return counts


def _real(db: Connection, scope: Sequence[int], kind: str | None, limit: int) -> Iterator[Entity]:
    for entity in entities.most_mentioned(db, scope, kind, SPARE_ROWS + 5 * limit):
        if entity.type != NAME:
            yield entity
        elif mentions := _times_a_name(db, scope, entity):
            yield entity._replace(mentions=mentions)


def _times_a_name(db: Connection, scope: Sequence[int], entity: Entity) -> int:
    """Count a name's uses: 0 if it does not recur, is mostly lower case or is part of another."""
    terms = terms_of(entity.name)
    counts = lookup.term_counts(db, [projects.front_shelf(project) for project in scope], terms)
    holders = min((counts.get(term, 0) for term in terms), default=0)
    is_ascii = entity.name.isascii()
    if len(terms) == 1 and is_ascii:
        # At the start of a sentence a capital proves nothing, so such uses were not counted.
        return holders if 1 < holders <= entity.mentions / CAPITALISED_SHARE else 0
    if entity.mentions < 2 or (not is_ascii and entities.has_longer(db, scope, entity)):
        return 0
    return entity.mentions
