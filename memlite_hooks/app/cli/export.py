"""The `export` and `backup` commands."""

import os
import sqlite3
import sys
import time
from contextlib import AbstractContextManager, closing
from datetime import date
from pathlib import Path

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common, periods
from memlite_hooks.base import config, guards
from memlite_hooks.base.errors import InputError
from memlite_hooks.store.projects import GLOBAL
from memlite_hooks.store.selection import Filter
from memlite_hooks.transfer import exports, portable

SUFFIXES = {".json": "json", ".md": "markdown"}
FORMAT = click.Choice(["jsonl", "json", "markdown"])
FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.option(
    "--format", "form", type=FORMAT, help="The default goes by FILE's suffix, or is jsonl."
)
@click.option(
    "--output",
    "--out",
    "-o",
    type=FILE,
    metavar="FILE",
    help="Write a new file, and not to stdout.",
)
@click.option("--project", metavar="NAME", help="Another project than this one.")
@common.all_projects_option
@periods.options
def export(
    form: str | None,
    output: Path | None,
    project: str | None,
    all_projects: bool,
    since: date | None,
    until: date | None,
) -> None:
    """Write out this project's memories and the global ones. `import` reads jsonl and json back.

    \b
      memlite export --all-projects --output memories.jsonl
      memlite export --format markdown --since 7d
    """
    if project is not None and all_projects:
        raise click.UsageError("Give --project or --all-projects, not both.")
    start, end = periods.between(since, until)
    suffix = output.suffix.lower() if output else ""
    write = exports.WRITERS[form or SUFFIXES.get(suffix, "jsonl")]
    with access.Access(config.load(), None).reading() as db:
        if project is None:
            scope = common.scope(db, all_projects)
        else:
            scope = [common.project_number(db, project), GLOBAL]
        pieces = write(portable.of_store(db, Filter(scope, since=start, until=end)))
        if output is None:
            sys.stdout.writelines(pieces)
            return
        with _new_file(output) as name, open(name, "w", encoding="utf-8", newline="") as file:
            file.writelines(pieces)
    click.echo(f"Wrote {output}")


@click.command()
@click.argument("path", type=click.Path(path_type=Path), required=False)
def backup(path: Path | None) -> None:
    """Copy the whole store, safely while it is in use. The default is a file in your home folder.

    \b
      memlite backup ~/memories-before-cleanup.db
    """
    settings = config.load()
    if path is None or path.is_dir():
        path = (path or Path.home()) / f"memlite-backup-{time.strftime('%Y%m%d-%H%M%S')}.db"
    with access.reading(settings) as db:
        if db is None:
            raise InputError(f"There is no store at {settings.db_path} yet.")
        with _new_file(path) as name, closing(sqlite3.connect(name)) as copy:
            db.backup(copy)
            copy.execute("pragma journal_mode = delete")
    click.echo(f"Wrote {path}. `memlite import` reads it, and `memlite forget` does not reach it.")


def _new_file(path: Path) -> AbstractContextManager[str]:
    """Write by way of a temporary file, and never over what may be an export or the store."""
    path = path.expanduser()
    is_empty_file = os.path.isfile(path) and os.path.getsize(path) == 0
    if os.path.lexists(path) and not is_empty_file:
        raise InputError(f"{path} exists, and was left as it is. Give another name, or remove it.")
    return guards.replacing(str(path))
