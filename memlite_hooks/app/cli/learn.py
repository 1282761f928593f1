"""The `learn` command: an estimate, and then the note-taker's calls for past sessions."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import accumulate
from sqlite3 import Connection

import click
from rich.console import Console
from rich.progress import Progress

from memlite_hooks.app import access
from memlite_hooks.app.cli import common, periods
from memlite_hooks.background import worker
from memlite_hooks.base import config, guards
from memlite_hooks.base.errors import InputError, NoteTakerError
from memlite_hooks.base.paths import HomePaths
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.unicode import clean, one_line
from memlite_hooks.memory.note_taker import asking, calls, consent, requests
from memlite_hooks.memory.note_taker.ledger import Figures, Ledger
from memlite_hooks.memory.note_taker.requests import Batch
from memlite_hooks.privacy import redactor
from memlite_hooks.store import noting

SHOWN_CHARS = 300
RESUME = "Run `memlite learn` again to go on from here."


@click.command()
@click.option("--since", type=periods.Day(), help="From this day: 2026-03-02, yesterday or 7d.")
@common.all_projects_option
@common.yes_option
@click.option("--dry-run", is_flag=True, help="Only estimate, and send nothing.")
def learn(since: date | None, all_projects: bool, yes: bool, dry_run: bool) -> None:
    """Have your note-taker write the lessons of past sessions.

    It sends their masked turns to the model that note_taker names. It can be stopped at any time,
    and goes on from there.

    \b
      memlite learn --dry-run
      memlite learn --since 2w
    """
    db_path = config.load().db_path
    choice = consent.of_user(db_path, os.getcwd())
    settings = choice.settings
    if not dry_run:
        _require_note_taker(choice)
    start = periods.between(since, None)[0] or 0
    place = access.Access(settings, None)
    with place.reading() as db:
        unread = _unread(db, all_projects, start)
        planned = _plan(db, settings, unread)
        if not planned:
            advice = "" if all_projects else " Try --all-projects."
            click.echo(f"No turn is left to send.{advice} `memlite import` reads past sessions.")
            return
        _estimate(planned, Ledger.load(db), settings)
    if dry_run:
        return
    if not yes and sys.stdin.isatty():
        common.require_consent("Send them?")
    with guards.locked(settings.paths.slow_lock, "The note-taker or a sync"), place.writing() as db:
        # The worker may have had some noted meanwhile.
        if (still_unread := _unread(db, all_projects, start)) != unread:
            planned = _plan(db, settings, still_unread)
        _run(db, planned, db_path)
    worker.wake(settings)


def _require_note_taker(choice: consent.Choice) -> None:
    if not choice.settings.enabled:
        raise InputError("Nothing was sent, as memlite is switched off. Set `enabled` to true.")
    if not choice.settings.note_taker:
        whose = " One that a repository's settings name does not count." if choice.ignored else ""
        raise InputError(
            f'No note-taker is set.{whose} Put note_taker = "claude", or a command that reads a '
            f"prompt on stdin, in {HomePaths().config}."
        )
    asking.command_of(choice.settings, choice.environment)


def _unread(db: Connection, all_projects: bool, since: int) -> dict[int, list[str]]:
    return noting.never_noted(db, common.scope(db, all_projects), since)


def _plan(db: Connection, settings: Settings, unread: dict[int, list[str]]) -> list[Batch]:
    return [
        b for project, ids in unread.items() for b in requests.batches(db, settings, project, ids)
    ]


def _estimate(planned: Sequence[Batch], ledger: Ledger, settings: Settings) -> None:
    turns = common.counted(sum(len(batch.ids) for batch in planned), "turn")
    tokens = list(accumulate(batch.tokens for batch in planned))
    reader = f"`{settings.note_taker.split()[0]}`" if settings.note_taker else "a note-taker"
    click.echo(
        f"To send to {reader}: {turns}, in {common.counted(len(planned), 'call')} and up to about "
        f"{round(tokens[-1], -2):,} tokens."
    )
    today = sum(ledger.has_room(settings, so_far, n) for n, so_far in enumerate(tokens, 1))
    if today < len(planned):
        click.echo(f"Today's cap leaves room for about {today:,} of the calls. {_caps(settings)}")


def _run(db: Connection, planned: Sequence[Batch], db_path: str) -> None:
    before = Ledger.load(db).total
    refusals: Counter[str] = Counter()
    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    ending = ""
    try:
        with bar:
            task = bar.add_task("Taking notes", total=sum(len(batch.ids) for batch in planned))
            for batch in planned:
                # The user may pause, or add a privacy rule, during a long run.
                choice, ledger = consent.of_user(db_path, os.getcwd()), Ledger.load(db)
                _require_note_taker(choice)
                if not ledger.has_room(choice.settings, batch.tokens):
                    ending = _at_the_cap(choice.settings, batch)
                    break
                refusals += calls.make(db, choice, batch, ledger)
                bar.advance(task, len(batch.ids))
    except NoteTakerError as error:
        raise InputError(common.joined(str(error), _last_words(error), RESUME, by="\n")) from None
    except KeyboardInterrupt:
        click.echo(f"Stopped. {RESUME}", err=True)
        raise
    finally:
        _report(before, Ledger.load(db).total, refusals)
    if ending:
        click.echo(ending)


def _report(before: Figures, after: Figures, refusals: Counter[str]) -> None:
    done = Figures(**{name: value - getattr(before, name) for name, value in after})
    if not done.turns:
        return
    click.echo(
        f"Read {common.counted(done.turns, 'turn')} in {common.counted(done.calls, 'call')}, "
        f"{done.tokens:,} tokens. Wrote {common.counted(done.lessons, 'lesson')}, saw "
        f"{done.again:,} again and retired {done.retired:,}."
    )
    for reason, count in refusals.most_common():
        click.echo(f"Refused {common.counted(count, 'line')}: {reason}")
    if done.lessons:
        click.echo("`memlite knowledge` lists the lessons.")


def _at_the_cap(settings: Settings, batch: Batch) -> str:
    if Ledger().has_room(settings, batch.tokens):
        return "Today's cap is reached. Tomorrow, `memlite learn` goes on from here."
    return f"The daily cap is too low for the next call, of {batch.tokens:,} tokens. Raise it."


def _caps(settings: Settings) -> str:
    return (
        f"It is {settings.note_taker_calls:,} calls (note_taker_calls) and "
        f"{settings.note_taker_tokens:,} tokens (note_taker_tokens)."
    )


def _last_words(error: NoteTakerError) -> str:
    said = redactor.redact(clean(error.said)[-10 * SHOWN_CHARS :], Settings())
    return f"It said: {one_line(said)[-SHOWN_CHARS:]}" if said.strip() else ""
