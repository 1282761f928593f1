"""Find the triggers that a batch of tool calls has set off. Most set off none, so it is light."""

import os
from collections.abc import Iterator, Sequence

from memlite_hooks.base import limits
from memlite_hooks.base.project import Project
from memlite_hooks.base.text import commands, triggers
from memlite_hooks.store import lessons
from memlite_hooks.store.connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.agents.events import Action
    from memlite_hooks.recall.lessons.lesson import Cue

MOST_PATHS = 30


class Hit:
    """A trigger's key, with its lessons. It `is_direct` unless it is a folder's, or lies ahead."""

    def __init__(self, cue: "Cue", key: str, slots: list[int], is_direct: bool) -> None:
        self.cue = cue
        self.key = key
        self.slots = slots
        self.is_direct = is_direct


def find(
    db: Connection, scope: Sequence[int], project: Project, folder: str, actions: Sequence["Action"]
) -> list[Hit]:
    paths: list[str] = []
    # By key, whether it is direct.
    by_command: dict[str, bool] = {}
    outputs = []
    for action in actions:
        steps = commands.steps(action.command) if action.command else []
        paths += filter(None, [action.path])
        for words in steps:
            paths += commands.paths_read(words)
            for ahead in commands.leads_up_to(words):
                by_command.setdefault(triggers.command_key(ahead.split()), False)
            for spelling in commands.spellings(words):
                by_command |= dict.fromkeys(triggers.of_command(spelling), True)
        if action.has_failed or not steps or not all(map(commands.only_quotes, steps)):
            outputs += [action.output[: limits.OUTPUT_CHARS], action.output[-limits.OUTPUT_CHARS :]]
    wanted: dict[Cue, dict[str, bool]] = {
        "error": dict.fromkeys(_errors_in(db, scope, "\n".join(dict.fromkeys(outputs))), True),
        "command": by_command,
        "file": _of_paths(db, scope, [_relative(project, folder, p) for p in paths[:MOST_PATHS]]),
    }
    return [
        Hit(cue, key, slots, keys[key])
        for cue, keys in wanted.items()
        for key, slots in lessons.with_keys(db, scope, keys).items()
    ]


def _relative(project: Project, folder: str, path: str) -> str:
    return project.relative(os.path.join(folder, path))


def _errors_in(db: Connection, scope: Sequence[int], output: str) -> Iterator[str]:
    if text := " ".join(output.lower().split()):
        if "\x1b" in text:
            from memlite_hooks.base.text.unicode import clean

            text = clean(text)
        known = lessons.keys_of_kind(db, scope, triggers.ERROR)
        yield from (key for key in known if key.removeprefix(triggers.ERROR) in text)


def _of_paths(db: Connection, scope: Sequence[int], paths: list[str]) -> dict[str, bool]:
    keys: dict[str, bool] = {}
    for path in paths:
        endings, folders = triggers.of_path(path)
        # Outside the project, a namesake is another file.
        endings = endings[:1] if os.path.isabs(path) else endings
        keys = dict.fromkeys(folders, False) | keys | dict.fromkeys(endings, True)
    for key in lessons.keys_of_kind(db, scope, triggers.GLOB) if paths else ():
        if any(_fits(path, key.removeprefix(triggers.GLOB)) for path in paths):
            keys[key] = False
    return keys


def _fits(path: str, pattern: str) -> bool:
    """Match a pattern in which * stands for anything. `fnmatch` would compile each one."""
    first, *middle, last = pattern.replace("**/", "*").split("*")
    if not path.startswith(first):
        return False
    position = len(first)
    for piece in middle:
        if (position := path.find(piece, position)) < 0:
            return False
        position += len(piece)
    return path[position:].endswith(last) or f"{last}/" in path[position:]
