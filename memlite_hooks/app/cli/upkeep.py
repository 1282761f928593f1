"""The `consolidate` and `vacuum` commands."""

import os
from dataclasses import asdict

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.base import clock, config
from memlite_hooks.memory.capture import purging
from memlite_hooks.memory.lifecycle import consolidation
from memlite_hooks.memory.reports import injections
from memlite_hooks.store import repair


@click.command()
@click.option("--dry-run", is_flag=True, help="Count what would change, and change nothing.")
@common.json_option
def consolidate(dry_run: bool, as_json: bool) -> None:
    """Fold duplicates, promote what recurs to facts, and retire what is superseded.

    This also runs by itself, at most daily, after a session ends.

    \b
      memlite consolidate --dry-run
    """
    settings = config.load()
    report = consolidation.Report()
    if os.path.exists(settings.db_path):
        with access.writing(settings) as db:
            report = consolidation.run(db, settings, clock.now(), dry_run=dry_run)
    if as_json:
        common.print_json(asdict(report))
        return
    rows = {
        "Duplicate exchanges folded": report.folded,
        "Facts made of what recurs": report.promoted,
        "Superseded exchanges retired": report.retired,
    }
    if settings.retention_days:
        rows["Faded exchanges cut to their card"] = report.reduced
    for label, count in rows.items():
        click.echo(f"{label:<34} {count:,}")
    if dry_run:
        click.echo("This was a dry run, so nothing was changed.")
    elif report.reduced:
        click.echo("`memlite vacuum` gives the space back.")


@click.command()
def vacuum() -> None:
    """Shrink the store, and wipe what was deleted from its files.

    \b
      memlite vacuum
    """
    settings = config.load()
    path = settings.db_path
    if not os.path.exists(path):
        click.echo(f"There is no store at {path} yet.")
        return
    before = os.path.getsize(path)
    with access.writing(settings) as db:
        injections.purge(db, settings)
        purging.finish(db, settings)
        complete = repair.purge_deleted(db)
    click.echo(f"{path}: {before / 1e6:.1f} MB, now {os.path.getsize(path) / 1e6:.1f} MB.")
    common.report_purge(purging.Report(complete=complete))
