"""Stored text inside Markdown that we write."""

import re

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.unicode import one_line

# A link's words, and emphasised ones, read better bare than escaped.
DECORATION = (
    r"!?\[([^\[\]]{1,80})\]\(https?://[^ )]{1,300}\)|(?<![\w*])\*(\w[\w -]{0,40})(?<! )\*(?![\w*])"
)


def inline(text: str) -> str:
    """Escape text as one line, with code spans but no HTML, link, image, emphasis or heading."""
    pieces = re.split(r"((?<![`\\])`[^`]+`(?!`))", one_line(text))
    pieces[::2] = [re.sub(DECORATION, r"\1\2", piece) for piece in pieces[::2]]
    special = r"[\\`*<]|\](?=[(\[:])|(?<!\w)_|_(?!\w)|&(?=#?\w+;)|~(?=~)"
    pieces[::2] = [re.sub(special, r"\\\g<0>", piece) for piece in pieces[::2]]
    line = re.sub(r"^(?:#|>|[-+](?=[ -]))", r"\\\g<0>", "".join(pieces))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", line)


def code(text: str) -> str:
    return inline(text if "`" in text or not text.strip() else f"`{text}`")


def fenced(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("``+", text)), default=2))
    return f"{fence}\n{text}\n{fence}"


def sentence(fact: MemoryRecord) -> str:
    """Write a fact on one line."""
    text = inline(fact.response)
    return f"{inline(fact.prompt)} — {text}" if fact.prompt else text
