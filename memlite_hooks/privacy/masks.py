"""Replace what the rules found, and nothing around it."""

import re
from collections.abc import Callable, Iterable, Sequence

# Start, end and kind.
Span = tuple[int, int, str]

# Raise this when any rule changes. Each memory records the version that it was masked under.
RULES_VERSION = 2
OPENING = "[REDACTED:"
MASK = r"\[REDACTED:[a-z_]{1,30}\]"
MOST_PASSES = 6
OMITTED = "[omitted: "
UNFINISHED = f"{OMITTED}too dense with secrets to redact]"


class CannotFinish(Exception):
    """The text has more secret-like names than can be judged."""


def mask_of(kind: str) -> str:
    return f"{OPENING}{kind}]"


def apply(
    text: str,
    find: Callable[[str], Iterable[Span]],
    allow: Sequence[str],
    found: dict[str, str] | None = None,
) -> str:
    """Mask until nothing more is found, so that masking again changes nothing.

    `found` collects each masked value with its kind. Text that cannot be finished is dropped.
    """
    for _ in range(MOST_PASSES):
        try:
            spans = _new_spans(text, find(text), allow)
        except CannotFinish:
            break
        if not spans:
            return text
        pieces, position = [], 0
        for start, end, kind in spans:
            pieces += [text[position:start], mask_of(kind)]
            position = end
            if found is not None:
                found[text[start:end]] = kind
        text = "".join([*pieces, text[position:]])
    return UNFINISHED


def _new_spans(text: str, spans: Iterable[Span], allow: Sequence[str]) -> list[Span]:
    """Merge overlaps, leaving out allowed values and whatever adds nothing to an earlier mask."""
    wanted = [
        (start, end, kind)
        for start, end, kind in spans
        if start < end and not any(re.fullmatch(rule, text[start:end]) for rule in allow)
    ]
    if not wanted:
        return []
    # Earlier masks have no kind, and get one only from a span that extends them.
    old = [(*m.span(), "") for m in re.finditer(MASK, text)] if OPENING in text else []
    merged: list[Span] = []
    reach = 0
    for start, end, kind in sorted(old + wanted, key=lambda span: (span[0], -span[1])):
        if start >= reach:
            merged.append((start, end, kind))
        elif end > reach:
            first_start, _, first_kind = merged.pop()
            merged.append((first_start, end, first_kind or kind))
        reach = max(reach, end)
    return [(start, end, kind) for start, end, kind in merged if kind]
