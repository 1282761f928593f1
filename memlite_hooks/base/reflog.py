"""Which branch a checkout was on at some past time, for agents that do not write that down."""

import os
import re
from bisect import bisect_right

from memlite_hooks.base import files
from memlite_hooks.base.project import git_folder_of, identify

ENTRY = re.compile(r"> (\d{1,12}) [+-]\d{4}(?:\tcheckout: moving from (\S+) to )?")
COMMIT = re.compile(r"[0-9a-f]{40,64}")
MOST_BYTES = 20_000_000


class Branches:
    """What one checkout's own record of its moves shows."""

    def __init__(self, folder: str) -> None:
        project = identify(folder)
        git = git_folder_of(project.root)
        self._current = project.branch
        heads = (os.path.join(git, "HEAD"), os.path.join(git, "reftable", "tables.list"))
        self._unchanged_since = max(files.modified_at(path) or 0 for path in heads)
        entries = ENTRY.findall(files.read_start(os.path.join(git, "logs", "HEAD"), MOST_BYTES))
        self._logged_since = int(entries[0][0]) if entries else float("inf")
        self._moves = [(int(time), left) for time, left in entries if left]

    def at(self, milliseconds: int) -> str:
        """Name the branch. Empty if there was none, or nothing shows which it was."""
        time = milliseconds / 1000
        if time >= self._unchanged_since:
            return self._current
        if time < self._logged_since:
            return ""
        # Git keeps whole seconds, so a move within this one may have come before or after.
        later = bisect_right(self._moves, int(time) - 1, key=lambda move: move[0])
        left = self._moves[later][1] if later < len(self._moves) else self._current
        return "" if COMMIT.fullmatch(left) else left
