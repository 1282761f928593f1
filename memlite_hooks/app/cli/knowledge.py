"""journal, knowledge and entities."""

from contextlib import closing
from datetime import date
from pathlib import Path

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common, periods
from memlite_hooks.base import clock, config
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.kinds import FACT_TYPES
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.store import writable

out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Write Markdown files here.",
)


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
    from memlite_hooks.memory.reports import journal as reports
    from memlite_hooks.store import selection

    if day and (since or until):
        raise click.UsageError("Give a DATE, or --since and --until, but not both.")
    if not (since or until):
        since = until = day or date.today()
    start, end = periods.between(since, until)
    pages, last = {}, None
    with access.reading(config.load()) as db:
        if db:
            scope = common.scope(db, all_projects)
            pages = dict(
                reports.days(
                    db, selection.Filter(scope, since=start, until=end), name_projects=all_projects
                )
            )
            last = next(
                selection.newest_first(db, selection.Filter(scope, kind="episode"), 1), None
            )
    hint = (
        f"The latest is `memlite journal {clock.local(last.timestamp)}`."
        if last
        else common.advice(db, all_projects)
    )
    nothing = f"No work {f'on {since}' if since == until else 'in that period'}. {hint}"
    _deliver({f"daily/{name}": text for name, text in pages.items()}, out, nothing)


@click.command()
@click.option(
    "--type", "fact_types", type=common.FACT_TYPE, multiple=True, help="Only this kind of fact."
)
@periods.options
@common.limit_option(None)
@click.option("--history", is_flag=True, help="Superseded facts too.")
@common.all_projects_option
@out_option
@common.json_option
def knowledge(
    fact_types: tuple[str, ...],
    since: date | None,
    until: date | None,
    limit: int | None,
    history: bool,
    all_projects: bool,
    out: Path | None,
    as_json: bool,
) -> None:
    """Print the facts that still hold, with their sources.

    \b
      memlite knowledge --type decision --since 30d
      memlite knowledge --out notes
    """
    from memlite_hooks.memory.reports import knowledge as reports
    from memlite_hooks.store.selection import Filter

    if out and as_json:
        raise click.UsageError("--out writes Markdown, so it cannot go with --json.")
    start, end = periods.between(since, until)
    found = []
    with access.reading(config.load()) as db:
        if db:
            wanted = Filter(
                common.scope(db, all_projects),
                fact_types=fact_types or None,
                since=start,
                until=end,
                without_superseded=not history,
            )
            found = reports.facts(db, wanted, clock.now(), limit)
    if as_json:
        common.print_json([fact.model_dump() for fact in found])
        return
    pages = dict(
        reports.pages(
            found, name_projects=all_projects, name_authors=len({fact.author for fact in found}) > 1
        )
    )
    # A page whose last fact was forgotten must not stay behind.
    covered = (
        []
        if since or until or limit or not db
        else [FACT_TYPES[t] for t in fact_types or FACT_TYPES]
    )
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
    from memlite_hooks.distill.entities import TYPES
    from memlite_hooks.memory.lifecycle import naming
    from memlite_hooks.memory.reports import entities as reports

    settings = config.load()
    if kind not in (None, *(known := [*TYPES, *settings.entity_types])):
        raise click.BadParameter(f"Use one of: {', '.join(known)}.", param_hint="--type")
    with access.reading(settings) as db:
        outdated = db and not naming.is_current(db, settings)
    if outdated:
        with closing(writable.open_writer(settings.db_path)) as db:
            naming.refresh(db, settings)
    if name:
        _show_entity(common.argument(" ".join(name)).strip(), limit or 10, all_projects, as_json)
        return
    with access.reading(settings) as db:
        found = reports.listed(db, common.scope(db, all_projects), kind, limit or 40) if db else []
    if as_json:
        common.print_json([entity._asdict() for entity in found])
        return
    width = max((len(entity.type) for entity in found), default=0)
    for entity in found:
        click.echo(f"{entity.mentions:>6,}  {entity.type:<{width}}  {one_line(entity.name)}")
    if not found:
        click.echo(f"No entities found. {common.advice(db, all_projects)}")


def _show_entity(name: str, limit: int, all_projects: bool, as_json: bool) -> None:
    from memlite_hooks.memory.reports import entities as reports

    with access.reading(config.load()) as db:
        found = reports.details(db, common.scope(db, all_projects), name, limit) if db else None
    if not found or not (found.facts or found.exchanges):
        raise InputError(
            f"No memory here names {name[:60]!r}. `memlite entities` lists names, and "
            "--all-projects looks everywhere."
        )
    if as_json:
        common.print_json(found.model_dump())
        return
    click.echo(click.style(one_line(found.name), bold=True) + f" ({found.type})" * bool(found.type))
    for heading, group in (("Facts", found.facts), ("Latest exchanges", found.exchanges)):
        if group:
            click.echo(f"\n{heading}")
        for memory in group:
            click.echo(common.headline(memory, name_project=all_projects, whole=True))


def _deliver(
    pages: dict[str, str], out: Path | None, nothing: str, emptied: list[str] | None = None
) -> None:
    from memlite_hooks.memory.reports import folder

    if out:
        for path in folder.write(out.expanduser(), pages, emptied or []):
            click.echo(f"Wrote {path}")
    elif pages:
        click.echo("\n".join(pages.values()), nl=False)
    if not pages:
        click.echo(nothing)
