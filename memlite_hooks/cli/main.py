"""The command group, and the one place where failures become messages."""

import io
import os
import sqlite3
import sys
from typing import Any

import click

from memlite_hooks import __version__, config, log
from memlite_hooks.cli import (
    browser,
    control,
    curate,
    doctor,
    forget,
    install,
    knowledge,
    mcp,
    notes,
    redact,
    search,
    sessions,
    stats,
    transfer,
    upkeep,
    why,
)
from memlite_hooks.errors import MemliteError
from memlite_hooks.store import connection


class Commands(click.Group):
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
            log.failure(settings.log_path, f"memlite {ctx.invoked_subcommand}", error)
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
    from memlite_hooks.events import dispatch

    dispatch.run([])


for command in (
    *(install.install, install.uninstall, install.init, doctor.doctor, stats.stats),
    *(search.search, search.show, transfer.import_, transfer.export),
    *(sessions.sessions, sessions.timeline, sessions.summarize),
    *(knowledge.journal, knowledge.knowledge, knowledge.entities),
    *(curate.add, curate.edit, curate.pin, curate.unpin, forget.forget),
    *(mcp.mcp, notes.notes),
    *(why.why, curate.mute, curate.unmute, browser.browser),
    *(upkeep.consolidate, upkeep.vacuum),
    *(control.pause, control.resume, redact.redact),
):
    cli.add_command(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    cli(prog_name="memlite", color=False if os.environ.get("NO_COLOR") else None)
