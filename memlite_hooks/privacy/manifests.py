"""The values of a Kubernetes Secret, which are secret whatever their keys are called."""

import re
from collections.abc import Iterator

from memlite_hooks.privacy import values
from memlite_hooks.privacy.masks import Span

KIND = r"""\bkind["']?: ?["']?Secret\b"""
FLOW_DATA = r"""\b(?:data|stringData)["']?: ?\{([^{}]{1,20000})\}"""
ENTRY = r"""["']?[\w.-]+["']?:[ \t]*(?:[|>][-+]?|["']?(.*?)["']?)"""
FLOW_ENTRY = r""": ?["']?([^\s"',][^"',\n]*)"""
LITERAL = r"""--from-literal[= ]["']?[\w.-]{1,100}=["']?([^\s"']{1,4096})"""


def find(text: str) -> Iterator[Span]:
    found: list[tuple[int, int]] = []
    if "Secret" in text:
        for document in re.finditer(r"(?ms)(?:^---|\A).*?(?=^---|\Z)", text):
            if re.search(KIND, document[0]):
                found += _values(text, *document.span())
    if "--from-literal" in text:
        for command in re.finditer(r"create secret\b(?:\\\n|[^\n]){0,4000}", text):
            found += (m.span(1) for m in re.compile(LITERAL).finditer(text, *command.span()))
    for start, end in found:
        if not values.is_placeholder(text[start:end]):
            yield start, end, "secret"


def _values(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for braces in re.compile(FLOW_DATA).finditer(text, start, end):
        yield from (m.span(1) for m in re.compile(FLOW_ENTRY).finditer(text, *braces.span(1)))
    # How deep the heading of the data lies, and its keys. None outside it.
    heading: int | None = None
    keys = 0
    for line in re.compile(r"(?m)^([ \t]*)(\S(?:.*\S)?)").finditer(text, start, end):
        depth = len(line[1])
        if heading is None or depth <= heading:
            heading, keys = depth if line[2] in ("data:", "stringData:") else None, 0
        elif keys and depth > keys:
            yield line.span(2)  # of a block
        elif entry := re.compile(ENTRY).fullmatch(text, *line.span(2)):
            keys = depth
            if entry[1]:
                yield entry.span(1)
