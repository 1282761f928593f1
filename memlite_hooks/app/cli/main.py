"""The command group, and the one place where failures become messages."""

import io
import os
import pkgutil
import sqlite3
import sys
from collections import UserDict
from typing import Any

import click
from click.exceptions import Exit
from click.shell_completion import get_completion_class

from memlite_hooks.base import config, log
from memlite_hooks.base.errors import MemliteError
from memlite_hooks.hooks import dispatch
from memlite_hooks.store import connection

# Each command as module:function, under its heading in --help.
SECTIONS = {
    "Start here": "install:install search:search stats:stats why:why browser:browser forget:forget",
    "Read": (
        "search:show sessions:timeline sessions:sessions sessions:summarize "
        "knowledge:journal knowledge:knowledge knowledge:entities"
    ),
    "Correct": (
        "adding:add learn:learn curate:edit curate:pin curate:unpin curate:mute curate:unmute"
    ),
    "Keep out": "control:pause control:resume redact:redact",
    "Move": "importing:import_ export:export export:backup sync:sync notes:notes projects:projects",
    "Maintain": (
        "doctor:doctor upkeep:consolidate upkeep:vacuum install:init install:uninstall "
        "main:completion"
    ),
    "For programs": "main:hook mcp:mcp",
}
HANDLED_BY_CLICK = (click.ClickException, click.Abort, Exit, BrokenPipeError, EOFError)


def _by_name(section: str) -> dict[str, str]:
    """Map each command's name to its module:function."""
    return {place.partition(":")[2].removesuffix("_"): place for place in section.split()}


class LazyCommands(UserDict[str, Any]):
    """Imports a command's module when the command is asked for, so that none slows another."""

    def __getitem__(self, name: str) -> Any:
        return pkgutil.resolve_name(f"{__package__}.{self.data[name]}")


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Describe the six commands that most people need, and name the rest, to fit one screen."""
        (first, commonest), *others = SECTIONS.items()
        described = [(n, self.commands[n].get_short_help_str(66)) for n in _by_name(commonest)]
        with formatter.section(first):
            formatter.write_dl(described)
        with formatter.section("More (`memlite COMMAND --help` has an example of each)"):
            formatter.write_dl([(title, ", ".join(_by_name(group))) for title, group in others])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except HANDLED_BY_CLICK:
            raise
        except MemliteError as error:
            raise click.ClickException(str(error)) from error
        except Exception as error:
            settings = config.load_leniently()
            log.failure(settings.paths.log, f"memlite {ctx.invoked_subcommand}", error)
            if isinstance(error, sqlite3.Error):
                message = str(connection.explain(error, settings.db_path))
            elif isinstance(error, OSError):
                message = f"{error}. Run `memlite doctor`."
            else:
                cause = log.describe(error)
                message = f"Unexpected {cause}. Run `memlite doctor` for its location."
            raise click.ClickException(message) from error


@click.group(
    cls=Commands,
    commands=LazyCommands(_by_name(" ".join(SECTIONS.values()))),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="memlite-hooks", prog_name="memlite")
def cli() -> None:
    """Memory for coding agents. Start with `memlite install`."""


@click.command(options_metavar="[FLAGS]")
def hook() -> None:
    """Handle one of an agent's events, given as JSON on stdin. --agent NAME says whose.

    It always exits 0, and logs what went wrong. Scripts can use flags instead, and add --json:

    \b
      memlite hook --event=response --prompt="Which port?" --response="Port 9100."
      memlite hook --event=prompt --query="Which port do we use?"
    """
    # `__main__` runs hooks without importing click. This entry gives them their help.
    dispatch.run()


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that lets a shell complete commands and flags.

    \b
      memlite completion zsh > ~/.memlite-completion.zsh  # then source it in ~/.zshrc
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(cli, {}, "memlite", "_MEMLITE_COMPLETE").source())


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="memlite", color=False if os.environ.get("NO_COLOR") else None)
