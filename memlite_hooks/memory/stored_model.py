"""Embed with the store's copy of the token vectors, as loading the model takes most of a second."""

import re
from collections.abc import Sequence
from functools import cache
from sqlite3 import Connection

from memlite_hooks.base.text.layout import CONTINUATION
from memlite_hooks.store import lookup

# The model's tokenizer parts a word such as `c++` or `v1.2` at its marks.
PART = re.compile(r"[^+#._ -]+")


class StoredModel:
    """It cuts words as the bundled model does: from the left, into the longest known pieces."""

    def __init__(self, db: Connection, dimensions: int) -> None:
        self._db = db
        self._zeros = bytes(dimensions)
        self._rows_of = cache(self._cut)

    def embed_as_int8(self, texts: Sequence[Sequence[str]]) -> list[bytes]:
        return [self._embed(words) for words in texts]

    def _embed(self, words: Sequence[str]) -> bytes:
        parts = PART.findall(" ".join(words))
        rows = [row for part in parts for row in self._rows_of(part)]
        signed = [memoryview(row).cast("b").tolist() for row in (self._zeros, *rows)]
        total = list(map(sum, zip(*signed, strict=True)))
        peak = max(1, *map(abs, total))
        return bytes(round(value * 127 / peak) & 0xFF for value in total)

    def _cut(self, word: str) -> list[bytes]:
        """A word that the pieces cannot spell counts for nothing."""
        rows: list[bytes] = []
        rest = word
        while rest:
            mark = CONTINUATION if rows else ""
            known = lookup.token_vectors(self._db, [mark + rest[: n + 1] for n in range(len(rest))])
            if not known:
                return []
            longest = max(known, key=len)
            rows.append(known[longest])
            rest = rest[len(longest) - len(mark) :]
        return rows
