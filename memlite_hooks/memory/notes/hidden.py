"""A model reads a note without its secrets. When it writes the note back, the file keeps them."""

from difflib import SequenceMatcher

from memlite_hooks.base.errors import InputError
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.notes import chunks
from memlite_hooks.privacy import masks, redactor

# Some lines of the file, and as many that are shown in their place.
Stretch = tuple[list[str], list[str]]


def stretches(lines: list[str], settings: Settings) -> list[Stretch]:
    """Pair each line with what is shown for it. A mask over several leaves the others blank."""
    redacted = redactor.redact("\n".join(lines), settings)
    masked = list(chunks.numbered(redacted.split("\n"), lines))
    ends = [line.number - 1 for line in masked[1:]] + [len(lines)]
    return [
        (own := lines[line.number - 1 : end], [line.text] + [""] * (len(own) - 1))
        for line, end in zip(masked, ends, strict=True)
    ]


def restored(content: str, lines: list[str], settings: Settings) -> str:
    """Put the file's own lines back wherever the content has them as they were shown."""
    pairs = stretches(lines, settings) if lines and masks.OPENING in content else []
    new = content.split("\n")
    shown = [stretch[0] for _, stretch in pairs]
    # By their order first, as two secrets may be shown alike. What is left may have been moved.
    blocks = SequenceMatcher(None, shown, new).get_matching_blocks()
    source = {at + n: start + n for start, at, size in blocks for n in range(size)}
    lost = [
        n for n in sorted({*range(len(pairs))} - {*source.values()}) if pairs[n][0] != pairs[n][1]
    ]
    for place, line in enumerate(new):
        if place in source or masks.OPENING not in line:
            continue
        if (moved := next((n for n in lost if shown[n] == line), None)) is not None:
            source[place] = moved
            lost.remove(moved)
    if lost and any(masks.OPENING in line for n, line in enumerate(new) if n not in source):
        raise InputError(
            "A line with a masked secret was changed, which would lose that secret. Nothing was "
            "stored. Leave such a line as it was, or leave it out."
        )
    written: list[str] = []
    blanks = 0
    for place, line in enumerate(new):
        if blanks and not line and place not in source:
            blanks -= 1
            continue
        own = pairs[source[place]][0] if place in source else [line]
        written += own
        blanks = len(own) - 1 or (blanks if not line else 0)
    return "\n".join(written)
