"""Keep out of a turn's parts what its tools saw in a folder that is excluded or paused."""

import os
import re
from collections.abc import Callable

from memlite_hooks.base.records import Exchange
from memlite_hooks.base.settings import Settings

# These hold nothing but what the user or another sender said or approved.
SPOKEN = ("choice", "answer", "plan", "message")
# Where a command goes to, and any other word of one that may be a path.
MOVE = re.compile(r"""(?:\b(?:cd|pushd)|\s-C) +(?:"([^"\n]+)"|'([^'\n]+)'|([^\s;&|)]+))""")
PATH = re.compile(r"""(?<![^\s"'=])[\w.~-]*/[^\s"';&|)]*""")
MOST_PATHS = 500


def screened(exchange: Exchange, settings: Settings, is_off: Callable[[str], bool]) -> Exchange:
    """Drop the parts that tools gave, if any went where `is_off` says that memlite is."""
    if not exchange.actions and all(part.kind in SPOKEN for part in exchange.parts):
        return exchange
    commands = "\n".join(exchange.commands)
    starts = exchange.folders or [exchange.cwd]

    def resolved(paths: list[str]) -> set[str]:
        written = [
            os.path.expanduser(p.replace("\0", "")) for p in list(dict.fromkeys(paths))[:MOST_PATHS]
        ]
        return {os.path.normpath(os.path.join(start, p)) for start in starts for p in written}

    files = [*exchange.files, *exchange.files_read]
    moves = resolved(["".join(groups) for groups in MOVE.findall(commands)])
    folders = {*starts, *moves, *map(os.path.dirname, files)}
    named = resolved(PATH.findall(commands)) if settings.exclude_paths else ()
    if not any(map(settings.excludes, (*files, *named))) and not any(map(is_off, folders)):
        return exchange
    refusals = [
        p.model_copy(update={"about": "a call"}) for p in exchange.parts if p.kind == "refusal"
    ]
    spoken = [part for part in exchange.parts if part.kind in SPOKEN]
    return exchange.model_copy(update={"parts": [*spoken, *refusals], "actions": []})
