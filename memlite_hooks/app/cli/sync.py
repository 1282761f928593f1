"""The `sync` command, which remembers targets and reports on each round."""

from sqlite3 import Connection

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.background import worker
from memlite_hooks.base import clock, config
from memlite_hooks.base.errors import InputError, MemliteError
from memlite_hooks.base.project import Project
from memlite_hooks.memory.outcomes import Outcome
from memlite_hooks.store import connection, projects, targets
from memlite_hooks.transfer.sync import running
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
    if target is not None and (stop or not target.strip()):
        raise click.UsageError("Give a TARGET that is not empty, or --stop, but not both.")
    settings = config.load()
    here = common.this_project()
    worker.run(settings)  # so that turns on their way in go along
    failures = []
    with access.writing(settings) as db:
        if target:
            chosen = [running.add(db, settings, target, here if team else None)]
        else:
            chosen = _remembered(db, here, team=team, stop=stop)
        if target and team:
            author = settings.author or connection.get_meta(db)["author"]
            hint = "Set `author` in the config to change it."
            click.echo(f"Your facts are signed {author!r}. {hint}")
        if stop:
            with connection.Transaction(db):
                targets.drop(db, chosen[0])
            click.echo(f"No longer syncing with {chosen[0].address}. What it holds stays there.")
            return
        for one in chosen:
            try:
                _print(one, running.run(db, settings, one, clock.now(), may_ask=True))
            except MemliteError as error:
                failures.append(str(error))
    if failures:
        raise click.ClickException("\n".join(failures))


def _remembered(db: Connection, here: Project, *, team: bool, stop: bool) -> list[targets.Target]:
    chosen = targets.every(db)
    if team:
        number = projects.find(db, here)
        chosen = [one for one in chosen if number and one.project == number]
    elif stop:
        chosen = [one for one in chosen if one.project is None]
    if not chosen:
        command = "memlite sync --team TARGET" if team else "memlite sync TARGET"
        hint = f"Run `{command}`, with a git remote or a folder."
        raise InputError(f"No target is remembered. {hint}")
    return chosen


def _print(target: targets.Target, report: Report) -> None:
    labels = {Outcome.STORED: "new", Outcome.UPDATED: "changed", Outcome.DELETED: "deleted"}
    counts = {label: report.received[outcome] for outcome, label in labels.items()}
    received = ", ".join(f"{count:,} {label}" for label, count in counts.items() if count)
    name = target.address if target.project is None else f"{target.address} (team)"
    if received or report.sent:
        click.echo(f"{name}: received {received or 'nothing'}; sent {report.sent:,}.")
    else:
        click.echo(f"{name}: nothing new.")
    for problem in report.problems:
        click.echo(problem, err=True)
