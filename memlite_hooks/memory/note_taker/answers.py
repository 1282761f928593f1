"""Find the lines in what a model has printed, whatever prose, fence or array lies around them."""

import re
from collections.abc import Iterator
from itertools import islice

from memlite_hooks.base import jsonl, limits

KEYS = frozenset(("text", "again", "retire"))
OPENING = re.compile(r'\{\s*"')
NOTHING = re.compile(r'\{\s*"none"\s*:\s*true\s*\}|\A\s*(?:```\w*)?\s*(?:\[\s*\])?\s*(?:```)?\s*\Z')


def lines_in(output: str) -> list[jsonl.Record | None]:
    """List the lines. None stands for one that is not valid JSON."""
    return list(islice(_objects(_without_thinking(output)), limits.NOTE_TAKER_LINES))


def says_nothing(output: str) -> bool:
    """Whether it is an answer that there is nothing to note."""
    return bool(NOTHING.search(" ".join(_without_thinking(output).split())))


def _without_thinking(output: str) -> str:
    """Leave out the drafts that a local reasoning model prints before its answer."""
    return re.split(r"(?m)</think>$|^\.\.\.done thinking\.$", output)[-1]


def _objects(text: str) -> Iterator[jsonl.Record | None]:
    end = 0
    # Each failed attempt may read all the rest, so their number is bounded too.
    for opening in islice(OPENING.finditer(text), 2 * limits.NOTE_TAKER_LINES):
        if opening.start() < end:
            continue
        try:
            found, after = jsonl.DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            yield None
            continue
        if KEYS & found.keys():
            end = after
            yield found
