"""install, uninstall and init."""

import os
from importlib.resources import files as package_files
from pathlib import Path

import click

from memlite_hooks.agents.claude_code import client_settings, installs, mcp_registration
from memlite_hooks.agents.claude_code.client_settings import SettingsFile
from memlite_hooks.app.cli import common, importing
from memlite_hooks.base import config, files
from memlite_hooks.base.errors import MemliteError
from memlite_hooks.hooks.dispatch import EVENTS
from memlite_hooks.store import writable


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
    from memlite_hooks.app.setup import roundtrip
    from memlite_hooks.memory import indexing
    from memlite_hooks.transfer import sources, transcripts

    settings = config.load()
    here = common.this_project()
    path = client_settings.project_file(here.root) if project else client_settings.user_file()
    preview = SettingsFile(path)
    preview.add_hooks()
    if dry_run and not _has_server(mcp_registration.state_file()):
        click.echo(f"Would register the MCP server in {mcp_registration.state_file()}.")
    if dry_run and preview.changed:
        click.echo(f"Would add to {path}, for {', '.join(EVENTS)}:")
        click.echo(f"  {client_settings.hook_command()}")
        return
    if not dry_run:
        click.echo("Trying the hooks on a scratch store...")
        indexing.load_model(settings.model)
        timing = roundtrip.prove(settings)
        click.echo(f"Round trip works: a turn was stored, and recalled in {timing.prompt_ms} ms.")
        # Read again, since the client may have saved its settings in the meantime.
        installs.install(SettingsFile(path))
    click.echo(f"{'Added the hooks to' if preview.changed else 'The hooks are already in'} {path}.")
    if preview.content.get("disableAllHooks") is True:
        click.echo("They will not run until you remove disableAllHooks from that file.")
    if dry_run:
        return
    _register_server(here.root if project else None)
    click.echo(f"Memories are kept in {settings.db_path}.")
    history = importing.history_folder()
    past = sources.find([history])[sources.TRANSCRIPT] if history.is_dir() else []
    past = transcripts.started_in(past, here) if project else past
    if past:
        question = f"Import {common.counted(len(past), 'past session')} from {history}?"
        if yes or common.confirm(question, default=True):
            importing.import_files(settings, {sources.TRANSCRIPT: past}, dry_run=False)
        else:
            click.echo("`memlite import` can do that later.")


def _register_server(project_root: str | None) -> None:
    """The hooks work without it, so a failure here only gives advice."""
    try:
        verb = (
            "Registered the MCP server"
            if mcp_registration.register(project_root)
            else "The MCP server is already"
        )
        click.echo(f"{verb} in {mcp_registration.state_file()}.")
    except MemliteError as error:
        click.echo(
            f"The MCP server is not registered. {error}\nOr run: "
            f"{mcp_registration.by_hand(project_root)}"
        )


@click.command()
@common.yes_option
def uninstall(yes: bool) -> None:
    """Remove the hooks and MCP server from wherever they were installed. Memories stay.

    \b
      memlite uninstall --yes
    """
    known = map(SettingsFile, installs.known_files(common.this_project().root))
    hooked = [file.path for file in known if file.handlers()]
    servers = list(filter(_has_server, mcp_registration.known_files()))
    places = [*hooked, *servers]
    if not places:
        click.echo("No memlite hooks are installed.")
    elif not yes:
        common.require_consent(f"Remove memlite from {', '.join(map(str, places))}?")
    for path in hooked:
        installs.uninstall(SettingsFile(path))
        click.echo(f"Removed the hooks from {path}.")
    for path in servers:
        mcp_registration.unregister(path)
        click.echo(f"Removed the MCP server from {path}.")
    store = config.load_leniently().db_path
    click.echo(
        f"Your memories stay in {store}. To erase them, delete it and the files named after it."
    )


def _has_server(path: Path) -> bool:
    try:
        return bool(mcp_registration.programs(path))
    except MemliteError as error:
        click.echo(f"{error}\nIf the MCP server is registered, run: claude mcp remove memlite")
        return False


@click.command()
def init() -> None:
    """Make the store and a commented config file, with no hooks.

    \b
      memlite init
    """
    settings = config.load()
    writable.open_writer(settings.db_path).close()
    path = config.config_path()
    kept = os.path.lexists(path)
    if not kept:
        example = package_files("memlite_hooks.app.setup") / "config.example.toml"
        files.write_atomically(path, example.read_bytes())
    click.echo(f"Store:  {settings.db_path}\nConfig: {path}{' (kept as it was)' if kept else ''}")
