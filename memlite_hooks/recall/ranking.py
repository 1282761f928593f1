"""Order memories for a query: gather candidates cheaply, then score each on a few signals."""

import time
from collections.abc import Callable, Collection, Sequence

from memlite_hooks.base.text.kinds import REWOUND
from memlite_hooks.base.text.layout import BREAK
from memlite_hooks.recall.query import Query
from memlite_hooks.recall.vectors import Scan
from memlite_hooks.store import lookup
from memlite_hooks.store.connection import Connection, Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.base.settings import Fusion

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
    def __init__(self, row: Row) -> None:
        self.slot: int = row["slot"]
        self.id: str = row["id"]
        self.session_id, self.timestamp = row["session_id"], row["timestamp"]
        self.passages, self.terms = row["passages"], row["terms"]
        self.fact_type, self.source = row["fact_type"], row["source"]
        self.superseded_by = row["superseded_by"]
        self.importance, self.decay_rate = row["importance_score"], row["decay_rate"]
        self.access_count, self.last_accessed = row["access_count"], row["last_accessed"]
        self.pinned, self.muted = row["pinned"], row["muted"]
        # Only a note has these.
        self.first_line, self.last_line = row["first_line"], row["last_line"]
        # How often it holds each of the query's terms.
        self.matches: dict[str, int] = {}
        self.length = 0
        self.signals: dict[str, float] = {}
        self.score = 0.0

    @property
    def is_brief(self) -> bool:
        return bool((self.length or len(self.terms.split())) <= BRIEF_TERMS)

    def may_be_injected(self, threshold: float) -> bool:
        is_barred = self.muted or self.superseded_by == REWOUND
        return not is_barred and bool(self.pinned or self.importance >= threshold)


class Ranking:
    def __init__(self, query: Query, scan: Scan, is_complete: bool) -> None:
        self.query = query
        self.scan = scan
        # Whether a larger `size` would find no more.
        self.is_complete = is_complete
        # The best first.
        self.candidates: list[Candidate] = []
        # The first few that would have been candidates, if they were `allowed`.
        self.barred: list[Candidate] = []


def rank(
    db: Connection,
    query: Query,
    shelves: Sequence[int],
    size: int,
    *,
    fusion: "Fusion" = "scores",
    allowed: Callable[[Candidate], bool] = lambda _: True,
    skip: Sequence[int] = (),
    only: Collection[int] | None = None,
    deadline: float = float("inf"),
) -> Ranking:
    """Rank about `size` memories. Past the deadline, rank those that have been gathered.

    Leave out the slots in `skip`, and if `only` is given, all that are not in that.
    """
    slots, scan, is_complete = gather(db, query, shelves, size, skip, only, deadline)
    ranking = Ranking(query, scan, is_complete)
    admitted, ranking.barred = admit(db, slots, size, allowed, deadline)
    for candidate in (*admitted, *ranking.barred):
        score(candidate, query)
    for candidate in admitted:
        candidate.signals["vector"] = max(0.0, scan.likeness(scan.cosine(candidate.slot)))
    ranking.candidates = _one_place_for_a_fact_and_its_source(fuse(admitted, query, fusion))
    return ranking


def gather(
    db: Connection,
    query: Query,
    shelves: Sequence[int],
    size: int,
    skip: Sequence[int],
    only: Collection[int] | None,
    deadline: float,
) -> tuple[list[int], Scan, bool]:
    """Find slots by keyword and by vector, the likeliest first, and say whether those are all."""
    # As much more is gathered as the filter is likely to throw away.
    dilution = 1 if only is None else max(1, query.memories // max(1, len(only)))
    postings = max(POSTINGS, 20 * size) * min(dilution, MOST_DILUTION)
    by_keyword = _keyword_evidence(db, query, shelves, postings, deadline)
    scan = Scan.run(db, shelves, query.vector, deadline)
    if only is None:
        nearest = scan.nearest(size + len(skip))
    else:
        by_keyword = {slot: value for slot, value in by_keyword.items() if slot in only}
        nearest = scan.nearest_among(only, size, dilution)

    spare = size * SPARE_CANDIDATES + len(skip)
    found = {*sorted(by_keyword, key=by_keyword.__getitem__, reverse=True)[:spare], *nearest}
    likeness = {slot: scan.likeness(scan.cosine(slot)) for slot in found.difference(skip)}
    most_keywords = max(by_keyword.values(), default=1)
    most_alike = max([0.01, *likeness.values()])
    rough = {s: by_keyword.get(s, 0) / most_keywords + v / most_alike for s, v in likeness.items()}
    slots = sorted(rough, key=lambda slot: (rough[slot], slot), reverse=True)
    return slots, scan, len(slots) < size and postings >= sum(query.holders.values())


def admit(
    db: Connection,
    slots: list[int],
    size: int,
    allowed: Callable[[Candidate], bool],
    deadline: float,
) -> tuple[list[Candidate], list[Candidate]]:
    """Load the first slots, until enough are `allowed`. Returns those, and the first few others."""
    admitted: list[Candidate] = []
    barred: list[Candidate] = []
    for start in range(0, len(slots), size):
        for candidate in map(Candidate, lookup.candidates(db, slots[start : start + size])):
            (admitted if allowed(candidate) else barred).append(candidate)
        if len(admitted) >= size / 2 or time.monotonic() > deadline:
            break
    return admitted, sorted(barred, key=lambda c: slots.index(c.slot))[:MOST_BARRED]


def score(candidate: Candidate, query: Query) -> None:
    """Work out the signals that a candidate's terms give."""
    weights, counts = query.weights, candidate.matches
    tokens = candidate.terms.split(" ")
    candidate.length = len(tokens) - tokens.count(BREAK)
    passages = [0.0]
    phrases = {}
    in_passage: set[str] = set()
    previous = BREAK
    for term in filter({BREAK, *query.holders}.__contains__, tokens):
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


def fuse(candidates: list[Candidate], query: Query, fusion: "Fusion") -> list[Candidate]:
    """Add each candidate's signals up to its score, and return the best first."""
    for name, weight in WEIGHTS.items():
        if name == "vector":
            weight *= query.covered
        values = [candidate.signals[name] for candidate in candidates]
        shares = _reciprocal_ranks(values) if fusion == "rrf" else _shares_of_best(values)
        for candidate, share in zip(candidates, shares, strict=True):
            candidate.score += weight * share
    best_in_session = {c.session_id: c.score for c in sorted(candidates, key=lambda c: c.score)}
    for candidate in candidates:
        candidate.score += SESSION_SHARE * best_in_session[candidate.session_id]
        candidate.score += IMPORTANCE_WEIGHT * candidate.importance
    return sorted(candidates, key=lambda c: (c.score, c.timestamp), reverse=True)


def _one_place_for_a_fact_and_its_source(candidates: list[Candidate]) -> list[Candidate]:
    kept: dict[str, Candidate] = {}
    quoted = set()
    for candidate in candidates:
        if candidate.id not in quoted and candidate.source not in kept:
            kept[candidate.id] = candidate
            quoted.add(candidate.source)
    return list(kept.values())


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


def _shares_of_best(values: list[float]) -> list[float]:
    best = max(values, default=0) or 1
    return [value / best for value in values]


def _reciprocal_ranks(values: list[float]) -> list[float]:
    order = sorted(values, reverse=True)
    ranks = {value: rank for rank, value in reversed(list(enumerate(order)))}
    return [RRF_OFFSET / (RRF_OFFSET + ranks[value]) if value else 0 for value in values]
