"""The `install`, `uninstall` and `init` commands."""

import os
import sys
from importlib.resources import files as package_files
from pathlib import Path

import click

from memlite_hooks.agents import registry
from memlite_hooks.app.cli import common
from memlite_hooks.app.setup import roundtrip
from memlite_hooks.base import config, files
from memlite_hooks.base.paths import HomePaths
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory import indexing
from memlite_hooks.store import writable
from memlite_hooks.transfer import sources, transcripts


@click.command()
@click.option("--project", is_flag=True, help="For this project only, not for all of them.")
@common.yes_option
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
def install(project: bool, yes: bool, dry_run: bool) -> None:
    """Add memlite to Claude Code, and offer to import past sessions.

    \b
      memlite install
      memlite install --project --yes
    """
    from memlite_hooks.app.cli import importing  # slow, and `memlite --help` loads this module

    settings = config.load()
    here = common.this_project()
    installer = registry.DEFAULT.installer(here.root)
    preview = list(installer.preview(for_project=project))  # refuses a broken file at once
    if dry_run:
        click.echo("\n".join(preview))
        return
    click.echo("Trying the hooks on a scratch store...")
    indexing.load_model(settings.model)
    timing = roundtrip.prove(settings)
    click.echo(f"Round trip works: a turn was stored, and recalled in {timing.prompt_ms} ms.")
    for line in installer.install(for_project=project):
        click.echo(line)
    click.echo(f"Memories are kept in {settings.db_path}.")

    history = Path(registry.DEFAULT.history.folder())
    past = sources.find([history])[sources.Kind.TRANSCRIPT] if history.is_dir() else []
    if project:
        past = transcripts.started_in(past, here)
    if past:
        question = f"Import {common.counted(len(past), 'past session')} from {history}?"
        if yes or common.confirm(question, default=True):
            importing.import_files(settings, {sources.Kind.TRANSCRIPT: past}, dry_run=False)
        else:
            click.echo("`memlite import` can do that later.")
    # Neither --yes nor a pipe of answers, written before this question was, may send text away.
    _offer_note_taker(settings, may_ask=not yes and sys.stdin.isatty())


def _offer_note_taker(settings: Settings, *, may_ask: bool) -> None:
    from memlite_hooks.app.setup import note_taker  # as slow as `importing`

    if note_taker.is_decided():
        return
    agent = registry.DEFAULT
    if may_ask:
        click.echo(note_taker.offer(agent.title, settings))
        if common.confirm("Let a model take notes?", default=False):
            note_taker.switch_on(agent.completion.PROGRAM)
            click.echo("The note-taker is on. `memlite learn` has it read past sessions too.")
            return
    line = f'note_taker = "{agent.completion.PROGRAM}"'
    click.echo(f"No model is called. To have one take notes, put {line} in {HomePaths().config}.")


@click.command()
@common.yes_option
def uninstall(yes: bool) -> None:
    """Remove the hooks and MCP server from wherever they were installed. Memories stay.

    \b
      memlite uninstall --yes
    """
    installer = registry.DEFAULT.installer(common.this_project().root)
    places, advice = installer.installed_in()
    for line in advice:
        click.echo(line)
    if not places:
        click.echo("No memlite hooks are installed.")
    elif not yes:
        common.require_consent(f"Remove memlite from {', '.join(map(str, places))}?")
    for line in installer.uninstall():
        click.echo(line)
    store = config.load_leniently().db_path
    hint = "To erase them, delete it and the files named after it."
    click.echo(f"Your memories stay in {store}. {hint}")


@click.command()
def init() -> None:
    """Make the store and a commented config file, with no hooks.

    \b
      memlite init
    """
    settings = config.load()
    writable.open_writer(settings.db_path).close()
    path = HomePaths().config
    kept = os.path.lexists(path)
    if not kept:
        example = package_files("memlite_hooks.app.setup") / "config.example.toml"
        files.write_atomically(path, example.read_bytes())
    click.echo(f"Store:  {settings.db_path}\nConfig: {path}{' (kept as it was)' if kept else ''}")
