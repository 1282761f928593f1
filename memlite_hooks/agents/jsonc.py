"""JSON with comments, as some agents' settings are written."""

import json
import re

from memlite_hooks.base.files import Fields, read_start

STRING = r'"(?:[^"\\\n]|\\.)*"?'
COMMENT = r"//[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"
TRAILING_COMMA = r",(?=\s*[]}])"


def without_comments(text: str) -> str:
    """Put spaces in their place, so that all else stays where it is."""
    return _blanked(text, COMMENT)


def without_trailing_commas(text: str) -> str:
    return _blanked(text, TRAILING_COMMA)


def read(path: str) -> Fields:
    """Read another program's settings. A file that is missing or broken reads as empty."""
    try:
        value = json.loads(without_comments(read_start(path)))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _blanked(text: str, pattern: str) -> str:
    return re.sub(f"({STRING})|{pattern}", lambda m: m[1] or re.sub(".", " ", m[0]), text)
