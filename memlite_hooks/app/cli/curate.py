"""The commands that correct memories: `edit`, `pin`, `mute` and their reverses."""

import os
import sys
from typing import Literal

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common, triggers
from memlite_hooks.base import clock, config, limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import Project
from memlite_hooks.base.text.unicode import decode, decode_leniently
from memlite_hooks.memory.capture import purging
from memlite_hooks.memory.curation import editing, finding, trigger_checks

type_option = click.option("--type", "fact_type", type=common.FACT_TYPE, help="The kind of fact.")
importance_option = click.option("--importance", type=common.IMPORTANCE, help="From 0 to 1.")
title_option = click.option("--title", help="A heading for the fact.")


@click.command()
@click.argument("memory_id", metavar="ID")
@click.argument("typed", metavar="[TEXT]", nargs=-1)
@click.option("--text", help="The same as giving TEXT.")
@type_option
@importance_option
@title_option
@triggers.options
@click.option(
    "--global/--local",
    "everywhere",
    default=None,
    help="Move a fact to every project, or to this one.",
)
@click.option("--restore", is_flag=True, help="It was wrongly superseded, and still holds.")
def edit(
    memory_id: str,
    typed: tuple[str, ...],
    text: str | None,
    fact_type: str | None,
    importance: float | None,
    title: str | None,
    everywhere: bool | None,
    restore: bool,
    standing: bool | None,
    **trigger_flags: tuple[str, ...],
) -> None:
    """Change a fact, or an exchange's answer. With only an ID, open your editor.

    A trigger's flag replaces all the fact's triggers of that kind, and "" leaves none.

    \b
      memlite edit k3xq7m2ab5cd "The staging port is 9100"
      memlite edit k3xq7m2ab5cd --global
    """
    settings = config.load()
    with access.reading(settings) as db:
        old = finding.memory(db, memory_id)
    if text is not None:
        typed = (*typed, text)
    new_triggers = None
    if any(trigger_flags.values()):
        here = common.this_project()
        given = triggers.given(trigger_flags, here, old.triggers)
        new_triggers = trigger_checks.checked(given, here)
    changes = (fact_type, importance, title, everywhere, standing, new_triggers)
    if typed:
        text = given_text(typed)
    elif not restore and all(change is None for change in changes):
        text = _from_editor(old.response)
    place: Project | Literal["global"] | None = None
    if everywhere is not None:
        place = "global" if everywhere else common.this_project()
    with access.writing(settings) as db:
        new = editing.edit(
            db,
            settings,
            old.id,
            clock.now(),
            text=text,
            title=title,
            fact_type=fact_type,
            importance=importance,
            move_to=place,
            restore=restore,
            triggers=new_triggers,
            standing=standing,
        )
        click.echo(f"Changed {common.headline(new, name_project=place is not None)}")
        # The reason for an edit may be a word that should not have been kept.
        if new.all_text != old.all_text:
            common.report_purge(purging.purge(db, settings))


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def pin(ids: tuple[str, ...]) -> None:
    """Keep memories from fading.

    \b
      memlite pin k3xq7m2ab5cd
    """
    _set_pinned(ids, True)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def unpin(ids: tuple[str, ...]) -> None:
    """Let pinned memories fade again.

    \b
      memlite unpin k3xq7m2ab5cd
    """
    _set_pinned(ids, False)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def mute(ids: tuple[str, ...]) -> None:
    """Keep memories searchable, but never inject them.

    \b
      memlite mute k3xq7m2ab5cd
    """
    _set_muted(ids, True)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def unmute(ids: tuple[str, ...]) -> None:
    """Let muted memories be injected again.

    \b
      memlite unmute k3xq7m2ab5cd
    """
    _set_muted(ids, False)


def _set_muted(ids: tuple[str, ...], muted: bool) -> None:
    with access.writing(config.load()) as db:
        for memory in editing.mute(db, ids, muted, clock.now()):
            memory.muted = False  # the line's first word says it
            click.echo(f"{'Muted' if muted else 'Unmuted'} {common.headline(memory)}")


def _set_pinned(ids: tuple[str, ...], pinned: bool) -> None:
    settings = config.load()
    with access.writing(settings) as db:
        for memory in editing.pin(db, settings, ids, pinned, clock.now()):
            click.echo(f"{'Pinned' if pinned else 'Unpinned'} {common.headline(memory)}")


def given_text(words: tuple[str, ...]) -> str:
    if words == ("-",):
        data = sys.stdin.buffer.read(4 * limits.STORED_RESPONSE_CHARS + 8)
        try:
            # One that is too long may be cut inside a character, and is refused for its length.
            return (
                decode_leniently(data)
                if len(data) > 4 * limits.STORED_RESPONSE_CHARS
                else decode(data)
            )
        except InputError as error:
            raise InputError(f"Nothing was changed: {error}.") from None
    return common.argument(" ".join(words))


def _from_editor(text: str) -> str:
    if not (sys.stdin.isatty() or os.environ.get("VISUAL") or os.environ.get("EDITOR")):
        raise InputError(
            "Nothing to change. Give the new TEXT or a flag such as --importance, or set EDITOR."
        )
    edited = click.edit(text + "\n", extension=".md")
    if edited is None or edited.strip() == text:
        raise click.ClickException("Nothing was changed.")
    return edited
