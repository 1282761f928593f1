"""The `projects` command, with `rename` and `merge`."""

from typing import Any

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.base import clock, config
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.memory.curation import projects as curation
from memlite_hooks.memory.review import suggestions
from memlite_hooks.memory.review.suggestions import Suggestion
from memlite_hooks.store import aliases, statistics
from memlite_hooks.store import projects as stored


@click.group(invoke_without_command=True)
@common.json_option
@click.pass_context
def projects(context: click.Context, as_json: bool) -> None:
    """List, rename and merge projects. Name one by its name, its number, or its folder.

    The list ends with the merges that look right.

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
        suggested = suggestions.of(db)
        rows: list[dict[str, Any]] = [
            {
                "number": n,
                "name": name,
                "memories": int(size),
                "current": n == current,
                "aliases": places[n],
                "merge_into": suggested[n].into if n in suggested else None,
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
    _print_suggestions(suggested, {row["number"]: row["name"] for row in rows})
    if not rows:
        click.echo("No projects yet. `memlite import` reads past sessions.")


def _print_suggestions(suggested: dict[int, Suggestion], names: dict[int, str]) -> None:
    for into in sorted({suggestion.into for suggestion in suggested.values()}):
        numbers = sorted(number for number, one in suggested.items() if one.into == into)
        click.echo(f"\nProbably part of {names[into]}:")
        for number in numbers:
            click.echo(f"  {number:>3}  {names[number]}: {suggested[number].reason}")
        click.echo(f"  memlite projects merge {' '.join(map(str, [*numbers, into]))}")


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
@click.argument("given", nargs=-1, required=True, metavar="PROJECT...")
@click.argument("into")
@common.yes_option
def merge(given: tuple[str, ...], into: str, yes: bool) -> None:
    """Move all of each PROJECT into the last, for good. Their folders then belong to that one.

    \b
      memlite projects merge old-shop shop
      memlite projects merge 4 5 9 shop
    """
    settings = config.load()
    with access.writing(settings) as db:
        olds = list(dict.fromkeys(common.project_number(db, project) for project in given))
        new = common.project_number(db, into)
        if stored.GLOBAL in (*olds, new):
            raise InputError(
                "The global memories are no project. `memlite edit ID --global` moves a fact."
            )
        if not (olds := [old for old in olds if old != new]):
            raise InputError("Those are one project already.")
        old_names = ", ".join(stored.name_of(db, old) for old in olds)
        new_name = stored.name_of(db, new)
        if not yes:
            common.require_consent(f"Merge {old_names} into {new_name}? This cannot be undone.")
        moved = curation.merge(db, settings, olds, new, clock.now())
    click.echo(f"Moved {common.counted(moved, 'memory', 'memories')} into {new_name}.")
