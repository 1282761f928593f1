"""Split text into words, for the model, and terms, for the keyword index."""

import re
from itertools import groupby

from memlite_hooks.base.text.sizes import is_wide
from memlite_hooks.base.text.stem import stem
from memlite_hooks.base.text.stopwords import STOP_CHARACTERS, STOP_PAIRS, STOP_WORDS

# Raise this when words, terms or the bundled model change: stores then rebuild their index.
TOKENIZER_VERSION = 2
LONGEST_TERM = 48
CACHE_SIZE = 200_000

CHUNK = re.compile(r"\w+(?:[.-]\w+)*(?:\+\+|#(?!\w))?")
# Python does not count a combining mark as a letter, though Hindi or Thai has one in most words.
MARKS = "\u3099\u309a\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f\u0670"
MARKS += "\u0900-\u0963\u0966-\u0eff"
CHUNK_WITH_MARKS = CHUNK.pattern.replace(r"\w+", rf"[\w{MARKS}]+")
# How they start in UTF-8. Looking for these spares most texts a slow pattern.
MARK_STARTS = (*b"\xcc\xcd\xd6\xd7\xd9\xe0", b"\xe3\x82\x99", b"\xe3\x82\x9a")
PART = r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+"

Analysis = tuple[list[str], list[str]]
_cache: dict[str, Analysis] = {}


def analyse(text: str) -> Analysis:
    """Return (words, terms), without stop words.

    An identifier gives its parts to both, and itself to the terms, so that an exact match counts
    for more. Chinese has no spaces, so it gives each pair of neighbouring characters.
    """
    words: list[str] = []
    terms: list[str] = []
    for chunk in chunks_of(text):
        known = _cache.get(chunk)
        if known is None:
            if len(_cache) >= CACHE_SIZE:
                _cache.clear()
            known = _cache[chunk] = _ascii_chunk(chunk) if chunk.isascii() else _mixed_chunk(chunk)
        chunk_words, chunk_terms = known
        words += chunk_words
        terms += chunk_terms
    return words, terms


def chunks_of(text: str) -> list[str]:
    """Split a text into its words as they are written."""
    has_marks = not text.isascii() and any(map(text.encode(errors="replace").count, MARK_STARTS))
    return re.findall(CHUNK_WITH_MARKS, text) if has_marks else CHUNK.findall(text)


def words_of(text: str) -> list[str]:
    words, _ = analyse(text)
    return words


def terms_of(text: str) -> list[str]:
    _, terms = analyse(text)
    return terms


def _ascii_chunk(chunk: str) -> Analysis:
    whole = chunk.lower().strip("_.-")
    plain = whole.isalpha() and (chunk[1:].islower() or chunk[:-1].isupper() or len(chunk) < 3)
    # Hashes, versions and C++ mean nothing in parts.
    opaque = whole[-1:] in "+#" or (not whole.strip("0123456789abcdef.-") and not whole.isalpha())
    parts = [whole] if plain or opaque else [part.lower() for part in re.findall(PART, chunk)]
    sized = [p for p in parts if 1 < len(p) <= LONGEST_TERM or (p.isdigit() and len(p) == 1)]
    words = [part for part in sized if part not in STOP_WORDS]
    terms = [stem(word) for word in words]
    if len(parts) > 1 and len(whole) <= LONGEST_TERM:
        terms.append(stem(whole.replace("-", "").replace("_", "")))
    return [word for word in words if word[0].isalpha()], terms


def _mixed_chunk(chunk: str) -> Analysis:
    from memlite_hooks.base.text.folding import fold

    words: list[str] = []
    terms: list[str] = []
    for wide, characters in groupby(fold(chunk), is_wide):
        run = "".join(characters)
        if run.isascii():
            run_words, run_terms = _ascii_chunk(run)
        else:
            run_words = run_terms = _pairs(run) if wide else _foreign_words(run)
        words += run_words
        terms += run_terms
    return words, terms


def _pairs(run: str) -> list[str]:
    pairs = [run[i : i + 2] for i in range(len(run) - 1)]
    return [p for p in pairs if p not in STOP_PAIRS and STOP_CHARACTERS.isdisjoint(p)]


def _foreign_words(run: str) -> list[str]:
    parts = run.casefold().replace("_", "-").replace(".", "-").split("-")
    return [part for part in parts if 1 < len(part) <= LONGEST_TERM]
