"""The `add` command: one fact from a person, or many lessons from a program."""

from typing import BinaryIO

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common, curate, triggers
from memlite_hooks.base import clock, config, jsonl, limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import Project
from memlite_hooks.base.records import MemoryRecord, Triggers
from memlite_hooks.base.text.unicode import decode
from memlite_hooks.memory.curation import editing, handing_in
from memlite_hooks.store import memories


@click.command()
@click.argument("text", nargs=-1)
@curate.type_option
@curate.importance_option
@curate.title_option
@triggers.options
@click.option("--pin", is_flag=True, help="It never fades.")
@click.option("--global", "everywhere", is_flag=True, help="For every project.")
@click.option(
    "--jsonl",
    "lines",
    type=click.File("rb"),
    metavar="FILE",
    help="Take a lesson from each line of FILE, or of stdin with -.",
)
@common.json_option
def add(
    text: tuple[str, ...],
    fact_type: str | None,
    importance: float | None,
    title: str | None,
    standing: bool | None,
    pin: bool,
    everywhere: bool,
    lines: BinaryIO | None,
    as_json: bool,
    **trigger_flags: tuple[str, ...],
) -> None:
    """Store a fact. With - as the TEXT, read it from stdin.

    \b
      memlite add "Always use pnpm, never npm"
      memlite add --type decision --pin "Invoices are rounded per line"
      memlite add --command "git commit" "Leave docs/plans out of commits"
      memlite add --jsonl lessons.jsonl
    """
    here = common.this_project()
    project = None if everywhere else here
    if lines:
        has_values = any(value is not None for value in (fact_type, importance, title, standing))
        if text or pin or has_values or any(trigger_flags.values()):
            raise click.UsageError("With --jsonl each line has its own fields. Give only --global.")
        _hand_in(lines, project)
        return
    if not text:
        raise click.UsageError("Missing argument 'TEXT...'. Give the fact, or --jsonl.")
    settings = config.load()
    with access.writing(settings) as db:
        fact = editing.add(
            db,
            settings,
            project,
            curate.given_text(text),
            clock.now(),
            fact_type=fact_type,
            title=title or "",
            importance=importance,
            pinned=pin,
            triggers=triggers.given(trigger_flags, here, Triggers()),
            standing=standing,
        )
        replaced = memories.pointing_at(db, "superseded_by", fact.id)
    if as_json:
        common.print_json(fact.model_dump())
    else:
        _report(fact, replaced, everywhere)


def _report(fact: MemoryRecord, replaced: list[MemoryRecord], everywhere: bool) -> None:
    click.echo(f"Added {common.headline(fact, name_project=everywhere)}")
    for old in replaced:
        if not old.duplicate_of:
            click.echo(f"It replaces {common.headline(old)}")
            click.echo(f"If both hold, run `memlite edit {old.id} --restore`.")
    if fact.duplicate_of:
        original = common.label(fact.duplicate_of)
        click.echo(f"{original} says the same, and stays the one that is shown.")


def _hand_in(file: BinaryIO, project: Project | None) -> None:
    data = file.read(limits.LESSON_BYTES + 1)
    if len(data) > limits.LESSON_BYTES:
        raise InputError(f"The file is over the limit of {limits.LESSON_BYTES:,} bytes. Split it.")
    try:
        text = decode(data)
    except InputError as error:
        raise InputError(f"Nothing was added: {error}.") from None
    lines = list(jsonl.parse(text))
    if len(lines) > limits.LESSON_LINES:
        raise InputError(f"The file is over the limit of {limits.LESSON_LINES:,} lines. Split it.")
    settings = config.load()
    ids = []
    with access.writing(settings) as db:
        intake = handing_in.Intake(db, settings, project, clock.now())
        for line in lines:
            result = intake.take(line.record)
            ids.append(result.id)
            if result.problem:
                click.echo(f"Line {line.number} was left out. {result.problem}", err=True)
    common.print_json(ids)
