"""The `projects` command, with `rename` and `merge`."""

from typing import Any

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.base import clock, config
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.memory.curation import projects as curation
from memlite_hooks.store import aliases, statistics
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
        places = {}
        for number, _, _, shared, paths in aliases.every(db):
            known = sorted({*shared.values(), *paths.values()}, reverse=True)
            places[number] = [alias for alias in known if alias.startswith(("remote:", "path:"))]
        current = stored.find(db, common.this_project())
        rows: list[dict[str, Any]] = [
            {
                "number": n,
                "name": name,
                "memories": int(size),
                "current": n == current,
                "aliases": places[n],
            }
            for n, name, size in statistics.projects(db)
        ]
    if as_json:
        common.print_json(rows)
        return
    for row in rows:
        mark = "*" if row["current"] else " "
        size = common.counted(row["memories"], "memory", "memories")
        click.echo(f"{mark} {row['number']:>3}  {row['name']}: {size}")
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
    settings = config.load()
    with access.writing(settings) as db:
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
    settings = config.load()
    with access.writing(settings) as db:
        old = common.project_number(db, project)
        new = common.project_number(db, into)
        if stored.GLOBAL in (old, new):
            raise InputError(
                "The global memories are no project. `memlite edit ID --global` moves a fact."
            )
        if old == new:
            raise InputError("Those are one project already.")
        _, old_name = aliases.revision_of(db, old)
        _, new_name = aliases.revision_of(db, new)
        if not yes:
            common.require_consent(f"Merge {old_name} into {new_name}? This cannot be undone.")
        moved = curation.merge(db, settings, old, new, clock.now())
    click.echo(f"Moved {common.counted(moved, 'memory', 'memories')} into {new_name}.")
