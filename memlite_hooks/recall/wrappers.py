"""Take off a prompt the lines that a host application puts around every one.

`memory.review.wrappers` learns them. A line is known by its first letters and its rough size, as
a path or a branch in it may change.
"""

from collections.abc import Iterator, Mapping, Sequence

from memlite_hooks.base.text.ids import short_id
from memlite_hooks.store import reviews
from memlite_hooks.store.connection import Connection

FEWEST_CHARS = 100
KEY_LETTERS = 16
# From each edge: the most lines that are looked at, and the most in a row that may be unknown.
MOST_LINES, MOST_UNKNOWN = 80, 2
PUNCTUATION = "<>/#*`'\"()[],.:;!?-，。：；！？"
SIZE_SLACK = 60


def strip(db: Connection, prompt: str) -> tuple[str, str]:
    """Split a prompt into the user's words and the host's. The user is never left with none."""
    if len(prompt) < FEWEST_CHARS or "\n" not in prompt:
        return prompt, ""
    lines = prompt.split("\n")
    wrapping: set[int] = set()
    for places in from_each_edge(lines):
        if sizes := reviews.wrapper(db, key(lines[places[0]])):
            wrapping.update(walk(lines, places, sizes))
    own = "\n".join(line for place, line in enumerate(lines) if place not in wrapping).strip()
    added = "\n".join(lines[place] for place in sorted(wrapping))
    is_wrapped = len(added) >= FEWEST_CHARS and any(map(str.isalnum, own))
    return (own, added) if is_wrapped else (prompt, "")


def from_each_edge(lines: Sequence[str]) -> list[list[int]]:
    """List the places of the lines with words, from the first down and from the last up."""
    count = len(lines)
    edges = (range(min(count, MOST_LINES)), range(count - 1, max(-1, count - 1 - MOST_LINES), -1))
    worded = ([place for place in edge if any(map(str.isalpha, lines[place]))] for edge in edges)
    return [places for places in worded if places]


def walk(lines: Sequence[str], places: Sequence[int], sizes: Mapping[str, int]) -> Iterator[int]:
    """Yield the places of a wrapper's lines, going inwards until too many in a row are not."""
    unknown = 0
    for place in places:
        size = sizes.get(key(lines[place]))
        # Beyond the user's own lines, a common heading such as "## Context" is theirs too.
        is_theirs = unknown and lines[place].startswith("#")
        if size and abs(len(lines[place]) - size) <= SIZE_SLACK + size // 4 and not is_theirs:
            unknown = 0
            yield place
        elif (unknown := unknown + 1) > MOST_UNKNOWN:
            return


def key(line: str) -> str:
    label, colon, _ = line[:200].partition(": ")
    start = label if colon and label.count(" ") < 3 else line[:200]
    words = (
        word.strip(PUNCTUATION) for word in start.replace("，", " ").replace("。", " ").split()
    )
    return short_id("".join(word for word in words if word.isalpha()).lower()[:KEY_LETTERS])
