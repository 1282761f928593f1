"""export and backup."""

import os
import sqlite3
import sys
import time
from contextlib import closing
from datetime import date
from pathlib import Path

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common, periods
from memlite_hooks.base import config, guards
from memlite_hooks.base.errors import InputError

SUFFIXES = {".json": "json", ".md": "markdown"}


@click.command()
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "json", "markdown"]),
    help="The default goes by FILE's suffix, or is jsonl.",
)
@click.option(
    "--output",
    "--out",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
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
    from memlite_hooks.store.projects import GLOBAL
    from memlite_hooks.store.selection import Filter
    from memlite_hooks.transfer import exports, portable

    if project is not None and all_projects:
        raise click.UsageError("Give --project or --all-projects, not both.")
    start, end = periods.between(since, until)
    write = exports.WRITERS[form or SUFFIXES.get(output.suffix.lower() if output else "", "jsonl")]
    with access.Access(config.load(), None).reading() as db:
        scope = (
            common.scope(db, all_projects)
            if project is None
            else [common.project_number(db, project), GLOBAL]
        )
        pieces = write(portable.of_store(db, Filter(scope, since=start, until=end)))
        if output is None:
            sys.stdout.writelines(pieces)
            return
        with (
            guards.replacing(_unused(output)) as temporary,
            open(temporary, "w", encoding="utf-8", newline="") as file,
        ):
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
        with (
            guards.replacing(_unused(path)) as temporary,
            closing(sqlite3.connect(temporary)) as copy,
        ):
            db.backup(copy)
            copy.execute("pragma journal_mode = delete")
    click.echo(f"Wrote {path}. `memlite import` reads it, and `memlite forget` does not reach it.")


def _unused(path: Path) -> str:
    """The file may be the only copy of an earlier export, or the store itself."""
    if os.path.lexists(path := path.expanduser()) and not (
        path.is_file() and path.stat().st_size == 0
    ):
        raise InputError(f"{path} exists, and was left as it is. Give another name, or remove it.")
    return str(path)
