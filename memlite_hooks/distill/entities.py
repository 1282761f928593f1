"""The things that an exchange names: identifiers, dates, proper names and the user's own types."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date

from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.distill import dates, names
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
INSTALLED = re.compile(
    r"\b(?:(?:npm|pnpm|yarn|bun|pipx?|pip3|uv|poetry|cargo|gem|brew) (?:install|add|i)|go get)"
    r"(?: -[\w-]{1,20}){0,3} ([a-z][\w./-]{1,46}\w)"
)
ISO_DATE = re.compile(r"(?<![\w/-])20\d\d-[01]\d-[0-3]\d(?![\w:-])", re.ASCII)
# ClickHouse, where it is not marked as code.
PRODUCT = re.compile(r"[A-Z][a-z]+[A-Z][a-z]+")
NAME, DATE = "name", "date"
TYPES = ("file", "symbol", "package", "command", "flag", "error", "ticket", DATE, NAME)
# Of each kind, so that a pasted log cannot fill the table.
MOST_MENTIONS = 30
PATTERN_SECONDS = 2


class OwnTypes:
    """The entity types in the config file, each with its patterns."""

    def __init__(self, patterns: Mapping[str, Sequence[str]]) -> None:
        self.patterns = patterns

    def find(self, text: str) -> dict[str, str]:
        import regex  # unlike `re`, it can give up on a pattern that takes too long

        found = {}
        for kind, patterns in self.patterns.items():
            for pattern in patterns:
                try:
                    for match in regex.finditer(pattern, text, timeout=PATTERN_SECONDS):
                        group = 1 if match.groups() else 0
                        name = one_line(match[group] or "")
                        if 0 < len(name) <= LONGEST:
                            found[name] = kind
                except TimeoutError:
                    continue
        return dict(list(found.items())[:MOST_MENTIONS])


NO_OWN_TYPES = OwnTypes({})


def extract(passages: Sequence[Passage], files: Sequence[str]) -> dict[str, str]:
    """Map each identifier and file name to its type, the most telling first."""
    scores: Counter[str] = Counter()
    types: dict[str, str] = {}
    for passage in passages:
        for match in ENTITY.finditer(passage.text):
            kind = match.lastgroup or ""
            name = match[kind]
            masked = passage.text.endswith("REDACTED:", 0, match.start())
            if len(name) <= LONGEST and not masked and not COMMIT_HASH.fullmatch(name):
                types.setdefault(name, "symbol" if kind == "name" else kind)
                scores[name] += round(10 * passage.worth) + (5 if passage.in_prompt else 1)
                if kind in ("error", "ticket"):
                    scores[name] += 6
    for path in files:
        name = path.split("/")[-1]
        if len(name) <= LONGEST:
            types[name] = "file"
            scores[name] += 6
    return {name: types[name] for name, _ in scores.most_common()}


def mentioned(
    passages: Sequence[Passage], identifiers: dict[str, str], said_on: date, own_types: OwnTypes
) -> dict[str, str]:
    """Map every entity to its type, in one spelling each. The user's own types win."""
    whole = "\n".join(passage.text for passage in passages)
    sentences = [passage for passage in passages if passage.is_prose]
    asked = "\n".join(passage.text for passage in sentences if passage.in_prompt)
    days = [*(meant for _, meant in dates.find(asked, said_on)), *ISO_DATE.findall(whole)]
    products = {
        name: NAME
        for name, kind in identifiers.items()
        if kind == "symbol" and PRODUCT.fullmatch(name) and f"`{name}" not in whole
    }
    groups = (
        dict.fromkeys(names.find("\n".join(passage.text for passage in sentences)), NAME),
        identifiers | products,
        dict.fromkeys(filter(ISO_DATE.fullmatch, days), DATE),
        dict.fromkeys(_installed(passages), "package"),
        own_types.find(whole) if own_types.patterns else {},
    )
    pairs = (pair for group in groups for pair in list(group.items())[:MOST_MENTIONS])
    last_spellings = {name.lower(): (name, kind) for name, kind in pairs}
    return dict(last_spellings.values())


def _installed(passages: Sequence[Passage]) -> list[str]:
    """Find the packages that code installs. In prose, any word may follow "npm install"."""
    code = []
    for passage in passages:
        if " add " in passage.text or " install " in passage.text or " get " in passage.text:
            code += [passage.text] if passage.form == "code" else passage.text.split("`")[1::2]
    return INSTALLED.findall("\n".join(code))
