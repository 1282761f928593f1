"""Secrets that their place gives away: beside a name in markup or a call, or in a table."""

import re
from collections.abc import Iterator
from functools import lru_cache

from memlite_hooks.privacy import bindings, names, values
from memlite_hooks.privacy.masks import Span

# What stands between a secret-like name and its value.
LINKS = (
    r"(?: [^<>\n]{0,60})?>\s{0,40}(?:<!\[CDATA\[)?(?=[^<\s]{3,200}\s{0,40}<)",  # <password>v<
    r"</\w{1,12}>\s{0,40}<\w{1,12}>",  # <key>password</key><string>v
    r"\\?[\"'][^<>\n]{0,60}?>(?=[^<\s]{3,200}<)",  # <entry key="password">v<
    r"\\?[\"'][^<>\n]{0,60}? (?:value|content)=",  # <add key="password" value="v"
    r"(?i)[\\\"']{0,3},?\s{1,40}[\\\"']{0,3}(?:parameter)?value[\\\"']{0,3} ?[:=] ?",
    r"(?i),ParameterValue=|[\"']? --(?:value|body|secret-string)[ =]",
    r"\" ?\{[^{}]{0,120}?default {0,20}= ?",  # a Terraform variable
    r"[\"']\)?\]? ?(?:,|\|\||\?\?|\?:|or) ?(?:default=)?(?=[\"'])",  # getenv("PASSWORD", "v")
    r"[\"'][\])]{1,2}\.(?:fill|type|send_?[kK]eys)\(",  # a browser test
    r":\[(?=[\w+/=-]{8,200}\])",  # Go's map[Token:[v]]
    r" [05789] (?=\S{6,200}(?:\n|$))",  # a router's `secret 0 v`
    r"\((?=[\"'])",  # setPassword("v")
    r"\[\d{0,4}\] ?= ?",  # char password[] = "v"
    r":?-(?=[^\s}]{4,200}\})",  # ${PASSWORD:-v}
    r": ?[|>][-+]?\n {1,40}",  # a YAML block
    r"[\"']?(?:: ?\w{1,20})? ?[:=]\s{1,40}(?=[\"'])",  # a value on the next line
    r"(?i) for [^\n:=]{1,60}[:=] ?",  # Password for 'alice': v
    r"[\"']? ?[:=] ?(?:[(\[]|\\|\w{1,30}\()\s{1,40}(?=[bu]?[\"'])",  # wrapped by a formatter
    # In a string of several lines.
    r"[\"']? ?[:=] ?(?:\"{3}|'{3}|`|@[\"']|<<[-~]?[\"']?\w{1,20}[\"']?)\\?\n[ \t]{0,40}",
    r"(?m):\n {1,40}(?:- )?(?=[^\s:]{6,200}$)",  # YAML's value on the next line
    r" ?(?:\?\?|\|\|)\s{1,40}(?=[\"'])",  # a default on the next line
    r":(?=[^\s}:$-][^\s}]{5,200}\})",  # Spring's ${PASSWORD:v}
)
SPACE = re.compile(r"[ \t]{1,40}(?![-=:(])")
CELL_BORDER = re.compile(r"[|,\t]|(?<=[^\s|,]) {2,}+(?![|,])")
LONGEST_ROW = 1_000


def after_name(text: str, name: names.Name) -> Iterator[Span]:
    for link in LINKS:
        if match := re.compile(link).match(text, name.end):
            yield from bindings.literal_at(text, match.end(), name)
    if (space := SPACE.match(text, name.end)) and _is_directive(text, name):
        yield from bindings.literal_at(text, space.end(), name)


def _is_directive(text: str, name: names.Name) -> bool:
    """Whether a space alone binds the value, as after a flag or in `requirepass v`."""
    before = text[max(0, name.start - 20) : name.start].rpartition("\n")[2].strip().lower()
    after = text[name.end : name.end + 200].partition("\n")[0].split()
    if name.written.startswith("-"):
        value = after[0].rstrip(".,") if after else ""
        return not value.isalpha() or len(after) == 1 or after[1].startswith(("-", "\\"))
    setter = before.endswith(("env", "set", "setx", "#define", "-x", "-gx", "setenv"))
    return (setter and not name.written.isalpha()) or (not before and len(after) == 1)


def in_tables(text: str) -> Iterator[Span]:
    """Find cells under a heading such as `password`, in Markdown, CSV or a database's output."""
    columns: dict[int, names.Name] = {}
    width = position = 0
    for line in text.split("\n"):
        cells = CELL_BORDER.split(line) if len(line) <= LONGEST_ROW else []
        if columns and len(cells) == width:
            for column, name in columns.items():
                value = cells[column].strip(" `\"'*")
                worded = name.kind == "password" and re.fullmatch(r"[a-z]+(?:-[a-z]+){2,}", value)
                if " " not in value and (worded or values.is_password_shaped(value)):
                    start = position + line.find(value, sum(map(len, cells[:column])))
                    yield start, start + len(value), name.kind
        elif line.strip("-+=| "):
            width = len(cells)
            columns = _secret_columns(cells) if width > 1 else {}
        position += len(line) + 1


def _secret_columns(cells: list[str]) -> dict[int, names.Name]:
    headings = {n: "_".join(cell.lower().split()) for n, cell in enumerate(cells) if len(cell) < 30}
    return {column: name for column, heading in headings.items() for name in _secret_names(heading)}


@lru_cache(maxsize=4096)
def _secret_names(heading: str) -> list[names.Name]:
    return [name for name in names.find(heading, heading) if name.trust > names.RANDOM_VALUE]
