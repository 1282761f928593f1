"""stats."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.base import clock, config, log
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.store import projects, statistics
from memlite_hooks.store.sidecars import spool

if TYPE_CHECKING:
    from memlite_hooks.memory.reports.review import Review

LABEL_COLUMNS, WIDEST = 14, 100
BARS = "·▁▂▃▄▅▆▇█"
SHOWN_RECALLED = 3


@click.command()
@common.json_option
def stats(as_json: bool) -> None:
    """Review what is stored and what it costs, here and overall.

    \b
      memlite stats --json
    """
    from memlite_hooks.memory.reports import injections, review

    settings, project, now = config.load(), common.this_project(), clock.now()
    place, logged = access.Access(settings, project), injections.counts(settings)
    # Counted first: an item leaves the spool only after its memory has been committed.
    pending, aside = len(spool.items(settings)), len(spool.set_aside_items(settings))
    with place.reading() as db:
        number, count = projects.find(db, project), len(statistics.projects(db))
        keys = injections.keys_of(db, number, project)
        here = review.of(
            db, [number] if number else [], [e for e in logged if e.project in keys], now
        )
        overall = review.of(db, projects.scope(db, None), logged, now)
    size = os.path.getsize(settings.db_path) if os.path.exists(settings.db_path) else 0
    errors = len(log.recent(settings.paths.log))
    if as_json:
        state = {
            "projects": count,
            "size_bytes": size,
            "pending": pending,
            "set_aside": aside,
            "errors": errors,
        }
        common.print_json(overall.model_dump() | state | {"this_project": here.model_dump()})
        return
    width = min(WIDEST, shutil.get_terminal_size().columns)
    if overall.memories:
        for line in _screen(one_line(project.name), here, overall, count, width):
            click.echo(line)
    else:
        click.echo(
            "No memories yet. Once `memlite install` has run, each turn adds one. `memlite import` "
            "reads past sessions."
        )
    click.echo(
        _row(
            "Store",
            _fit(
                f"{size / 1e6:.1f} MB, {pending:,} pending, in {settings.db_path}",
                width - LABEL_COLUMNS,
            ),
        )
    )
    if place.is_paused():
        click.secho("Paused or excluded here. `memlite resume` ends a pause.", fg="yellow")
    if errors or aside:
        click.secho(
            f"Errors this week: {errors:,}. Turns set aside: {aside:,}. Run `memlite doctor`.",
            fg="yellow",
        )


def _screen(name: str, here: Review, overall: Review, count: int, width: int) -> Iterator[str]:
    column = (width - LABEL_COLUMNS) // 2
    heads = (
        _fit(name, column - 1, column),
        f"All {common.counted(count, 'project')}" if count > 1 else "Overall",
    )
    yield _row("", click.style("".join(heads), bold=True))
    for (label, mine), (_, every) in zip(_figures(here), _figures(overall), strict=True):
        yield _row(label, _fit(mine, column - 1, column) + _fit(every, column))
    # Lists are too wide for two columns.
    listed, room = here if here.memories else overall, width - LABEL_COLUMNS
    yield _row("Top entities", _listed(listed.entities, room))
    yield _row("Top tags", _listed(listed.tags, room))
    for place, memory in enumerate(listed.most_recalled[:SHOWN_RECALLED]):
        yield _row(
            "" if place else "Most recalled",
            _fit(f"{memory.sessions}x [{memory.id}] {memory.exchange_core}", room),
        )


def _figures(review: Review) -> Iterator[tuple[str, str]]:
    prompts, kinds = review.prompts, review.kinds
    yield "Memories", f"{review.memories:,} from {common.counted(review.sessions, 'session')}"
    yield (
        "Kinds",
        ", ".join(
            common.counted(n, kind.replace("episode", "exchange")) for kind, n in kinds.items() if n
        )
        or "-",
    )
    yield (
        "Dates",
        " to ".join(clock.local(t) for t in (review.oldest, review.newest) if t is not None) or "-",
    )
    most = max(review.weeks.values())
    bars = "".join(BARS[-(-n * (len(BARS) - 1) // (most or 1))] for n in review.weeks.values())
    yield f"{len(review.weeks)} weeks", f"{bars} {list(review.weeks.values())[-1]:,} this week"
    yield "Strength", ", ".join(f"{n:,} {name}" for name, n in review.strength.items() if n) or "-"
    yield "Importance", f"{review.mean_importance} on average" if review.memories else "-"
    yield "Compression", f"{review.compression}x, exchange to card" if review.compression else "-"
    yield "Masks", ", ".join(f"{n:,} {kind}" for kind, n in review.masks.items()) or "none"
    share = f" ({prompts.injected / prompts.seen:.0%})" if prompts.seen else ""
    yield "Prompts", f"{prompts.seen:,} seen, {prompts.injected:,} injected{share}"
    yield (
        "Tokens spent",
        f"{prompts.tokens:,}" + (f" since {clock.local(prompts.since)}" if prompts.since else ""),
    )
    yield (
        "Hook time",
        f"{prompts.median_ms} ms, p95 {prompts.p95_ms}, {prompts.deadline_misses:,} late"
        if prompts.seen
        else "-",
    )


def _listed(counts: Mapping[str, int], room: int) -> str:
    items = [f"{one_line(name)} {count:,}" for name, count in counts.items()]
    while len(items) > 1 and _fit(text := ", ".join(items), room) != text:
        items.pop()
    return _fit(", ".join(items), room) or "-"


def _row(label: str, text: str) -> str:
    return f"{click.style(label.ljust(LABEL_COLUMNS - 1), dim=True)} {text}"


def _fit(text: str, columns: int, padded: int = 0) -> str:
    """Cut text to this many columns, and pad it to `padded`. A Chinese character takes two."""
    from rich.text import Text

    cell = Text(text)
    cell.truncate(max(1, columns), overflow="ellipsis")
    return cell.plain + " " * (padded - cell.cell_len)
