"""Search as a person asks for it: the same ranking as the hook, with no gate."""

from dataclasses import replace
from itertools import islice
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.config import Settings
from memlite_hooks.recall import excerpt
from memlite_hooks.recall.query import Query
from memlite_hooks.recall.ranking import Candidate, Ranking
from memlite_hooks.records import Memory
from memlite_hooks.store import memories, projects, selection
from memlite_hooks.store.selection import Filter
from memlite_hooks.text.unicode import shorten

FEWEST_CANDIDATES = 48
PREVIEW_TOKENS = 45


class Hit(NamedTuple):
    memory: Memory
    preview: str


def search(db: Connection, text: str, wanted: Filter, limit: int, settings: Settings) -> list[Hit]:
    scope = projects.scope(db, None) if wanted.scope is None else wanted.scope
    shelves = [projects.front_shelf(project) for project in scope]
    shelves += [projects.back_shelf(project) for project in scope if wanted.kind == "fact"]
    query = Query(db, text, shelves)
    if query.is_empty:
        # Nothing that the index knows, as in "it's" or one Chinese character. Empty matches all.
        literal = replace(wanted, text=text.strip(), without_duplicates=True)
        found = (
            m for m in selection.newest_first(db, literal) if projects.shelf_of(m.slot) in shelves
        )
        return [Hit(memory, memory.specific_context) for memory in islice(found, limit)]
    only = set(selection.slots(db, wanted)) if wanted.narrows else None
    size = max(FEWEST_CANDIDATES, 2 * limit)
    ranking = Ranking(db, query, shelves, size, fusion=settings.fusion, only=only)
    hits = []
    for candidate in _successors_first(ranking.candidates)[:limit]:
        memory = memories.at_slot(db, candidate.slot)
        whole = "".join(memory.texts)
        answers = [s for s in excerpt.sentences(whole, candidate, query.weights) if not s.in_prompt]
        best = max(answers, key=lambda s: s.features["match"] * s.features["worth"], default=None)
        matched = best and best.features["match"]
        preview = (
            shorten(best.text, PREVIEW_TOKENS) if best and matched else memory.specific_context
        )
        hits.append(Hit(memory, preview))
    return hits


def _successors_first(candidates: list[Candidate]) -> list[Candidate]:
    """What replaced a memory takes its place, if it matches at all, and the old one follows."""
    by_id = {candidate.id: candidate for candidate in candidates}
    ordered: dict[Candidate, None] = {}
    for candidate in candidates:
        chain = [candidate]
        while (successor := by_id.get(chain[-1].superseded_by)) and successor not in chain:
            chain.append(successor)
        ordered |= dict.fromkeys(reversed(chain))
    return list(ordered)
