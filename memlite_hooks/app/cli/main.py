"""The command group, and the one place where failures become messages."""

import io
import os
import sqlite3
import sys
from typing import Any

import click
from click.shell_completion import get_completion_class

from memlite_hooks import __version__
from memlite_hooks.app.cli import (
    browser,
    control,
    curate,
    doctor,
    export,
    forget,
    importing,
    install,
    knowledge,
    mcp,
    notes,
    projects,
    redact,
    search,
    sessions,
    stats,
    sync,
    upkeep,
    why,
)
from memlite_hooks.base import config, log
from memlite_hooks.base.errors import MemliteError
from memlite_hooks.store import connection


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The six that most people need are described, and the rest named, to fit one screen."""
        (first, commonest), *others = SECTIONS.items()
        with formatter.section(first):
            formatter.write_dl([(str(c.name), c.get_short_help_str(66)) for c in commonest])
        with formatter.section("More (`memlite COMMAND --help` has an example of each)"):
            formatter.write_dl(
                [(title, ", ".join(str(c.name) for c in group)) for title, group in others]
            )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (
            click.ClickException,
            click.Abort,
            click.exceptions.Exit,
            BrokenPipeError,
            EOFError,
        ):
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
                message = (
                    f"Unexpected {log.describe(error)}. Run `memlite doctor` for its location."
                )
            raise click.ClickException(message) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="memlite")
def cli() -> None:
    """Memory for Claude Code. Start with `memlite install`."""


@cli.command(options_metavar="[FLAGS]")
def hook() -> None:
    """Handle one Claude Code event, given as JSON on stdin.

    It always exits 0, and logs what went wrong. Scripts can use flags instead, and add --json:

    \b
      memlite hook --event=response --prompt="Which port?" --response="Port 9100."
      memlite hook --event=prompt --query="Which port do we use?"
    """
    # `__main__` runs hooks without importing click. This entry gives them their help.
    from memlite_hooks.hooks import dispatch

    dispatch.run()


@cli.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that lets a shell complete commands and flags.

    \b
      memlite completion zsh > ~/.memlite-completion.zsh  # then source it in ~/.zshrc
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(completer(cli, {}, "memlite", "_MEMLITE_COMPLETE").source())


SECTIONS: dict[str, list[click.Command]] = {
    "Start here": [
        install.install,
        search.search,
        stats.stats,
        why.why,
        browser.browser,
        forget.forget,
    ],
    "Read": [
        search.show,
        sessions.timeline,
        sessions.sessions,
        sessions.summarize,
        knowledge.journal,
        knowledge.knowledge,
        knowledge.entities,
    ],
    "Correct": [curate.add, curate.edit, curate.pin, curate.unpin, curate.mute, curate.unmute],
    "Keep out": [control.pause, control.resume, redact.redact],
    "Move": [
        importing.import_,
        export.export,
        export.backup,
        sync.sync,
        notes.notes,
        projects.projects,
    ],
    "Maintain": [
        doctor.doctor,
        upkeep.consolidate,
        upkeep.vacuum,
        install.init,
        install.uninstall,
        completion,
    ],
    "For programs": [hook, mcp.mcp],
}
for section in SECTIONS.values():
    for command in section:
        cli.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="memlite", color=False if os.environ.get("NO_COLOR") else None)
