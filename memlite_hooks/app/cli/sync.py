"""sync."""

from __future__ import annotations

from contextlib import closing
from sqlite3 import Connection
from typing import TYPE_CHECKING

import click

from memlite_hooks.app.cli import common
from memlite_hooks.base import clock, config
from memlite_hooks.base.errors import InputError, MemliteError
from memlite_hooks.memory.outcomes import Outcome
from memlite_hooks.store import connection, projects, targets, writable

if TYPE_CHECKING:
    from memlite_hooks.transfer.sync.rounds import Report


@click.command()
@click.argument("target", required=False)
@click.option("--team", is_flag=True, help="Share this project's facts, and never its exchanges.")
@click.option(
    "--stop", is_flag=True, help="Stop using your own target, or with --team this project's."
)
def sync(target: str | None, team: bool, stop: bool) -> None:
    """Sync with a git remote or a shared folder. It is remembered for next time.

    \b
      memlite sync git@example.org:me/memories.git
      memlite sync --team /mnt/shared/shop-facts
      memlite sync
    """
    from memlite_hooks.background import worker
    from memlite_hooks.transfer.sync import running

    if target is not None and (stop or not target.strip()):
        raise click.UsageError("Give a TARGET that is not empty, or --stop, but not both.")
    settings, here = config.load(), common.this_project()
    worker.run(settings)  # so that turns on their way in go along
    failures = []
    with closing(writable.open_writer(settings.db_path)) as db:
        chosen = (
            [running.add(db, settings, target, here if team else None)]
            if target
            else targets.every(db)
        )
        if not target and (team or stop):
            wanted = projects.find(db, here) or -1 if team else None
            chosen = [one for one in chosen if one.project == wanted]
        if not chosen:
            raise InputError(
                f"No target is remembered. Run `memlite sync {'--team ' * team}TARGET`, with a git "
                "remote or a folder."
            )
        if target and team:
            author = settings.author or connection.get_meta(db)["author"]
            click.echo(
                f"Your facts are signed {author!r}. Set `author` in the config to change it."
            )
        if stop:
            _stop(db, chosen[0])
            return
        for one in chosen:
            try:
                _print(one, running.run(db, settings, one, clock.now(), may_ask=True))
            except MemliteError as error:
                failures.append(str(error))
    if failures:
        raise click.ClickException("\n".join(failures))


def _stop(db: Connection, target: targets.Target) -> None:
    with connection.Transaction(db):
        targets.drop(db, target)
    click.echo(f"No longer syncing with {target.address}. What it holds stays there.")


def _print(target: targets.Target, report: Report) -> None:
    labels = {Outcome.STORED: "new", Outcome.UPDATED: "changed", Outcome.DELETED: "deleted"}
    received = ", ".join(
        f"{report.received[key]:,} {label}" for key, label in labels.items() if report.received[key]
    )
    news = (
        f"received {received or 'nothing'}; sent {report.sent:,}"
        if received or report.sent
        else "nothing new"
    )
    click.echo(f"{target.address}{' (team)' * (target.project is not None)}: {news}.")
    for problem in report.problems:
        click.echo(problem, err=True)
