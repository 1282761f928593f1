"""The `pause` and `resume` commands."""

import click

from memlite_hooks.app.cli import common
from memlite_hooks.base import clock, config
from memlite_hooks.memory.capture import pausing
from memlite_hooks.store.sidecars import switches

everywhere_option = click.option(
    "--all-projects", "--everywhere", "everywhere", is_flag=True, help="Not just this project."
)


@click.command()
@everywhere_option
def pause(everywhere: bool) -> None:
    """Neither store nor inject in this project until `memlite resume`.

    Turns made meanwhile stay out of any later import too.

    \b
      memlite pause --all-projects
    """
    project = None if everywhere else common.this_project()
    pausing.pause(config.load(), project, clock.now())
    if project:
        click.echo(f"Paused in {project.name}. `memlite resume` ends the pause.")
    else:
        click.echo("Paused everywhere. `memlite resume --all-projects` ends the pause.")


@click.command()
@everywhere_option
def resume(everywhere: bool) -> None:
    """End this project's pause, or with --all-projects every pause.

    \b
      memlite resume
    """
    settings = config.load()
    project = None if everywhere else common.this_project()
    resumed = pausing.resume(settings, project, clock.now())
    if switches.EVERYWHERE in switches.open_pauses(settings):
        raise click.ClickException("Still paused everywhere. Run `memlite resume --all-projects`.")
    place = f"in {project.name}" if project else "everywhere"
    click.echo(f"Resumed {place}." if resumed else "There was no pause to end.")
