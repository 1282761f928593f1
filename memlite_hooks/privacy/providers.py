"""Providers' token formats, by Kingfisher's scanner. Its validator, which calls out, is unused."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from memlite_hooks.privacy import values
from memlite_hooks.privacy.masks import Span

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

TIMEOUT_SECONDS = 30
CHEAP_SECONDS = 0.05
# The test takes longer than a scan, so after this much text building the scanner pays.
MOST_TESTED_CHARS = 1_000_000
_chars_seen = 0
# Written by scripts/provider_rules.py. provider_rules.md has the credits.
RULES = Path(__file__).with_name("provider_rules.json")
# The scanner also looks inside these, if they decode to text.
BASE64_RUN = re.compile(r"[A-Za-z0-9+/_-]{20,}")
# Many rules want white space after a token, so they miss one that touches punctuation.
PUNCTUATION = re.compile(r"""[,;()\[\]{}<>|*&?!`]|\.(?![A-Za-z0-9_-])|\\[nrt"]""")


@cache
def scanner() -> Scanner:
    """Build the scanner: half a second, and several the first time, to fill its rule cache."""
    from kingfisher_sdk import Scanner

    return Scanner()


def find(text: str) -> Iterator[Span]:
    global _chars_seen
    _chars_seen += len(text)
    # One byte per character, so that the scanner's offsets are ours.
    plain = re.sub(r"[^\x00-\x7f]", " ", text)
    for copy in {plain, PUNCTUATION.sub(lambda match: " " * len(match[0]), plain)}:
        if _chars_seen > MOST_TESTED_CHARS or could_match(copy):
            yield from (span for span in scan(copy) if not _is_placeholder(text, span))


def could_match(text: str) -> bool:
    """The cheap test: try those of the scanner's own patterns whose words are in the text."""
    import regex

    if any(map(_decodes_to_text, BASE64_RUN.findall(text))):
        return True
    lowered = text.lower()
    patterns = {pattern for word, pattern in _rules() if word in lowered}
    try:
        return any(regex.search(one, text, regex.V1, timeout=CHEAP_SECONDS) for one in patterns)
    except TimeoutError:
        return True


def scan(text: str) -> Iterator[Span]:
    for finding in scanner().scan(text, timeout=TIMEOUT_SECONDS):
        if is_used(finding.rule_id, finding.visible):
            start, end = finding.location["start_offset"], finding.location["end_offset"]
            if (inside := text.find(finding.secret, start, end)) >= 0:
                start, end = inside, inside + len(finding.secret)
            yield start, end, "token"


def is_used(rule_id: str, is_visible: bool) -> bool:
    """Our own grammars judge `password = value` with fewer false alarms than its generic rules."""
    return is_visible and "generic" not in rule_id


def _is_placeholder(text: str, span: Span) -> bool:
    return values.is_placeholder(text[span[0] : span[1]])


def _decodes_to_text(run: str) -> bool:
    return base64.urlsafe_b64decode(run[:20]).isascii()


@cache
def _rules() -> list[tuple[str, str]]:
    return [(word, pattern) for words, pattern in json.loads(RULES.read_bytes()) for word in words]
