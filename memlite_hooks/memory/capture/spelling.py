"""Spell the paths of a turn as its repository does, though its worktree may be gone."""

import os
import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from memlite_hooks.base import git
from memlite_hooks.base.project import Project
from memlite_hooks.base.records import Exchange, MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.writing import Writer

IN_A_WORKTREE = re.compile(r"(?:\.[\w-]+/worktrees|\.?worktrees|\.trees|\.wt|\.conductor)/[^/]+/")


class PathSpelling:
    """`stored` is an earlier capture of the turn, made when more may have been on the disk."""

    def __init__(
        self, project: Project, exchange: Exchange, settings: Settings, stored: MemoryRecord | None
    ) -> None:
        self._project, self._settings = project, settings
        self._started_in = exchange.launch_folder or exchange.cwd
        self._known = [*stored.files, *stored.files_read] if stored and not project.git else []

    def of(self, paths: Iterable[str]) -> list[str]:
        """Spell the paths that are not excluded."""
        return [self._spelled(path) for path in paths if not self._settings.excludes(path)]

    def _spelled(self, path: str) -> str:
        project = self._project
        if not project.git:
            earlier = [known for known in self._known if path.endswith(f"/{known}")]
            return max(earlier, key=len, default="") or project.relative(path)
        relative = project.relative(path)
        if worktree := _removed_worktree(
            project.root, project.relative(self._started_in), relative
        ):
            return relative.removeprefix(worktree)
        return without_worktree(relative)


def without_worktree(relative: str) -> str:
    """Take off a folder in which, by custom, a repository keeps a worktree."""
    return relative[match.end() :] if (match := IN_A_WORKTREE.match(relative)) else relative


def _removed_worktree(root: str, folder: str, path: str) -> str:
    """Name the start of a path that was a worktree, if the session began in one that is gone."""
    if os.path.isabs(folder) or os.path.isdir(os.path.join(root, folder)):
        return ""
    names = folder.split("/")
    for start in ("/".join(names[:count]) + "/" for count in range(len(names), 0, -1)):
        is_gone = path.startswith(start) and not os.path.isdir(os.path.join(root, start))
        if is_gone and os.path.exists(os.path.join(root, path.removeprefix(start))):
            return "" if _was_tracked(root, start) else start
    return ""


@lru_cache(maxsize=256)
def _was_tracked(root: str, folder: str) -> bool:
    return bool(git.ask(root, "log", "--all", "-1", "--format=%H", "--", folder))


def respelled(writer: Writer, memory: MemoryRecord, spell: Callable[[str], str]) -> MemoryRecord:
    """Spell a stored memory's paths anew, as a change that other devices take."""
    for part in memory.parts:
        part.files = list(map(spell, part.files))
    memory.files = list(dict.fromkeys(map(spell, memory.files)))
    memory.files_read = list(dict.fromkeys(map(spell, memory.files_read)))
    writer.revise(memory)
    return memory
