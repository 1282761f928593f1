"""The `doctor` command, which prints what `setup.doctor` finds."""

import click

from memlite_hooks.app.cli import common
from memlite_hooks.app.setup import cures
from memlite_hooks.app.setup.doctor import examine
from memlite_hooks.base import config
from memlite_hooks.base.errors import MemliteError

INDENT = " " * 20


@click.command()
@click.option(
    "--fix",
    is_flag=True,
    help="Rebuild the index, salvage a damaged store, and retry waiting events.",
)
def doctor(fix: bool) -> None:
    """Check the installation. Exits 1 if it finds a problem.

    \b
      memlite doctor --fix
    """
    settings = config.load_leniently()
    try:
        if fix:
            for line in cures.apply(settings):
                click.echo(line)
    except MemliteError as error:
        click.echo(f"Could not finish fixing: {error}")
    healthy = True
    for finding in examine(settings, common.this_project()):
        status = click.style("ok     ", fg="green")
        text = finding.text
        if finding.fix:
            healthy = False
            status = click.style("PROBLEM", fg="red")
            text += f"\nRun: {finding.fix}"
        click.echo(f"{status} {finding.area:<11} " + text.replace("\n", f"\n{INDENT}"))
    if not healthy:
        raise click.exceptions.Exit(1)
