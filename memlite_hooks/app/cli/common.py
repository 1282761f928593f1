"""The options, questions and ways of printing that several commands share."""

import json
import math
import os
import sys
from collections.abc import Callable
from sqlite3 import Connection
from typing import Any, TypeVar

import click

from memlite_hooks.agents import registry
from memlite_hooks.app import access
from memlite_hooks.base import clock, config, limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import Project
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import speakers
from memlite_hooks.base.text.kinds import FACT_TYPES
from memlite_hooks.base.text.unicode import clean, from_argument, one_line
from memlite_hooks.memory.capture import purging
from memlite_hooks.store import projects, statistics

Command = TypeVar("Command", bound=Callable[..., Any])
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
all_projects_option = click.option("--all-projects", is_flag=True, help="Not just this project.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Answer yes to every question.")
NO_ANSWER = "Nothing was changed, as there was no answer. Pass --yes to go ahead without asking."


class FactType(click.Choice[str]):
    """A type of fact, by its name or by that of its page: `decision` or `decisions`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        singular = {page: name for name, page in FACT_TYPES.items()}
        return super().convert(singular.get(str(value).lower(), value), param, ctx)


class Importance(click.FloatRange):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail("nan is not a number from 0 to 1.", param, ctx)
        return number


FACT_TYPE = FactType(list(FACT_TYPES), case_sensitive=False)
AGENT = click.Choice(list(speakers.LABELS), case_sensitive=False)
IMPORTANCE = Importance(0, 1)


def limit_option(default: int | None) -> Callable[[Command], Command]:
    kind = click.IntRange(1, limits.RESULTS)
    return click.option(
        "--limit", "-n", type=kind, default=default, show_default=True, help="Results, at most."
    )


def agents_option(purpose: str) -> Callable[[Command], Command]:
    return click.option(
        "--agent", "agents", type=AGENT, multiple=True, help=f"{purpose} It can be repeated."
    )


def port_option(default: int) -> Callable[[Command], Command]:
    kind = click.IntRange(0, 65_535)
    return click.option(
        "--port", type=kind, default=default, show_default=True, help="0 picks a free one."
    )


def this_project() -> Project:
    launch_folder = registry.DEFAULT.launch_folder()
    project, _ = access.project_at(config.load_leniently(), os.getcwd(), launch_folder)
    return project


def project_number(db: Connection, given: str) -> int:
    """Find a project by its name, its number in `memlite projects`, or a folder of it."""
    numbers = projects.named(db, argument(given))
    numbers = numbers or [n for n, _, _ in statistics.projects(db) if str(n) == given]
    folder = os.path.expanduser(given)
    if not numbers and os.path.isdir(folder):
        there, _ = access.project_at(config.load_leniently(), os.path.abspath(folder))
        numbers = projects.scope(db, there)[:-1]
    if len(numbers) > 1:
        hint = "Give the number of one, from `memlite projects`."
        raise InputError(f"Several projects are called {given!r}. {hint}")
    if not numbers:
        raise InputError(f"No project is known as {given[:60]!r}. `memlite projects` lists them.")
    return numbers[0]


def scope(db: Connection, all_projects: bool) -> list[int]:
    return projects.scope(db, None if all_projects else this_project())


def has_store() -> bool:
    return os.path.exists(config.load().db_path)


def advice(all_projects: bool) -> str:
    """Say what to try when nothing was found."""
    if has_store() and not all_projects:
        return "Try --all-projects."
    return "`memlite import` reads past sessions."


def argument(text: str) -> str:
    return clean(from_argument(text))


def require_consent(question: str) -> None:
    answer = confirm(question, default=False)
    if not answer:
        raise click.ClickException(NO_ANSWER if answer is None else "Nothing was changed.")


def confirm(question: str, *, default: bool) -> bool | None:
    """Ask a question. Returns None if stdin ends without an answer."""
    try:
        return click.confirm(question, default=default)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        click.echo()
        return None


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def joined(*parts: str | None, by: str = ", ") -> str:
    """Join the parts that are not empty."""
    return by.join(filter(None, parts))


def label(memory_id: str) -> str:
    return click.style(f"[{memory_id}]", fg="cyan")


def headline(
    memory: MemoryRecord, *, name_project: bool = False, whole: bool = False, by: str = ""
) -> str:
    """Describe a memory in one line. `whole` gives a fact's statement in place of its card."""
    about = joined(
        memory.project if name_project else "",
        memory.agent if memory.is_of_a_later_agent else "",
        memory.fact_type or memory.location,
        f"by {by}" if by else "",
        memory.state,
        "muted" if memory.muted else "",
    )
    statement = joined(memory.prompt, memory.response, by=" — ")
    text = statement if whole and memory.kind == "fact" else memory.exchange_core
    text = one_line(f"{about}: {text}" if about else text)
    return f"{label(memory.id)} {clock.local(memory.timestamp)} {text}"


def report_purge(report: purging.Report) -> None:
    for path in report.removed_backups:
        click.echo(f"Removed {path}, a backup with the old text.")
    for path in report.damaged_copies:
        click.echo(f"{path} may still hold the old text. Delete it once you no longer need it.")
    if not report.complete:
        raise click.ClickException(
            "Another program is reading the store, so old text may remain in its files. "
            "Close it, and run `memlite vacuum`."
        )


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
