"""The `redact` command, for stdin or for the stored memories."""

import sys

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.base import config, limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.text.unicode import decode_leniently
from memlite_hooks.memory.capture import stored_redaction
from memlite_hooks.privacy import redactor


@click.command()
@click.option("--stored", is_flag=True, help="Apply today's rules to the stored memories.")
@click.option("--dry-run", is_flag=True, help="With --stored: only count what would change.")
def redact(stored: bool, dry_run: bool) -> None:
    """Filter stdin to show what would be kept.

    \b
      memlite redact < .env
      memlite redact --stored
    """
    settings = config.load()
    if stored:
        settings.filter_sensitive = True
        with access.writing(settings) as db:
            report = stored_redaction.redact_stored(db, settings, dry_run=dry_run)
        checked = common.counted(report.checked, "memory", "memories")
        click.echo(f"{'Would change' if dry_run else 'Changed'} {report.changed:,} of {checked}.")
        common.report_purge(report.purge)
        return
    text = decode_leniently(sys.stdin.buffer.read(4 * limits.TEXT_CHARS + 4))
    if len(text) > limits.TEXT_CHARS:
        raise InputError(
            f"The input is over the limit of {limits.TEXT_CHARS:,} characters. Split it."
        )
    if not settings.filter_sensitive:
        click.echo("filter_sensitive is off, so only <private> blocks are removed.", err=True)
    click.echo(redactor.redact(text, settings), nl=False)
