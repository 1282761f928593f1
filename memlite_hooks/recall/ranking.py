"""Order memories for a query: gather candidates cheaply, then score each on a few signals."""

from __future__ import annotations

import time

from memlite_hooks.base.text.layout import BREAK
from memlite_hooks.recall.vectors import Scan
from memlite_hooks.store import connection, lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from sqlite3 import Connection
    from typing import Any

    from memlite_hooks.recall.query import Query

# A memory's score is the sum of these, each as a share of the best candidate's.
WEIGHTS = {
    "keywords": 3.0,  # BM25 over the whole exchange
    "vector": 3.0,  # cosine with the whole exchange
    "passage": 1.5,  # the prompt's terms within one sentence
    "phrases": 0.8,  # its terms side by side, as in an error message
}
# Then it gains this share of its session's best score, and this much for full importance.
SESSION_SHARE = 0.4
IMPORTANCE_WEIGHT = 2.0
BM25_K1, BM25_B = 1.8, 0.75
RRF_OFFSET = 10
# Index entries read per query, for the rarest terms first. Commoner terms only score candidates.
POSTINGS = 3_000
FEWEST_TERMS = 3
SPARE_CANDIDATES = 8
MOST_DILUTION, MOST_BARRED = 20, 3
BRIEF_TERMS = 24


class Candidate:
    def __init__(self, row: Sequence[Any]) -> None:
        self.slot, self.id, self.session_id, self.timestamp, self.importance = row[:5]
        self.muted, self.passages, self.terms = row[5:8]
        self.fact_type, self.source, self.superseded_by, self.pinned = row[8:12]
        self.decay_rate, self.access_count, self.last_accessed = row[12:15]
        # Only a note has these.
        self.first_line, self.last_line = row[15:]
        # How often it holds each of the query's terms.
        self.matches: dict[str, int] = {}
        self.length = 0
        self.signals: dict[str, float] = {}
        self.score = 0.0

    @property
    def is_brief(self) -> bool:
        return bool((self.length or len(self.terms.split())) <= BRIEF_TERMS)

    def may_be_injected(self, threshold: float) -> bool:
        return not self.muted and bool(self.pinned or self.importance >= threshold)


class Ranking:
    """`candidates` are the best first. Past the deadline, it ranks what it has gathered.

    It leaves out the slots in `skip`, and if `only` is given, all that are not in that.
    """

    def __init__(
        self,
        db: Connection,
        query: Query,
        shelves: Sequence[int],
        size: int,
        *,
        fusion: str = "scores",
        allowed: Callable[[Candidate], bool] = lambda _: True,
        skip: Sequence[int] = (),
        only: Collection[int] | None = None,
        deadline: float = float("inf"),
    ) -> None:
        self.query = query
        meta = connection.get_meta(db)
        self.dimensions = int(meta.get("dimensions", 0))
        self._unrelated = float(meta.get("unrelated_cosine", 0))
        self._span = max(0.05, float(meta.get("related_cosine", 1)) - self._unrelated)
        # As much more is gathered as the filter is likely to throw away.
        dilution = 1 if only is None else max(1, query.memories // max(1, len(only)))
        postings = max(POSTINGS, 20 * size) * min(dilution, MOST_DILUTION)
        by_keyword = _keyword_evidence(db, query, shelves, postings, deadline)
        self.scan = Scan(db, shelves, query.vector, deadline)
        if only is None:
            nearest = self.scan.nearest(size + len(skip))
        else:
            by_keyword = {slot: value for slot, value in by_keyword.items() if slot in only}
            nearest = self.scan.nearest_among(only, size, dilution)
        slots = self._shortlist(by_keyword, nearest, size, set(skip))
        # Whether a larger `size` would find no more.
        self.is_complete = len(slots) < size and postings >= sum(query.holders.values())
        self.candidates: list[Candidate] = []
        # Those that would have been candidates, if they were `allowed`.
        self.barred: list[Candidate] = []
        for start in range(0, len(slots), size):
            for candidate in map(Candidate, lookup.candidates(db, slots[start : start + size])):
                (self.candidates if allowed(candidate) else self.barred).append(candidate)
            if len(self.candidates) >= size / 2 or time.monotonic() > deadline:
                break
        for candidate in self.candidates:
            _match(candidate, query)
            candidate.signals["vector"] = max(0.0, self.likeness(self.scan.cosine(candidate.slot)))
        self.barred = sorted(self.barred, key=lambda c: slots.index(c.slot))[:MOST_BARRED]
        for candidate in self.barred:
            _match(candidate, query)
        self._fuse(fusion)
        self._give_facts_and_sources_one_place()

    def likeness(self, cosine: float) -> float:
        """A cosine on a scale that holds for any model: about 0 if unrelated, and 1 if related."""
        return (cosine - self._unrelated) / self._span

    def _shortlist(
        self, by_keyword: dict[int, float], nearest: list[int], size: int, skip: set[int]
    ) -> list[int]:
        spare = size * SPARE_CANDIDATES + len(skip)
        slots = {*sorted(by_keyword, key=by_keyword.__getitem__, reverse=True)[:spare]}
        slots.update(nearest)
        likeness = {slot: self.likeness(self.scan.cosine(slot)) for slot in slots - skip}
        most_keywords = max(by_keyword.values(), default=1)
        most_alike = max([0.01, *likeness.values()])
        rough = {
            s: by_keyword.get(s, 0) / most_keywords + v / most_alike for s, v in likeness.items()
        }
        return sorted(rough, key=lambda slot: (rough[slot], slot), reverse=True)

    def _fuse(self, fusion: str) -> None:
        candidates = self.candidates
        for name, weight in WEIGHTS.items():
            if name == "vector":
                weight *= self.query.covered
            values = [candidate.signals[name] for candidate in candidates]
            shares = _reciprocal_ranks(values) if fusion == "rrf" else _shares_of_best(values)
            for candidate, share in zip(candidates, shares, strict=True):
                candidate.score += weight * share
        best_in_session: dict[str, float] = {}
        for candidate in sorted(candidates, key=lambda candidate: candidate.score):
            best_in_session[candidate.session_id] = candidate.score
        for candidate in candidates:
            candidate.score += SESSION_SHARE * best_in_session[candidate.session_id]
            candidate.score += IMPORTANCE_WEIGHT * candidate.importance
        candidates.sort(key=lambda candidate: (candidate.score, candidate.timestamp), reverse=True)

    def _give_facts_and_sources_one_place(self) -> None:
        kept: dict[str, Candidate] = {}
        quoted = set()
        for candidate in self.candidates:
            if candidate.id not in quoted and candidate.source not in kept:
                kept[candidate.id] = candidate
                quoted.add(candidate.source)
        self.candidates = list(kept.values())


def _keyword_evidence(
    db: Connection, query: Query, shelves: Sequence[int], budget: int, deadline: float
) -> dict[int, float]:
    evidence: dict[int, float] = {}
    left = budget
    for number, term in enumerate(sorted(query.holders, key=query.holders.__getitem__)):
        if number and time.monotonic() > deadline:
            break
        left -= query.holders[term]
        if left < 0 and number >= FEWEST_TERMS:
            break
        weight = query.weights[term]
        for shelf in shelves:
            for slot in lookup.slots_with(db, shelf, term, budget):
                evidence[slot] = evidence.get(slot, 0) + weight
    return evidence


def _match(candidate: Candidate, query: Query) -> None:
    weights, counts = query.weights, candidate.matches
    tokens = candidate.terms.split(" ")
    candidate.length = len(tokens) - tokens.count(BREAK)
    passages, phrases = [0.0], {}
    in_passage: set[str] = set()
    previous = BREAK
    for term in filter(query.wanted.__contains__, tokens):
        if term == BREAK:
            if in_passage:
                passages.append(sum(map(weights.__getitem__, in_passage)))
                in_passage = set()
        else:
            counts[term] = counts.get(term, 0) + 1
            in_passage.add(term)
            if (previous, term) in query.pairs and f"{previous} {term} " in candidate.terms:
                phrases[previous, term] = weights[previous] + weights[term]
        previous = term
    damping = BM25_K1 * (1 - BM25_B + BM25_B * candidate.length / (query.mean_length or 1))
    candidate.signals["keywords"] = sum(weights[t] * n / (n + damping) for t, n in counts.items())
    candidate.signals["passage"] = max(passages)
    candidate.signals["phrases"] = sum(phrases.values())


def _shares_of_best(values: list[float]) -> list[float]:
    best = max(values, default=0) or 1
    return [value / best for value in values]


def _reciprocal_ranks(values: list[float]) -> list[float]:
    order = sorted(values, reverse=True)
    ranks = {value: rank for rank, value in reversed(list(enumerate(order)))}
    return [RRF_OFFSET / (RRF_OFFSET + ranks[value]) if value else 0 for value in values]
