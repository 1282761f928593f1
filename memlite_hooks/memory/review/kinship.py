"""Weigh whether a project whose folder is gone was a worktree, or a copy, of another."""

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.base import git
from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.review import files
from memlite_hooks.memory.review.branches import MAIN_LINES, Branches
from memlite_hooks.store import aliases, projects, work
from memlite_hooks.store.sidecars import switches

# Unrelated repositories have these too.
COMMON_BRANCHES = frozenset(
    (*MAIN_LINES, "", "HEAD", "dev", "staging", "production", "test", "wip")
)
COMMON_FILE = re.compile(
    r"(?i)\.|(?:src/)?(?:readme|license|changelog|claude|agents|index|main|app|lib|package|tsconfig"
    r"|pyproject|setup|requirements|makefile|dockerfile|cargo|go)\b[^/]*$"
)
# The share of its files that the repository must know, and a number that is more than chance.
MOSTLY, MANY_FILES = 0.5, 5
DEEPEST_START = 3


@dataclass
class Traces:
    """What a stored project's exchanges show. `folders` are where it has been."""

    number: int
    name: str
    folders: list[str]
    has_remote: bool
    db: Connection

    @property
    def is_gone(self) -> bool:
        """Whether it has no remote, and no folder that is still there with anything in it."""
        return bool(self.folders) and not self.has_remote and not any(map(_has_files, self.folders))

    @cached_property
    def done(self) -> list[work.Work]:
        return work.of_project(self.db, self.number)

    @cached_property
    def branches(self) -> set[str]:
        return {one.branch for one in self.done} - COMMON_BRANCHES

    @cached_property
    def paths(self) -> set[str]:
        found = {path for one in self.done for path in (*one.files, *one.files_read)}
        return {path for path in found if not os.path.isabs(path)}


class Repository:
    """A repository that is on the disk, with what its history knows."""

    def __init__(self, project: Project, traces: Traces | None) -> None:
        self.project = project
        self._traces = traces
        self.history = Branches(project.root)

    @cached_property
    def paths(self) -> set[str]:
        return files.ever_had(self.project.root)

    @cached_property
    def branches(self) -> set[str]:
        stored = self._traces.branches if self._traces else ()
        return {*self.history.names, *stored}

    @cached_property
    def added(self) -> dict[str, int]:
        return files.added_at(self.project.root)

    @cached_property
    def worktrees(self) -> list[str]:
        """List them all. One that was deleted behind git's back is still listed."""
        listed = git.lines(self.project.root, "worktree", "list", "--porcelain")
        return [os.path.normpath(line[9:]) for line in listed if line.startswith("worktree ")]


class Match(NamedTuple):
    """`start` is the subfolder in which the sessions began, with a final slash, or is empty."""

    strength: int
    start: str


def every(db: Connection) -> Iterator[Traces]:
    for number, name, _, shared, paths in aliases.every(db):
        known = {*shared.values(), *paths.values()}
        folders = sorted(
            alias.removeprefix("path:") for alias in known if alias.startswith("path:")
        )
        yield Traces(number, name, folders, any(a.startswith("remote:") for a in known), db)


def repositories(
    db: Connection, settings: Settings, stored: Collection[Traces], here: Project
) -> list[Repository]:
    """Find those that the store knows, this one, and those that a lost folder is named after."""
    by_number = {traces.number: traces for traces in stored}
    folders = [folder for traces in stored for folder in traces.folders]
    beside = [one for t in stored if t.is_gone for folder in t.folders for one in _beside(folder)]
    found: dict[object, Repository] = {}
    for folder in (here.root, *folders, *beside):
        if os.path.exists(os.path.join(folder, ".git")):
            project = identify(folder)
            number = projects.find(db, project)
            if not switches.is_excluded(settings, project, folder):
                found.setdefault(
                    number or project.aliases[0], Repository(project, by_number.get(number or 0))
                )
    return list(found.values())


def match(lost: Traces, repository: Repository) -> Match | None:
    """Weigh the signs. A name alone, or files alone, may be a stranger's or a template's."""
    folder = lost.folders[0]
    for worktree in repository.worktrees:
        if PurePath(folder).is_relative_to(worktree) and not os.path.exists(worktree):
            below = PurePath(folder).relative_to(worktree).parts
            return Match(10, "".join(f"{name}/" for name in below))
    # A worktree cannot be on the main checkout's branch.
    if not lost.branches:
        return None
    names = PurePath(folder).parts
    starts = ["".join(f"{name}/" for name in names[len(names) - n :]) for n in range(DEEPEST_START)]
    start = max(starts, key=lambda start: len(_known(lost, repository, start)))
    known = _known(lost, repository, start)
    telling = [path for path in known if not COMMON_FILE.match(path)]
    subjects = {subject for one in lost.done for subject in one.subjects}
    has_files = bool(telling) and len(known) >= MOSTLY * len(lost.paths)
    began = min(one.timestamp for one in lost.done)
    has_branch = not lost.branches.isdisjoint(repository.branches)
    has_commit = not subjects.isdisjoint(repository.history.subjects)
    signs = [is_named_after(folder, repository.project), has_branch, has_commit, has_files]
    if sum(signs) < 2:
        return None
    # `api-client` is named like a worktree of `api`, and may have a file or two of its template.
    is_beside = not (
        has_branch or has_commit or is_named_after(os.path.dirname(folder), repository.project)
    )
    if (
        is_beside
        and len(telling) < MANY_FILES
        and all(repository.added.get(p, 0) < began for p in telling)
    ):
        return None
    return Match(sum(signs) + (len(telling) >= MANY_FILES), start)


def is_named_after(folder: str, project: Project) -> bool:
    """Whether it is, say, `shop-cards`, `shop.worktrees/cards` or `workspaces/shop/cards`."""
    names = {project.name.lower(), os.path.basename(project.home).lower()}
    pattern = rf"(?:{'|'.join(map(re.escape, names))})(?:$|[-_. ])"
    return any(re.match(pattern, part.lower()) for part in PurePath(folder).parts[-DEEPEST_START:])


def _known(lost: Traces, repository: Repository, start: str) -> set[str]:
    return {start + path for path in lost.paths} & repository.paths


def _beside(folder: str) -> Iterator[str]:
    """Yield `shop` for `shop-cards` and for `shop.worktrees/cards`."""
    for path in (folder, os.path.dirname(folder)):
        parent, name = os.path.split(path)
        yield from (
            os.path.join(parent, name[: mark.start()]) for mark in re.finditer("(?<=.)[-_.]", name)
        )


def _has_files(folder: str) -> bool:
    """A removed worktree often leaves its folder, with only an editor's or a tool's files."""
    try:
        return any(name == ".git" or not name.startswith(".") for name in os.listdir(folder))
    except OSError:
        return os.path.exists(folder)
