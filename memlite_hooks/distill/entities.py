"""The identifiers in an exchange: files, symbols, errors, tickets, flags and commands."""

import re
from collections import Counter
from collections.abc import Sequence

from memlite_hooks.distill.passages import Passage

LONGEST = 48
EXTENSIONS = (
    "py|pyi|[cm]?[jt]sx?|go|rs|java|kt|swift|rb|php|cs|c|cc|cpp|h|hpp|sh|sql|md|mdx|rst|txt|jsonl?"
    "|ya?ml|toml|ini|cfg|conf|env|lock|html|s?css|vue|svelte|xml|proto|tf|csv|ipynb|mod|gradle"
)
ENTITY = re.compile(
    rf"(?<![\w.-])(?:(?P<file>\w[\w.-]{{0,60}}\.(?:{EXTENSIONS})\b)"
    r"|(?P<error>[A-Z]\w{2,40}(?:Error|Exception)\b|E(?:CONN|NO|ADDR|ACC|PERM|TIMED)[A-Z]*\b)"
    r"|(?P<ticket>(?!UTF|SHA|ISO|AES)[A-Z]{2,10}-\d{1,6}\b)"
    r"|(?P<flag>--[a-z][\w-]{1,40})"
    r"|(?P<package>@[a-z][\w-]{1,30}/[\w-]{1,30})"
    r"|(?P<symbol>[A-Za-z][A-Za-z0-9]{0,40}(?:_[A-Za-z0-9]{1,40}){1,8}|[A-Z]?[a-z]{2,40}(?:[A-Z][a-z0-9]{1,40}){1,8}))"
    r"|`(?P<command>[a-z][\w-]{1,20}(?: [a-z][\w:-]{1,20}){1,2})`"
    r"|`(?P<name>[A-Za-z][A-Za-z0-9-]{2,30})`",
    re.ASCII,
)
COMMIT_HASH = re.compile(r"[0-9a-f]{7,40}")


def extract(passages: Sequence[Passage], files: Sequence[str]) -> dict[str, str]:
    """Names with their types, the most telling first."""
    scores: Counter[str] = Counter()
    types: dict[str, str] = {}
    for passage in passages:
        for match in ENTITY.finditer(passage.text):
            kind = match.lastgroup or ""
            name = match[kind]
            masked = passage.text.endswith("REDACTED:", 0, match.start())
            if len(name) <= LONGEST and not masked and not COMMIT_HASH.fullmatch(name):
                types.setdefault(name, "symbol" if kind == "name" else kind)
                urgent = kind in ("error", "ticket")
                scores[name] += round(10 * passage.worth) + 1 + 4 * passage.in_prompt + 6 * urgent
    for path in files:
        if len(name := path.rpartition("/")[2]) <= LONGEST:
            types[name] = "file"
            scores[name] += 6
    return {name: types[name] for name, _ in scores.most_common()}
