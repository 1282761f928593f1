"""Embed a prompt without loading the model.

A static embedding is a sum over tokens. The store keeps a copy of the model's token vectors, so
a hook looks up the prompt's words, and cuts unknown ones into the longest pieces that it finds.
"""

from collections.abc import Collection, Iterable

from memlite_hooks.base.text.layout import CONTINUATION
from memlite_hooks.store import lookup
from memlite_hooks.store.connection import Connection

LONGEST_PIECE = 12
LONGEST_WORD = 20
MOST_CUT_WORDS = 12


def vectors_of(db: Connection, words: Collection[str]) -> dict[str, list[bytes]]:
    """Look up the token vectors of each word that the model covers."""
    whole = lookup.token_vectors(db, words)
    found = {word: [vector] for word, vector in whole.items()}
    unknown = [word for word in words if word not in whole and len(word) <= LONGEST_WORD]
    # Chinese pairs cost little to cut, and some models know only single characters.
    cut = [word for word in unknown if len(word) > 2][:MOST_CUT_WORDS]
    cut += [word for word in unknown if len(word) <= 2]
    if cut:
        pieces = lookup.token_vectors(db, {piece for word in cut for piece in _pieces(word)})
        found |= {word: rows for word in cut if (rows := _cut(word, pieces))}
    return found


def add_up(rows: Iterable[bytes]) -> bytes:
    """Sum the vectors, and give the direction as int8. Empty if there is nothing to add."""
    total = list(map(sum, zip(*(memoryview(row).cast("b") for row in rows), strict=True)))
    peak = max(map(abs, total), default=0)
    return bytes([value * 127 // peak & 0xFF for value in total]) if peak else b""


def _spellings(word: str, start: int, end: int) -> tuple[str, ...]:
    piece = word[start:end]
    if not word.isascii():
        return piece, CONTINUATION + piece
    return (CONTINUATION + piece,) if start else (piece,)


def _pieces(word: str) -> list[str]:
    return [
        spelling
        for start in range(len(word))
        for end in range(start + 1, min(len(word), start + LONGEST_PIECE) + 1)
        for spelling in _spellings(word, start, end)
    ]


def _cut(word: str, pieces: dict[str, bytes]) -> list[bytes]:
    rows = []
    start = 0
    while start < len(word):
        for end in range(len(word), start, -1):
            if known := [pieces[s] for s in _spellings(word, start, end) if s in pieces]:
                rows.append(known[0])
                start = end
                break
        else:
            return []
    return rows
