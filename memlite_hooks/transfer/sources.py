"""Find the files to import, and tell by its content what each is."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from enum import StrEnum, auto
from pathlib import Path

from memlite_hooks.agents import registry
from memlite_hooks.agents.adapter import Agent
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
        is_odd = kind == Kind.TRANSCRIPT and path.suffix.lower() != ".jsonl"
        is_unknown = is_odd and agent_of(path) is registry.DEFAULT
        if is_named or not (is_unknown or kind == Kind.OUR_PAGE):
            found[kind].append(path)
    return found


def kind_of(path: Path) -> Kind:
    """Tell a file's kind. What is unknown goes to the transcript reader, which says why."""
    try:
        data = _opening(path)
    except OSError:
        return Kind.TRANSCRIPT
    if agent_of(path) is not registry.DEFAULT:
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


def agent_of(path: Path) -> Agent:
    """Tell whose transcript a file is. Those of the default agent have no sure sign."""
    try:
        text = decode_leniently(_opening(path))
        writers = (agent for agent in registry.every() if agent.history.recognises(path, text))
        return next(writers, registry.DEFAULT)
    except OSError:
        return registry.DEFAULT


def of_agent(agent: Agent) -> dict[Kind, list[Path]]:
    """Find the files in the place where an agent keeps its history."""
    place = Path(agent.history.folder())
    if agent is registry.DEFAULT or place.is_file():
        return find([place] if place.exists() else [])
    return find(agent.history.own_files(place))


def size_of(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(OPENING_BYTES)


def _files(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    for path in paths:
        if not path.is_dir():
            yield path, True
            continue
        # An agent's own folder also has its logins, its skills and other files that are no memory.
        own = [file for agent in registry.every() for file in agent.history.own_files(path)]
        for inside in own or sorted(path.rglob("*")):
            skipped = SKIPPED_FOLDERS.intersection(inside.relative_to(path).parts)
            if inside.suffix.lower() in SUFFIXES and not skipped and inside.is_file():
                yield inside, False
