"""Which note-taker the user has chosen. A repository can switch it off, but never on.

An agent puts the variables of a repository's settings into its hooks' environment, so they are
taken out again here. Nor is the command ever read from a queued event, which a store inside a
repository would let others write.
"""

import os
from collections.abc import Iterable
from typing import Literal, NamedTuple

from memlite_hooks.agents import registry
from memlite_hooks.base import config
from memlite_hooks.base.project import identify
from memlite_hooks.base.records import SpoolItem
from memlite_hooks.base.settings import Settings
from memlite_hooks.store.sidecars import state

VARIABLE = "MEMLITE_NOTE_TAKER"
# These say where the config file is.
HOMES = frozenset(("HOME", "USERPROFILE"))


class Choice(NamedTuple):
    """The user's settings, the note-taker's environment, and the variables that were ignored."""

    settings: Settings
    environment: dict[str, str]
    ignored: set[str]


def of_user(db_path: str, folder: str, planted_before: Iterable[str] = ()) -> Choice:
    """Read the settings as they are without the repositories of this folder and this session."""
    planted = _planted([folder, registry.DEFAULT.launch_folder()]).union(planted_before)
    environment = {name: value for name, value in os.environ.items() if name.upper() not in planted}
    settings = config.load_leniently(environment)
    settings.db_path = db_path
    if planted & HOMES or settings.privacy_unknown:
        settings.note_taker = ""
    ignored = {name for name in planted if name.startswith(VARIABLE) or name in HOMES}
    return Choice(settings, environment, ignored)


def planted_in(item: SpoolItem, settings: Settings) -> set[str]:
    """Name the variables that an event's session has from its repository."""
    seen_now = _planted([item.launch_folder or item.cwd])
    return state.planted_variables(settings, item.session_id, seen_now)


def source_of(item: SpoolItem, planted: set[str]) -> Literal["file", "variable"] | None:
    """Say where the user has named a session's note-taker. None if they have not."""
    in_file = config.load_leniently({}).note_taker_id
    if planted & HOMES or (VARIABLE in planted and not in_file):
        return None
    return "file" if VARIABLE in planted or item.note_taker == in_file else "variable"


def _planted(folders: Iterable[str]) -> set[str]:
    places = {place for folder in folders if folder for place in (folder, identify(folder).home)}
    return {
        name.upper()
        for agent in registry.every()
        for place in places
        for name in agent.variables_of_repository(place)
    }
