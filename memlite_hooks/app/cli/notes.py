"""The `notes sync` command."""

from dataclasses import asdict

import click

from memlite_hooks.app.access import Access
from memlite_hooks.app.cli import common
from memlite_hooks.base import config
from memlite_hooks.memory.notes import syncing


@click.group()
def notes() -> None:
    """Markdown files as memories: MEMORY.md, memory/*.md and your note_folders.

    \b
      memlite notes sync
    """


@notes.command()
@common.json_option
def sync(as_json: bool) -> None:
    """Index new and edited notes, and drop deleted ones. The worker does this too.

    \b
      memlite notes sync
    """
    access = Access(config.load(), common.this_project())
    with access.writing() as db:
        report = syncing.sync(db, access.settings, access.workspace, read_all=True)
    if as_json:
        common.print_json(asdict(report))
    elif report.files or report.removed:
        click.echo(
            f"{common.counted(report.files, 'note file')}: {report.changed:,} new or changed, "
            f"{report.removed:,} removed. Embedded {common.counted(report.embedded, 'chunk')}."
        )
    else:
        root = access.workspace.root
        click.echo(f"No notes. Write MEMORY.md or memory/NAME.md in {root}, or set note_folders.")
    if report.problems:
        raise click.ClickException("\n".join(report.problems))
