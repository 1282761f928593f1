"""What a prompt is asking about."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log, sqrt

from memlite_hooks.base import limits
from memlite_hooks.base.text.routine import ROUTINE
from memlite_hooks.base.text.sizes import is_wide, keep_ends
from memlite_hooks.base.text.stem import stem
from memlite_hooks.base.text.words import analyse
from memlite_hooks.recall import tokens, vectors
from memlite_hooks.store import lookup
from memlite_hooks.store.connection import Connection

# These say that the prompt is about the past, not what it is about.
ABOUT_REMEMBERING = frozenset("remember remind recall earlier previously ago exactly".split())
MOST_WORDS = 64
MOST_TERMS = 96
# A prompt with this share of words that the model knows is in its language.
MOSTLY_KNOWN = 0.75
# Most Chinese pairs that the model does not know straddle two words.
UNKNOWN_PAIR_WEIGHT = 0.1


class Query:
    """A prompt's terms, their weights and its vector. `read` fills it in."""

    def __init__(self, text: str, terms: list[str]) -> None:
        self.text = text
        self.is_empty = not terms
        self.pairs = set(pairwise(terms))
        self.subject_terms = len(set(terms) - ROUTINE)
        # How many memories hold each term. A term that none holds is absent.
        self.holders: dict[str, int] = {}
        self.memories = 0
        self.mean_length = 0.0
        self.weights: dict[str, float] = {}
        self.vector = b""
        self.meaning: dict[str, float] = {}
        # The share of the prompt that the model has vectors for.
        self.covered = 0.0
        # In a language whose small words we do not know: how much each term says. Otherwise empty.
        self.telling: dict[str, float] = {}


def read(db: Connection, text: str, shelves: Sequence[int]) -> Query:
    text = keep_ends(text, limits.QUERY_CHARS)
    words, terms = analyse(text)
    if set(words) - ABOUT_REMEMBERING:
        ignored = {stem(word) for word in ABOUT_REMEMBERING.intersection(words)}
        words = [word for word in words if word not in ABOUT_REMEMBERING]
        terms = [term for term in terms if term not in ignored]
    query = Query(text, terms)
    uses = Counter(terms)

    chosen = _most_used(uses, MOST_TERMS)
    query.holders = lookup.term_counts(db, shelves, chosen)
    query.memories = query.holders.pop(lookup.ALL_MEMORIES, 0)
    query.mean_length = query.holders.pop(lookup.ALL_TERMS, 0) / max(1, query.memories)
    query.weights = {term: _rarity(query, term) * (1 + log(uses[term]) / 2) for term in chosen}

    words = [word for word in _most_used(Counter(words), MOST_WORDS) if stem(word) in query.weights]
    rows = tokens.vectors_of(db, words)
    query.vector = tokens.add_up(row for word_rows in rows.values() for row in word_rows)
    query.meaning = _meaning(words, rows)
    known = sum(query.meaning[stem(word)] for word in rows)
    query.covered = min(1.0, known / (sum(query.meaning.values()) or 1))
    whole = [word for word, pieces in rows.items() if len(pieces) == 1]
    if len(whole) < MOSTLY_KNOWN * len(words):
        from memlite_hooks.recall import foreign

        if foreign.is_foreign(text, set(words), whole):
            query.telling = foreign.tellingness(chosen, query.holders)
    return query


def _rarity(query: Query, term: str) -> float:
    """Give the IDF, as a share of the most that it can be, so that it works with one memory."""
    size = query.memories + 2
    return log(size / (query.holders.get(term, 0) + 0.5)) / log(size / 0.5)


def _most_used(counts: dict[str, int], limit: int) -> list[str]:
    """Pick the most used, favouring those near the prompt's ends: a paste lies in the middle."""
    order = list(counts)
    if len(order) <= limit:
        return order
    from_end = {item: min(place, 2 * (len(order) - 1 - place)) for place, item in enumerate(order)}
    worth = {item: 8 / (8 + from_end[item]) * 4 + counts[item] for item in order}
    return sorted(order, key=worth.__getitem__, reverse=True)[:limit]


def _meaning(words: list[str], rows: dict[str, list[bytes]]) -> dict[str, float]:
    """Rate how much each word says, by the length of its vector. The prompt's mean is 1."""
    lengths = {word: sqrt(sum(map(vectors.squared_length, found))) for word, found in rows.items()}
    mean = sum(lengths.values()) / max(1, len(lengths)) or 1
    meaning = {}
    for word in words:
        if word in lengths:
            meaning[stem(word)] = lengths[word] / mean
        else:
            meaning[stem(word)] = UNKNOWN_PAIR_WEIGHT if is_wide(word[0]) else 1.0
    return meaning
