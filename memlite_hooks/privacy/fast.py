"""The fast mask: what a hook removes before anything touches the disk."""

from __future__ import annotations

import re

from memlite_hooks.base import limits
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.privacy import bindings, formats, masks, names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from memlite_hooks.base.settings import Settings

    Search = Callable[[str, str], Iterator[re.Match[str]]]

TOO_LONG = f"{masks.OMITTED}more than {limits.TEXT_CHARS:,} characters]"


def mask(
    text: str, settings: Settings, found: dict[str, str] | None = None, search: Search = re.finditer
) -> str:
    """`search` runs the user's own patterns. In a hook, its timer is what bounds them."""
    if len(text) > limits.TEXT_CHARS:
        return TOO_LONG
    text = without_private_blocks(clean(text))
    if not settings.filter_sensitive:
        return text
    return masks.apply(
        text, lambda current: find(current, settings, search), settings.redact_allow, found
    )


def find(text: str, settings: Settings, search: Search) -> Iterator[masks.Span]:
    lowered = lower_in_place(text)
    for pattern in settings.redact_patterns:
        for match in search(pattern, text):
            yield (*match.span(1 if match.re.groups and match[1] else 0), "custom")
    yield from formats.find(text, lowered)
    covered = range(0)
    for name in names.find(text, lowered):
        for span in bindings.find(text, name) if name.start not in covered else ():
            covered = range(span[0], span[1])
            yield span


def lower_in_place(text: str) -> str:
    """Lower case with every offset kept: İ alone would grow to two characters."""
    return text.replace("İ", "I").lower()


def without_private_blocks(text: str) -> str:
    """Blocks may nest, and one that is never closed runs to the end."""
    if "<private" not in text.lower():
        return text
    kept, position, depth = [], 0, 0
    for tag in re.finditer(r"(?i)<(/?)private(?:\s[^<>]{0,100})?>", text):
        if not tag[1]:
            if not depth:
                kept += [text[position : tag.start()], masks.mask_of("private")]
            depth += 1
        elif depth:
            depth -= 1
            position = tag.end()
    return "".join(kept if depth else [*kept, text[position:]])
