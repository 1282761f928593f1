"""The flags with which `add` and `edit` take a fact's triggers."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

from memlite_hooks.app.cli import common
from memlite_hooks.base.project import Project
from memlite_hooks.base.records import Triggers

Command = TypeVar("Command", bound=Callable[..., Any])
FLAGS = {
    "files": ("--file", "PATH", "Give it when this file, or one in this folder, is read."),
    "commands": ("--command", "START", "Give it at, or just before, a command that starts so."),
    "errors": ("--error", "TEXT", "Give it when a command's output holds this."),
    "words": ("--word", "WORD", "A prompt that needs it is likely to hold this."),
}


def options(command: Command) -> Command:
    command = click.option(
        "--standing/--no-standing", default=None, help="Whether every session starts with it."
    )(command)
    for kind, (flag, metavar, text) in reversed(FLAGS.items()):
        command = click.option(flag, kind, metavar=metavar, multiple=True, help=text)(command)
    return command


def given(flags: dict[str, tuple[str, ...]], here: Project, old: Triggers) -> Triggers:
    """Replace each kind of the `old` triggers for which a flag was given."""
    typed = {kind: list(map(common.argument, values)) for kind, values in flags.items() if values}
    if "files" in typed:
        typed["files"] = [_from_the_root(path, here) for path in typed["files"]]
    return old.model_copy(update=typed)


def _from_the_root(path: str, here: Project) -> str:
    """Take a path that exists from the current folder. Any other may be a name or a pattern."""
    if not os.path.exists(path):
        return path
    relative = here.relative(os.path.abspath(path))
    return "*" if os.path.realpath(path) == here.root else relative
