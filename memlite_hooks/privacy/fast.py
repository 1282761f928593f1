"""The fast mask: what a hook removes before anything touches the disk."""

import re
from collections.abc import Callable, Iterator

from memlite_hooks.base import limits
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.privacy import bindings, formats, masks, names

Search = Callable[[str, str], Iterator[re.Match[str]]]

TOO_LONG = f"{masks.OMITTED}more than {limits.TEXT_CHARS:,} characters]"


def mask(
    text: str, settings: Settings, found: dict[str, str] | None = None, search: Search = re.finditer
) -> str:
    """Mask the plain secrets. `search` runs the user's patterns, which a hook's timer bounds."""
    if len(text) > limits.TEXT_CHARS:
        return TOO_LONG
    text = without_private_blocks(clean(text))
    if not settings.filter_sensitive:
        return text
    return masks.apply(text, lambda t: find(t, settings, search), settings.redact_allow, found)


def find(text: str, settings: Settings, search: Search) -> Iterator[masks.Span]:
    lowered = lower_in_place(text)
    for pattern in settings.redact_patterns:
        for match in search(pattern, text):
            yield (*match.span(1 if match.re.groups and match[1] else 0), "custom")
    yield from formats.find(text, lowered)
    covered = range(0)
    for name in names.find(text, lowered):
        if name.start not in covered:
            for start, end, kind in bindings.find(text, name):
                covered = range(start, end)
                yield start, end, kind


def lower_in_place(text: str) -> str:
    """Lower the case with every offset kept: İ alone would grow to two characters."""
    return text.replace("İ", "I").lower()


def without_private_blocks(text: str) -> str:
    """Mask <private> blocks. They may nest, and one that is never closed runs to the end."""
    if "<private" not in text.lower():
        return text
    kept = []
    position = depth = 0
    for tag in re.finditer(r"(?i)<(/?)private(?:\s[^<>]{0,100})?>", text):
        if not tag[1]:
            if not depth:
                kept += [text[position : tag.start()], masks.mask_of("private")]
            depth += 1
        elif depth:
            depth -= 1
            position = tag.end()
    return "".join(kept if depth else [*kept, text[position:]])
