"""Providers' token formats, by Kingfisher's scanner. Its validator, which calls out, is unused."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from memlite_hooks.privacy import values
from memlite_hooks.privacy.masks import Span

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

TIMEOUT_SECONDS = 30
LONG_RUN = re.compile(r"[\w+/=-]{16,}", re.ASCII)
# Many rules want white space after a token, so they miss one that touches punctuation.
PUNCTUATION = re.compile(r"""[,;()\[\]{}<>|*&?!`]|\.(?![A-Za-z0-9_-])|\\[nrt"]""")


@cache
def scanner() -> Scanner:
    """Build the scanner: half a second, and several the first time, to fill its rule cache."""
    from kingfisher_sdk import Scanner

    return Scanner()


def find(text: str) -> Iterator[Span]:
    if not any(values.has_digit(run) or values.is_random(run) for run in LONG_RUN.findall(text)):
        return
    # One byte per character, so that the scanner's offsets are ours.
    plain = re.sub(r"[^\x00-\x7f]", " ", text)
    for copy in {plain, PUNCTUATION.sub(lambda match: " " * len(match[0]), plain)}:
        for finding in scanner().scan(copy, timeout=TIMEOUT_SECONDS):
            # Our own grammars judge `password = value` with fewer false alarms.
            if finding.visible and "generic" not in finding.rule_id:
                start, end = finding.location["start_offset"], finding.location["end_offset"]
                if (inside := copy.find(finding.secret, start, end)) >= 0:
                    start, end = inside, inside + len(finding.secret)
                if not values.is_placeholder(text[start:end]):
                    yield start, end, "token"
