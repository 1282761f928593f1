"""The `journal`, `knowledge` and `entities` commands."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common, periods
from memlite_hooks.base import clock, config
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.kinds import FACT_TYPES
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.distill.entities import TYPES
from memlite_hooks.memory.lifecycle import naming
from memlite_hooks.memory.reports import entities as entity_reports
from memlite_hooks.memory.reports import folder
from memlite_hooks.memory.reports import journal as journal_reports
from memlite_hooks.memory.reports import knowledge as fact_reports
from memlite_hooks.store import selection
from memlite_hooks.store.selection import Filter

FOLDER = click.Path(file_okay=False, path_type=Path)
out_option = click.option("--out", type=FOLDER, metavar="DIR", help="Write Markdown files here.")


@click.command()
@click.argument("day", metavar="[DATE]", type=periods.Day(), required=False)
@periods.options
@common.all_projects_option
@out_option
def journal(
    day: date | None, since: date | None, until: date | None, all_projects: bool, out: Path | None
) -> None:
    """Print a day's work as Markdown. The default is today.

    \b
      memlite journal yesterday
      memlite journal --since 7d --out notes
    """
    if day and (since or until):
        raise click.UsageError("Give a DATE, or --since and --until, but not both.")
    if not (since or until):
        since = until = day or date.today()
    start, end = periods.between(since, until)
    with access.reading_or_empty(config.load()) as db:
        scope = common.scope(db, all_projects)
        wanted = Filter(scope, since=start, until=end)
        days = journal_reports.days(db, wanted, name_projects=all_projects)
        pages = {f"daily/{name}": text for name, text in days}
        last = next(selection.newest_first(db, Filter(scope, kind="episode"), 1), None)
    if last:
        hint = f"The latest is `memlite journal {clock.local(last.timestamp)}`."
    else:
        hint = common.advice(all_projects)
    when = f"on {since}" if since == until else "in that period"
    _deliver(pages, out, f"No work {when}. {hint}")


@click.command()
@click.option(
    "--type", "fact_types", type=common.FACT_TYPE, multiple=True, help="Only this kind of fact."
)
@periods.options
@common.limit_option(None)
@click.option("--history", is_flag=True, help="Superseded facts too.")
@click.option("--tentative", is_flag=True, help="Also the lessons that memlite is less sure of.")
@common.all_projects_option
@out_option
@common.json_option
def knowledge(
    fact_types: tuple[str, ...],
    since: date | None,
    until: date | None,
    limit: int | None,
    history: bool,
    tentative: bool,
    all_projects: bool,
    out: Path | None,
    as_json: bool,
) -> None:
    """Print the facts that still hold, with their sources.

    \b
      memlite knowledge --type decision --since 30d
      memlite knowledge --out notes
    """
    if out and as_json:
        raise click.UsageError("--out writes Markdown, so it cannot go with --json.")
    start, end = periods.between(since, until)
    with access.reading_or_empty(config.load()) as db:
        wanted = Filter(
            common.scope(db, all_projects),
            fact_types=fact_types or None,
            since=start,
            until=end,
            without_superseded=not history,
            without_tentative=not tentative,
        )
        found = fact_reports.facts(db, wanted, clock.now(), limit)
    if as_json:
        common.print_json([fact.model_dump() for fact in found])
        return
    name_authors = len({fact.author for fact in found}) > 1
    pages = dict(fact_reports.pages(found, name_projects=all_projects, name_authors=name_authors))
    # A page whose last fact was forgotten must not stay behind.
    is_complete = common.has_store() and not (since or until or limit)
    covered = [FACT_TYPES[name] for name in fact_types or FACT_TYPES] if is_complete else []
    nothing = "No facts found. They are drawn from sessions, and `memlite add` stores one."
    _deliver(pages, out, nothing, [name for name in covered if name not in pages])


@click.command()
@click.argument("name", nargs=-1)
@click.option("--type", "kind", help="Only this type, such as file, error or name.")
@common.limit_option(None)
@common.all_projects_option
@common.json_option
def entities(
    name: tuple[str, ...], kind: str | None, limit: int | None, all_projects: bool, as_json: bool
) -> None:
    """List what the project talks about, or show one NAME with its facts.

    \b
      memlite entities --type error
      memlite entities ledger.sql
    """
    settings = config.load()
    known = [*TYPES, *settings.entity_types]
    if kind is not None and kind not in known:
        raise click.BadParameter(f"Use one of: {', '.join(known)}.", param_hint="--type")
    with access.reading(settings) as db:
        outdated = db and not naming.is_current(db, settings)
    if outdated:
        with access.writing(settings) as db:
            naming.refresh(db, settings)
    if name:
        _show_entity(common.argument(" ".join(name)).strip(), limit or 10, all_projects, as_json)
        return
    with access.reading_or_empty(settings) as db:
        found = entity_reports.listed(db, common.scope(db, all_projects), kind, limit or 40)
    if as_json:
        common.print_json([entity._asdict() for entity in found])
        return
    width = max((len(entity.type) for entity in found), default=0)
    for entity in found:
        click.echo(f"{entity.mentions:>6,}  {entity.type:<{width}}  {one_line(entity.name)}")
    if not found:
        click.echo(f"No entities found. {common.advice(all_projects)}")


def _show_entity(name: str, limit: int, all_projects: bool, as_json: bool) -> None:
    with access.reading_or_empty(config.load()) as db:
        found = entity_reports.details(db, common.scope(db, all_projects), name, limit)
    if not (found.facts or found.exchanges):
        hint = "`memlite entities` lists names, and --all-projects looks everywhere."
        raise InputError(f"No memory here names {name[:60]!r}. {hint}")
    if as_json:
        common.print_json(found.model_dump())
        return
    title = click.style(one_line(found.name), bold=True)
    click.echo(f"{title} ({found.type})" if found.type else title)
    for heading, group in (("Facts", found.facts), ("Latest exchanges", found.exchanges)):
        if group:
            click.echo(f"\n{heading}")
        for memory in group:
            click.echo(common.headline(memory, name_project=all_projects, whole=True))


def _deliver(
    pages: dict[str, str], out: Path | None, nothing: str, emptied: Sequence[str] = ()
) -> None:
    """Write the pages to `out`, or else print them. With no pages, print `nothing`."""
    if out:
        for path in folder.write(out.expanduser(), pages, emptied):
            click.echo(f"Wrote {path}")
    elif pages:
        click.echo("\n".join(pages.values()), nl=False)
    if not pages:
        click.echo(nothing)
