"""Find the files to import, and tell by its content what each is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from pathlib import Path

from memlite_hooks.base.text.unicode import decode_leniently
from memlite_hooks.memory.reports import folder


class Kind(StrEnum):
    TRANSCRIPT = auto()
    JSONL = auto()
    JSON = auto()
    DATABASE = auto()
    MARKDOWN = auto()
    OUR_PAGE = "page"


SUFFIXES = (".jsonl", ".json", ".md", ".markdown", ".db", ".sqlite")
# Subagents' results come back through the main transcript.
SKIPPED_FOLDERS = frozenset(("subagents", "tool-results", "node_modules", ".git"))
OPENING_BYTES = 8_192
# A record on a line of its own. Past the first line it must be as we wrote it.
OUR_LINE = re.compile(
    r'\A\s*\{[^\n]*(?:"type": ?"(?:header|memory|project|deletion)"|"exchange_core")'
    r'|^\{"type": ?"(?:header"|session","id")',
    re.MULTILINE,
)
OUR_OBJECT = re.compile(
    r'\s*\{(?:\s*"\w+": ?(?:"[^"]*"|\w+),)*\s*"(?:projects|sessions|memories|deletions)": ?\['
    r'|\s*\[\s*\{[^{]*"(?:exchange_core|memlite-export)"'
)


def find(paths: Sequence[Path]) -> dict[Kind, list[Path]]:
    """Group the files by kind. In a folder, what is of no kind that we read is passed over."""
    found: dict[Kind, list[Path]] = defaultdict(list)
    for path, is_named in dict(_files(paths)).items():
        kind = kind_of(path)
        is_unknown = kind == Kind.TRANSCRIPT and path.suffix.lower() != ".jsonl"
        if is_named or not (is_unknown or kind == Kind.OUR_PAGE):
            found[kind].append(path)
    return found


def kind_of(path: Path) -> Kind:
    """Tell a file's kind. What is unknown goes to the transcript reader, which says why."""
    try:
        with path.open("rb") as file:
            data = file.read(OPENING_BYTES)
    except OSError:
        return Kind.TRANSCRIPT
    if data.startswith(b"SQLite format 3\0"):
        return Kind.DATABASE
    text, suffix = decode_leniently(data), path.suffix.lower()
    if text.startswith((folder.MARK, folder.EXPORT_MARK)):
        return Kind.OUR_PAGE
    if OUR_OBJECT.match(text):
        return Kind.JSON
    if OUR_LINE.match(text) if suffix == ".md" else OUR_LINE.search(text):
        return Kind.JSONL
    is_named_so = suffix in (".md", ".markdown") and not text.lstrip().startswith('{"')
    looks_so = re.match(r"\s*(?:#{1,6} \S|---\r?\n)", text)
    return Kind.MARKDOWN if is_named_so or looks_so else Kind.TRANSCRIPT


def _files(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    for path in paths:
        if not path.is_dir():
            yield path, True
            continue
        for inside in sorted(path.rglob("*")):
            skipped = SKIPPED_FOLDERS.intersection(inside.relative_to(path).parts)
            if inside.suffix.lower() in SUFFIXES and not skipped and inside.is_file():
                yield inside, False
