"""Search as a person asks for it: the same ranking as the hook, with no gate."""

from collections.abc import Sequence
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.config import Settings
from memlite_hooks.recall import excerpt
from memlite_hooks.recall.query import Query
from memlite_hooks.recall.ranking import Ranking
from memlite_hooks.records import Memory
from memlite_hooks.store import memories
from memlite_hooks.text.unicode import shorten

FEWEST_CANDIDATES = 48
PREVIEW_TOKENS = 45


class Hit(NamedTuple):
    memory: Memory
    preview: str


def search(
    db: Connection, text: str, scope: Sequence[int], limit: int, settings: Settings
) -> list[Hit]:
    query = Query(db, text, scope)
    if query.is_empty:
        # Nothing that the index knows, as in "it's" or one Chinese character. Empty matches all.
        found = memories.containing(db, scope, text.strip(), limit)
        return [Hit(memory, memory.specific_context) for memory in found]
    ranking = Ranking(db, query, scope, max(FEWEST_CANDIDATES, 2 * limit), fusion=settings.fusion)
    hits = []
    for candidate in ranking.candidates[:limit]:
        memory = memories.at_slot(db, candidate.slot)
        whole = memory.in_reply_to + memory.prompt + memory.response
        answers = [s for s in excerpt.sentences(whole, candidate, query) if not s.in_prompt]
        best = max(answers, key=lambda s: s.features["match"] * s.features["worth"], default=None)
        matched = best and best.features["match"]
        preview = (
            shorten(best.text, PREVIEW_TOKENS) if best and matched else memory.specific_context
        )
        hits.append(Hit(memory, preview))
    return hits
