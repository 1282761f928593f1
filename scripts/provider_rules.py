"""List the token scanner's patterns, each with words that a match cannot do without.

Run it when the scanner's version changes: `python scripts/provider_rules.py`.
"""

import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from kingfisher_sdk import Rules

from memlite_hooks.privacy import providers

# Python's own parser of patterns has no public name.
PARSER: Any = re._parser  # type: ignore[attr-defined]
Items = list[tuple[Any, Any]]
# What that parser lacks of Rust's spelling. None of it bears on a pattern's words.
RESPELLINGS = {r"\(\?-?i\)": "", r"\(\?-?i:": "(?:", r"\[:alnum:\]": "a-z0-9"}


def table() -> list[tuple[list[str], str]]:
    rules = Rules()
    details = [rules.detail(rule["id"]) for rule in rules.metadata()]
    used = [rule for rule in details if providers.is_used(rule["id"], rule["visible"])]
    patterns = sorted({rule["pattern"].replace(r"\z", r"\Z") for rule in used})
    return [(sorted(_words(parse(pattern))), pattern) for pattern in patterns]


def parse(pattern: str) -> Items:
    for rust, python in RESPELLINGS.items():
        pattern = re.sub(rust, python, pattern)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        return list(PARSER.parse(pattern))


def _required(items: Items) -> Iterator[tuple[str, Any]]:
    """Yield in order what every match passes through, with the groups opened."""
    for kind, value in items:
        if kind.name == "SUBPATTERN":
            yield from _required(value[-1])
        elif kind.name.endswith("_REPEAT"):
            least, _, repeated = value
            yield "REPEAT", None
            if least:
                yield from _required(repeated)
                yield "END", None
        else:
            yield kind.name, value


def _words(items: Items) -> set[str]:
    choices, word = [{""}], ""
    for kind, value in _required(items):
        if kind == "BRANCH":
            choices.append({one for branch in value[1] for one in _words(branch)})
            choices.append({word + _opening(branch) for branch in value[1]})
        word = word + chr(value).lower() if kind == "LITERAL" else ""
        choices.append({word})
    return max(choices, key=lambda words: min(map(len, words)))


def _opening(items: Items) -> str:
    word = ""
    for kind, value in _required(items):
        if kind != "LITERAL":
            break
        word += chr(value).lower()
    return word


if __name__ == "__main__":
    rows = ",\n".join(map(json.dumps, table()))
    providers.RULES.write_text(f"[\n{rows}\n]\n", encoding="utf-8")
