"""Read the injection log, and take out of it what the store no longer holds."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import TypeVar

from pydantic import BaseModel

from memlite_hooks.base import files
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.recall import recording
from memlite_hooks.store import exclusions, memories, projects
from memlite_hooks.store.exclusions import Reason

Model = TypeVar("Model", bound=BaseModel)


class Weighed(BaseModel):
    id: str
    reason: str = ""
    score: float | None = None
    signals: dict[str, float] = {}
    terms: list[str] = []
    # Of a lesson: its file, command, error or word that was met.
    trigger: str = ""


class Counts(BaseModel):
    """The part of an entry that statistics need, which is quicker to read."""

    timestamp: int
    project: str
    verdict: str
    tokens: int = 0
    milliseconds: int = 0
    late: bool = False

    @property
    def is_of_prompt(self) -> bool:
        return self.verdict not in ("brief", "action", "subagent")


class Entry(Counts):
    """A line of the log. `turn` is the id of the prompt's own exchange, once that is stored."""

    turn: str = ""
    lines: dict[str, str] = {}
    confidence: float | None = None
    evidence: dict[str, float] = {}
    candidates: list[Weighed] = []


def keys_of(db: Connection | None, number: int | None, project: Project | None = None) -> set[str]:
    """Collect the names under which a project's entries were written."""
    stored = projects.alias_keys(db, number) if db and number is not None else []
    return {*stored, *map(short_id, project.aliases if project else ())}


def counts(settings: Settings) -> list[Counts]:
    return [one for path in recording.paths(settings) for one in _parsed(Counts, _lines(path))]


def newest_first(settings: Settings, keys: set[str] | None) -> Iterator[Entry]:
    for path in reversed(recording.paths(settings)):
        entries = _parsed(Entry, _lines(path)[::-1])
        yield from (entry for entry in entries if keys is None or entry.project in keys)


def purge(db: Connection, settings: Settings) -> None:
    """Drop from the log what came from memories that have since changed or gone. Counts stay."""
    for path in recording.paths(settings):
        if entries := list(_parsed(Entry, _lines(path))):
            ids = {i for entry in entries for i in _ids_of(entry)}
            changed = memories.times_of_change(db, ids)
            for entry in entries:
                intact = {i for i in _ids_of(entry) if changed.get(i, 2**63) <= entry.timestamp}
                entry.lines = {i: line for i, line in entry.lines.items() if i in intact}
                # Matched terms tell something of a prompt, so they go with its exchange.
                forgotten = exclusions.tombstone_reason(db, entry.turn) == Reason.FORGOTTEN
                entry.candidates = [c for c in entry.candidates if c.id in intact and not forgotten]
            kept = (recording.encode(entry.model_dump(exclude_defaults=True)) for entry in entries)
            files.write_atomically(path, b"".join(kept))
        else:
            files.remove(path)


def _ids_of(entry: Entry) -> set[str]:
    return {*entry.lines, *(candidate.id for candidate in entry.candidates)}


def _lines(path: str) -> list[bytes]:
    try:
        with open(path, "rb") as file:
            return file.read().split(b"\n")
    except FileNotFoundError:
        return []


def _parsed(model: type[Model], lines: list[bytes]) -> Iterator[Model]:
    for line in lines:
        try:
            yield model.model_validate_json(line)
        except ValueError:
            continue
