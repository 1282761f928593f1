"""What a prompt is asking about."""

from __future__ import annotations

from itertools import pairwise
from math import log, sqrt

from memlite_hooks.base import limits
from memlite_hooks.base.text.layout import BREAK
from memlite_hooks.base.text.routine import ROUTINE
from memlite_hooks.base.text.sizes import is_wide, keep_ends
from memlite_hooks.base.text.stem import stem
from memlite_hooks.base.text.words import analyse
from memlite_hooks.recall import tokens, vectors
from memlite_hooks.store import lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from sqlite3 import Connection

# These say that the prompt is about the past, not what it is about.
ABOUT_REMEMBERING = frozenset("remember remind recall earlier previously ago exactly".split())
MOST_WORDS = 64
MOST_TERMS = 96
# Most Chinese pairs that the model does not know straddle two words.
UNKNOWN_PAIR_WEIGHT = 0.1


class Query:
    def __init__(self, db: Connection, text: str, shelves: Sequence[int]) -> None:
        self.text = keep_ends(text, limits.QUERY_CHARS)
        words, terms = analyse(self.text)
        if set(words) - ABOUT_REMEMBERING:
            ignored = {stem(word) for word in ABOUT_REMEMBERING.intersection(words)}
            words = [word for word in words if word not in ABOUT_REMEMBERING]
            terms = [term for term in terms if term not in ignored]
        self.pairs = set(pairwise(terms))
        uses = _tally(terms)
        self.is_empty = not uses
        self.subject_terms = len(uses.keys() - ROUTINE)
        chosen = _most_used(uses, MOST_TERMS)

        # How many memories hold each term. A term that none holds is absent.
        self.holders = lookup.term_counts(db, shelves, chosen)
        self.memories = self.holders.pop(lookup.ALL_MEMORIES, 0)
        self.mean_length = self.holders.pop(lookup.ALL_TERMS, 0) / max(1, self.memories)
        self.weights = {t: self.rarity(t) * (1 + log(uses[t]) / 2) for t in chosen}

        self.wanted = {BREAK, *self.holders}

        words = [
            word for word in _most_used(_tally(words), MOST_WORDS) if stem(word) in self.weights
        ]
        rows = tokens.vectors_of(db, words)
        self.vector = tokens.add_up(row for word_rows in rows.values() for row in word_rows)
        self.meaning = _meaning(words, rows)
        # The share of the prompt that the model has vectors for.
        known = sum(self.meaning[stem(word)] for word in rows)
        self.covered = min(1.0, known / (sum(self.meaning.values()) or 1))

    def rarity(self, term: str) -> float:
        """IDF, as a share of the most that it can be. It stays useful in a store of one memory."""
        size = self.memories + 2
        return log(size / (self.holders.get(term, 0) + 0.5)) / log(size / 0.5)


def _tally(items: list[str]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for item in items:
        counts[item] = counts.get(item, 0) + 1
    return counts


def _most_used(counts: dict[str, int], limit: int) -> list[str]:
    """Of equals, those near the prompt's ends come first: a paste lies in the middle."""
    order = list(counts)
    if len(order) <= limit:
        return order
    from_end = {item: min(place, 2 * (len(order) - 1 - place)) for place, item in enumerate(order)}
    return sorted(
        order, key=lambda item: 8 / (8 + from_end[item]) * 4 + counts[item], reverse=True
    )[:limit]


def _meaning(words: list[str], rows: dict[str, list[bytes]]) -> dict[str, float]:
    """How much each word says, by the length of its vector. The prompt's mean is 1."""
    lengths = {word: sqrt(sum(map(vectors.squared_length, found))) for word, found in rows.items()}
    mean = sum(lengths.values()) / max(1, len(lengths)) or 1
    return {
        stem(word): lengths[word] / mean
        if word in lengths
        else UNKNOWN_PAIR_WEIGHT
        if is_wide(word[0])
        else 1.0
        for word in words
    }
