"""projects, with rename and merge."""

from contextlib import closing
from typing import Any

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.base import clock, config
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.store import aliases, statistics, writable
from memlite_hooks.store import projects as stored


@click.group(invoke_without_command=True)
@common.json_option
@click.pass_context
def projects(context: click.Context, as_json: bool) -> None:
    """List, rename and merge projects. Name one by its name, its number, or its folder.

    \b
      memlite projects
      memlite projects merge old-shop .
    """
    if context.invoked_subcommand:
        return
    with access.Access(config.load(), None).reading() as db:
        places = {
            n: sorted({*shared.values(), *paths.values()}, reverse=True)
            for n, _, _, shared, paths in aliases.every(db)
        }
        current = stored.find(db, common.this_project())
        rows: list[dict[str, Any]] = [
            {
                "number": n,
                "name": name,
                "memories": int(size),
                "current": n == current,
                "aliases": [a for a in places[n] if a.startswith(("remote:", "path:"))],
            }
            for n, name, size in statistics.projects(db)
        ]
    if as_json:
        common.print_json(rows)
        return
    for row in rows:
        click.echo(
            f"{'*' if row['current'] else ' '} {row['number']:>3}  {row['name']}: "
            f"{common.counted(row['memories'], 'memory', 'memories')}"
        )
        for alias in row["aliases"]:
            click.secho(f"         {one_line(alias.partition(':')[2])}", dim=True)
    if not rows:
        click.echo("No projects yet. `memlite import` reads past sessions.")


@projects.command()
@click.argument("project")
@click.argument("name")
def rename(project: str, name: str) -> None:
    """Give a project another name.

    \b
      memlite projects rename . storefront
    """
    from memlite_hooks.memory.curation import projects as curation

    settings = config.load()
    with closing(writable.open_writer(settings.db_path)) as db:
        number = common.project_number(db, project)
        name = curation.rename(db, settings, number, common.argument(name), clock.now())
    click.echo(f"Renamed it to {name}.")


@projects.command()
@click.argument("project")
@click.argument("into")
@common.yes_option
def merge(project: str, into: str, yes: bool) -> None:
    """Move all of PROJECT into another, for good. Its folders then belong to that one.

    \b
      memlite projects merge old-shop shop
    """
    from memlite_hooks.memory.curation import projects as curation

    settings = config.load()
    with closing(writable.open_writer(settings.db_path)) as db:
        old, new = (common.project_number(db, given) for given in (project, into))
        if stored.GLOBAL in (old, new):
            raise InputError(
                "The global memories are no project. `memlite edit ID --global` moves a fact."
            )
        if old == new:
            raise InputError("Those are one project already.")
        names = [aliases.revision_of(db, number)[1] for number in (old, new)]
        if not yes:
            common.require_consent("Merge {} into {}? This cannot be undone.".format(*names))
        moved = curation.merge(db, settings, old, new, clock.now())
    click.echo(f"Moved {common.counted(moved, 'memory', 'memories')} into {names[1]}.")
