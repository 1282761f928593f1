"""What an agent's files of instructions, such as CLAUDE.md, already tell its model."""

import os
import re
from collections.abc import Sequence

from memlite_hooks.base.text import claims, relations
from memlite_hooks.base.text.unicode import decode_leniently
from memlite_hooks.base.text.words import terms_of

# Ten times the size at which Claude Code warns of one file.
MOST_BYTES, MOST_FILES = 400_000, 100


def read(paths: Sequence[str], *, with_imports: bool) -> dict[str, set[str]]:
    """Map each sentence of the files to its terms. Their imports are those named with an @."""
    sentences: dict[str, set[str]] = {}
    waiting = list(paths)
    room = MOST_BYTES
    seen: set[str] = set()
    while waiting and room > 0 and len(seen) < MOST_FILES:
        path = os.path.realpath(waiting.pop(0))
        if path in seen or not os.path.isfile(path):
            continue
        seen.add(path)
        text = _read(path, room)
        room -= len(text)
        for sentence in re.split(r"[\r\n]+|(?<=[.!;])\s+|[。！；]", text.replace("**", "")):
            sentences[sentence.lstrip("-*+#> \t")] = set(terms_of(sentence))
        for imported in re.findall(r"(?<!\S)@([\w~./-]+\w)", text) if with_imports else ():
            waiting.append(os.path.join(os.path.dirname(path), os.path.expanduser(imported)))
    return sentences


def state(sentences: dict[str, set[str]], rule: claims.Claim) -> bool:
    """Whether one of the sentences says this, and not its opposite."""
    alike = (claims.read(sentence) for sentence, terms in sentences.items() if rule.terms <= terms)
    return any(relations.implies(stated, rule) for stated in alike)


def _read(path: str, size: int) -> str:
    try:
        with open(path, "rb") as file:
            return decode_leniently(file.read(size))
    except OSError:
        return ""
