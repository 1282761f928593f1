"""What several commands share."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import Connection

import click

from memlite_hooks import config
from memlite_hooks.config import Settings
from memlite_hooks.errors import StoreError
from memlite_hooks.project import Project, identify
from memlite_hooks.store import connection, projects

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
all_projects_option = click.option("--all-projects", is_flag=True, help="Not just this project.")


@contextmanager
def reading(settings: Settings) -> Iterator[Connection | None]:
    """The store, or None before its first use."""
    db = connection.open_reader(settings.db_path)
    if db is None and os.path.exists(settings.db_path):
        connection.open_writer(settings.db_path).close()  # migrates it
        db = connection.open_reader(settings.db_path)
    if db is None:
        yield None
    else:
        with closing(db):
            yield db


def this_project() -> Project:
    here = identify(os.getcwd(), os.environ.get("CLAUDE_PROJECT_DIR", ""))
    if os.path.exists(os.path.join(here.root, ".git")):
        return here
    # With no repository to mark its root, take the nearest folder in which sessions were started.
    above = [Project(str(p)) for p in Path(here.root).parents if not Path.home().is_relative_to(p)]
    try:
        db = connection.open_reader(config.load_leniently().db_path)
    except StoreError:
        db = None
    if db is None:
        return here
    with closing(db):
        return next((p for p in (here, *above) if projects.find(db, p) is not None), here)


def confirm(question: str, *, default: bool) -> bool | None:
    """The answer, or None if stdin ends without one."""
    try:
        return click.confirm(question, default=default)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        click.echo()
        return None


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def local_time(milliseconds: int, form: str = "%Y-%m-%d") -> str:
    return time.strftime(form, time.localtime(milliseconds // 1000))


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
