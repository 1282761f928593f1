"""Group a project's turns into calls, and write the prompt of each."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from sqlite3 import Connection
from string import Template
from typing import NamedTuple

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.memory.note_taker import known, wording
from memlite_hooks.memory.note_taker.screening import Screen
from memlite_hooks.store import noting

# Larger calls would be cheaper, but a small model's attention thins out.
MOST_TURNS, MOST_TOKENS = 30, 30_000


class Batch(NamedTuple):
    """The turns of one call. `tokens` is about the most that it will send."""

    project: int
    ids: list[str]
    tokens: int


class Request(NamedTuple):
    """A prompt, and by id the turns and lessons as it shows them."""

    prompt: str
    turns: dict[str, MemoryRecord]
    lessons: dict[str, MemoryRecord]


def batches(
    db: Connection, settings: Settings, project: int, ids: Iterable[str]
) -> Iterator[Batch]:
    """Group those of the turns that may be sent, in the order given."""
    screen = Screen(db, settings, project)
    if screen.is_closed:
        return
    overhead = count_tokens(_template().template) + known.BASE_TOKENS
    most = min(MOST_TOKENS, settings.note_taker_tokens)
    taken: list[str] = []
    tokens = overhead
    for turn in filter(screen.allows, noting.sendable(db, ids)):
        size = count_tokens(wording.of_turn(turn, None)) + known.TOKENS_PER_TURN
        if taken and (len(taken) == MOST_TURNS or tokens + size > most):
            yield Batch(project, taken, round(tokens))
            taken, tokens = [], overhead
        taken.append(turn.id)
        tokens += size
    if taken:
        yield Batch(project, taken, round(tokens))


def excluded(db: Connection, settings: Settings, project: int, ids: Iterable[str]) -> list[str]:
    """List those of the turns that have touched an excluded path."""
    screen = Screen(db, settings, project)
    turns = noting.sendable(db, ids) if settings.exclude_paths else ()
    return [turn.id for turn in turns if not screen.allows(turn)]


def write(db: Connection, settings: Settings, batch: Batch) -> Request | None:
    """Read the turns afresh, as some may have been forgotten or paused since. None if all were."""
    screen = Screen(db, settings, batch.project)
    stored = [] if screen.is_closed else filter(screen.allows, noting.sendable(db, batch.ids))
    if not (turns := [wording.without_addresses(screen.masked(turn)) for turn in stored]):
        return None
    texts = list(map(wording.of_turn, turns, [None, *turns]))
    touched = known.touched(db, batch.project, texts, set(batch.ids))
    lessons = [screen.masked(lesson) for lesson in touched if screen.allows(lesson)]
    listed = "\n".join(known.line(db, lesson) for lesson in lessons) or "None."
    prompt = _template().substitute(lessons=listed, turns="\n\n".join(texts))
    return Request(prompt, _by_id(turns), _by_id(lessons))


def _by_id(memories: Sequence[MemoryRecord]) -> dict[str, MemoryRecord]:
    return {memory.id: memory for memory in memories}


@cache
def _template() -> Template:
    return Template((files(__package__) / "prompt.md").read_text("utf-8"))
