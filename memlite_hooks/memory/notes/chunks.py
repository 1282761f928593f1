"""Cut Markdown along its headings into overlapping chunks that know their lines."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, takewhile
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
    """A part of a note. `place` names it by its headings, so an edit elsewhere leaves it alone."""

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
        for line in numbered(redacted.split("\n"), original.split("\n"))
    )
    for headings, lines in _sections(kept):
        for window in _windows([piece for line in lines for piece in _pieces(line)]):
            seen[headings] += 1
            by_line = groupby(window, lambda piece: piece.number)
            text = "\n".join("".join(piece.text for piece in pieces) for _, pieces in by_line)
            place = f"{headings}/{seen[headings]}"
            yield Chunk(place, headings, text, window[0].number, window[-1].number)


def fingerprints(path: str, text: str) -> Iterator[str]:
    """Yield the marks that keep a forgotten chunk's lines out anywhere. Its outer headings stay."""
    lines = text.split("\n")
    opening = list(takewhile(lambda line: not line.strip() or HEADING.match(line), lines))
    headings = [line for line in opening if line.strip()]
    for line in headings[-1:] + lines[len(opening) :]:
        if not FENCE.match(line):
            marks = (fingerprint(path, piece.text) for piece in _pieces(Line(0, line)))
            yield from filter(None, marks)


def fingerprint(path: str, piece: str) -> str:
    """Hash a piece of a line. A short one, which other files may share, counts only in its own."""
    terms = terms_of(piece)
    place = path if len(terms) < TELLING_TERMS else ""
    return short_id(f"line/{place}/{piece.strip()}") if terms else ""


def numbered(redacted: list[str], original: list[str]) -> Iterator[Line]:
    """Give redacted lines the file's own numbers, though a mask may stand for several lines."""
    swallowed, offset = max(0, len(original) - len(redacted)), 0
    for place, text in enumerate(redacted):
        yield Line(place + offset + 1, text)
        if offset < swallowed and OPENING in text:
            following = redacted[place + 1 : place + 1 + LOOKAHEAD_LINES]
            unmasked = list(takewhile(lambda line: OPENING not in line, following))
            for shift in range(offset, swallowed + 1):
                start = place + 1 + shift
                if original[start : start + len(unmasked)] == unmasked:
                    offset = shift
                    break


def _sections(lines: Iterator[Line]) -> Iterator[tuple[str, list[Line]]]:
    """Group lines under their trail of headings. One with no text stays with the one below it."""
    trail: dict[int, str] = {}
    section: list[Line] = []
    fence, has_text = "", False
    every = list(lines)
    for line, below in zip(every, [*every[1:], Line(0, "")], strict=True):
        marks = FENCE.match(line.text)
        if marks and not fence:
            fence = marks[1]
        elif marks and marks[1].startswith(fence):
            fence = ""
        heading = None if fence or marks else _heading(line.text, below.text)
        if heading:
            if has_text:
                yield " > ".join(trail.values()), section
                section, has_text = [], False
            level, title = heading
            trail = {outer: trail[outer] for outer in trail if outer < level} | {level: title}
        has_text |= not heading and any(map(str.isalnum, line.text))
        section.append(line)
    if has_text or trail:
        yield " > ".join(trail.values()), section


def _heading(text: str, below: str) -> tuple[int, str] | None:
    if match := HEADING.match(text):
        hashes, title = match.groups()
        return len(hashes), shorten(title.strip("# \t"), HEADING_TOKENS)
    if text.strip() and UNDERLINE.fullmatch(below):
        return 1, shorten(text.strip("# \t"), HEADING_TOKENS)
    return None


def _pieces(line: Line) -> Iterator[Line]:
    """Cut a long line into pieces that are small enough for the overlap."""
    start = 0
    while True:
        rest = line.text[start : start + 4 * TOKENS]
        kept = shorten(rest, OVERLAP_TOKENS / 2)
        if len(kept) == len(rest):
            break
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
        if len(lines) - end <= 4 * TOKENS and not any(line.text.strip() for line in lines[end:]):
            return
        start, total = end, 0.0
        while total + sizes[start - 1] <= OVERLAP_TOKENS:
            start, total = start - 1, total + sizes[start - 1]
