"""doctor."""

import click

from memlite_hooks.app.cli import common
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
    from memlite_hooks.app.setup import cures
    from memlite_hooks.app.setup.doctor import examine

    settings = config.load_leniently()
    try:
        for line in cures.apply(settings) if fix else ():
            click.echo(line)
    except MemliteError as error:
        click.echo(f"Could not finish fixing: {error}")
    healthy = True
    for finding in examine(settings, common.this_project()):
        status = (
            click.style("PROBLEM", fg="red") if finding.fix else click.style("ok     ", fg="green")
        )
        lines = [*finding.text.split("\n"), *([f"Run: {finding.fix}"] if finding.fix else [])]
        click.echo(f"{status} {finding.area:<11} " + f"\n{INDENT}".join(lines))
        healthy &= not finding.fix
    if not healthy:
        raise click.exceptions.Exit(1)
