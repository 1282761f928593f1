"""The `mcp` command, which chooses the tools, the project and the transport."""

import os
from pathlib import Path
from typing import Literal

import click

from memlite_hooks.agents import registry
from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.app.mcp.users import Pool
from memlite_hooks.base import config, files
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.notes.workspace import has_notes

PORT = 4011
LOOPBACK = ("127.0.0.1", "::1", "localhost")
TOOL_SET = click.Choice(["memory", "notes", "all"])
FOLDER = click.Path(file_okay=False)
KNOWN_FOLDER = click.Path(exists=True, file_okay=False)


@click.command()
@click.option(
    "--tools", type=TOOL_SET, default="memory", show_default=True, help="Which tools to offer."
)
@click.option(
    "--project", type=KNOWN_FOLDER, metavar="DIR", help="Not the current folder's project."
)
@common.all_projects_option
@click.option("--users", type=FOLDER, metavar="DIR", help="Keep a store here for each userId.")
@click.option(
    "--http", "over_http", is_flag=True, help="Serve Streamable HTTP, with a bearer token."
)
@click.option("--host", default=LOOPBACK[0], show_default=True, help="The address for --http.")
@common.port_option(PORT)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="A further name by which clients call it."
)
def mcp(
    tools: Literal["memory", "notes", "all"],
    project: str | None,
    all_projects: bool,
    users: str | None,
    over_http: bool,
    host: str,
    port: int,
    allow_host: tuple[str, ...],
) -> None:
    """Serve the memory to a model or another program, over stdio.

    \b
      memlite mcp
      memlite mcp --http --tools notes --users ~/bot-users
    """
    # The SDK is slow, and a shell that completes a command's name loads this module.
    from memlite_hooks.app import serving
    from memlite_hooks.app.mcp import http, memory_tools, note_tools, server

    if len([given for given in (project, all_projects, users) if given]) > 1:
        raise click.UsageError("Give only one of --project, --all-projects and --users.")
    if not over_http and (host != LOOPBACK[0] or port != PORT or allow_host):
        raise click.UsageError("--host, --port and --allow-host need --http.")
    settings = config.load()
    groups = {"memory": memory_tools.TOOLS, "notes": note_tools.TOOLS}
    offered = memory_tools.TOOLS + note_tools.TOOLS if tools == "all" else groups[tools]
    pool = Pool(_users_folder(users), settings) if users else None
    here = None if all_projects or users else _project(settings, project)
    # They speak of hooks and a project, which a server for many users does not have.
    instructions = None if tools == "notes" or users else memory_tools.INSTRUCTIONS
    built = server.build(offered, access.Access(settings, here), pool, instructions)
    if not over_http:
        server.serve_stdio(built)
        return
    secret, place = http.token()
    listener = serving.listen(host, port)
    _, port, *_ = listener.getsockname()
    name = f"[{host}]" if ":" in host else host
    click.echo(f"http://{name}:{port}{http.PATH}")
    click.echo(f"The bearer token is in {place}. Ctrl-C stops the server.", err=True)
    if host not in LOOPBACK:
        warning = "Other machines can connect, and nothing is encrypted. Put TLS in front."
        click.echo(warning, err=True)
    serving.run(http.application(built, secret, [name, *allow_host]), listener)


def _project(settings: Settings, given: str | None) -> Project | None:
    """Find the project to serve, if any: Claude Desktop names none, and starts in no project."""
    folder = given or registry.DEFAULT.launch_folder()
    project, is_known = access.project_at(settings, os.path.abspath(folder or "."))
    is_top = Path.home().is_relative_to(project.root)
    return project if folder or (not is_top and (is_known or has_notes(project.root))) else None


def _users_folder(given: str) -> str:
    folder = os.path.abspath(os.path.expanduser(given))
    try:
        files.make_private_folder(folder)
    except OSError as error:
        message = f"Cannot make {given}: {error.strerror}. Give --users another folder."
        raise InputError(message) from None
    return folder
