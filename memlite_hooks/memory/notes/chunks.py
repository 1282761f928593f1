"""Cut Markdown along its headings into overlapping chunks that know their lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.privacy.masks import OPENING

TOKENS, OVERLAP_TOKENS = 400, 80
HEADING_TOKENS = 20
HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
UNDERLINE = re.compile(r"={3,}\s*")
FENCE = re.compile(r"\s*(`{3,}|~{3,})")
LOOKAHEAD_LINES = 5
TELLING_TERMS = 3


class Line(NamedTuple):
    number: int
    text: str


class Chunk(NamedTuple):
    """`place` names it by its headings, so that an edit elsewhere in the file leaves it alone."""

    place: str
    headings: str
    text: str
    first_line: int
    last_line: int


def split(
    redacted: str, original: str, is_forgotten: Callable[[str], bool] = lambda _: False
) -> Iterator[Chunk]:
    seen: Counter[str] = Counter()
    kept = (
        Line(line.number, "".join(p.text for p in _pieces(line) if not is_forgotten(p.text)))
        for line in _numbered(redacted.split("\n"), original.split("\n"))
    )
    for headings, lines in _sections(kept):
        for window in _windows([piece for line in lines for piece in _pieces(line)]):
            seen[headings] += 1
            text = window[0].text + "".join(
                "\n" * (line.number != before.number) + line.text
                for before, line in pairwise(window)
            )
            yield Chunk(
                f"{headings}/{seen[headings]}", headings, text, window[0].number, window[-1].number
            )


def fingerprints(path: str, text: str) -> Iterator[str]:
    """What keeps a forgotten chunk's lines out, wherever they move. Its outer headings stay."""
    lines = text.split("\n")
    opening = list(takewhile(lambda line: not line.strip() or HEADING.match(line), lines))
    for line in [*list(filter(str.strip, opening))[-1:], *lines[len(opening) :]]:
        if not FENCE.match(line):
            yield from filter(
                None, (fingerprint(path, piece.text) for piece in _pieces(Line(0, line)))
            )


def fingerprint(path: str, piece: str) -> str:
    """A short line, which other files may have too, counts only in its own."""
    terms = terms_of(piece)
    place = path if len(terms) < TELLING_TERMS else ""
    return short_id(f"line/{place}/{piece.strip()}") if terms else ""


def _numbered(redacted: list[str], original: list[str]) -> Iterator[Line]:
    """With the file's own line numbers, though a mask may stand for several lines."""
    swallowed, offset = max(0, len(original) - len(redacted)), 0
    for place, text in enumerate(redacted):
        yield Line(place + offset + 1, text)
        if offset < swallowed and OPENING in text:
            following = redacted[place + 1 : place + 1 + LOOKAHEAD_LINES]
            known = list(
                enumerate(takewhile(lambda line: OPENING not in line, following), place + 1)
            )
            fitting = (
                shift
                for shift in range(offset, swallowed + 1)
                if all(original[n + shift] == line for n, line in known)
            )
            offset = next(fitting, offset)


def _sections(lines: Iterator[Line]) -> Iterator[tuple[str, list[Line]]]:
    """A heading with no text of its own stays with the one below it."""
    trail: dict[int, str] = {}
    section: list[Line] = []
    fence, has_text = "", False
    every = list(lines)
    for line, below in zip(every, [*every[1:], Line(0, "")], strict=True):
        if marks := FENCE.match(line.text):
            fence = "" if fence and marks[1].startswith(fence) else fence or marks[1]
        heading = None if fence or marks else _heading(line.text, below.text)
        if heading:
            if has_text:
                yield " > ".join(trail.values()), section
                section, has_text = [], False
            trail = {level: title for level, title in trail.items() if level < heading[0]}
            trail[heading[0]] = heading[1]
        has_text |= not heading and any(map(str.isalnum, line.text))
        section.append(line)
    if has_text or trail:
        yield " > ".join(trail.values()), section


def _heading(text: str, below: str) -> tuple[int, str] | None:
    match = HEADING.match(text)
    if not match and not (text.strip() and UNDERLINE.fullmatch(below)):
        return None
    title = (match[2] if match else text).strip("# \t")
    return len(match[1]) if match else 1, shorten(title, HEADING_TOKENS)


def _pieces(line: Line) -> Iterator[Line]:
    """A paragraph on one line is cut small enough for the overlap."""
    start = 0
    while len(
        kept := shorten(rest := line.text[start : start + 4 * TOKENS], OVERLAP_TOKENS / 2)
    ) != len(rest):
        size = max(1, len(kept) - 1)
        yield Line(line.number, rest[:size])
        start += size
    yield Line(line.number, rest)


def _windows(lines: Sequence[Line]) -> Iterator[list[Line]]:
    sizes = [count_tokens(line.text) + 0.25 for line in lines]
    start = 0
    while start < len(lines):
        end, total = start, 0.0
        while end < len(lines) and total + sizes[end] <= TOKENS:
            end, total = end + 1, total + sizes[end]
        if written := [n for n in range(start, end) if lines[n].text.strip()]:
            yield list(lines[written[0] : written[-1] + 1])
        if (
            not any(line.text.strip() for line in lines[end : end + 4 * TOKENS])
            and len(lines) - end <= 4 * TOKENS
        ):
            return
        start, total = end, 0.0
        while total + sizes[start - 1] <= OVERLAP_TOKENS:
            start, total = start - 1, total + sizes[start - 1]
