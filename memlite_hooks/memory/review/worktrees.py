"""Give a removed worktree's memories to its repository."""

import os
from collections.abc import Iterable
from sqlite3 import Connection

from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.capture.spelling import respelled, without_worktree
from memlite_hooks.memory.curation import projects as curation
from memlite_hooks.memory.masking import Masker
from memlite_hooks.memory.review import kinship
from memlite_hooks.memory.review.kinship import Match, Repository, Traces
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import memories, projects, targets, work

# With this many of its neighbours in one repository, a folder that shows nothing joins them.
FEWEST_NEIGHBOURS = 2


def join(db: Connection, settings: Settings, here: Project) -> int:
    """Merge each removed worktree with its repository. Returns how many were."""
    stored = list(kinship.every(db))
    # Its facts would go to a team without the user having seen them.
    shared = targets.shared_projects(db)
    lost = [traces for traces in stored if traces.is_gone and traces.number not in shared]
    found = kinship.repositories(db, settings, stored, here) if lost else []
    homes = {t.number: home for t in lost if (home := _only_match(t, found))}
    for traces in (one for one in lost if one.number not in homes and not one.paths):
        parent = os.path.dirname(traces.folders[0])
        beside = [
            homes[t.number][0]
            for t in lost
            if t.number in homes and os.path.dirname(t.folders[0]) == parent
        ]
        is_container = len(beside) >= FEWEST_NEIGHBOURS and len(set(beside)) == 1
        if is_container and kinship.is_named_after(parent, beside[0].project):
            homes[traces.number] = beside[0], Match(1, "")
    joined = 0
    for traces in (one for one in lost if one.number in homes):
        repository, match = homes[traces.number]
        if projects.find(db, repository.project) not in shared:
            with Writer(db, settings) as writer:
                _merge(writer, traces, repository.project, match.start)
            joined += 1
    return joined


def respell_paths(db: Connection, settings: Settings, number: int) -> None:
    """Correct the paths that an older release stored with a removed worktree's folder."""
    done = work.of_project(db, number)
    if stale := [one.id for one in done if list(map(without_worktree, one.files)) != one.files]:
        with Writer(db, settings) as writer:
            for memory in memories.with_ids(db, stale):
                writer.save(respelled(writer, memory, without_worktree))


def _only_match(lost: Traces, found: Iterable[Repository]) -> tuple[Repository, Match] | None:
    matches = [(one, match) for one in found if (match := kinship.match(lost, one))]
    strongest = max((match.strength for _, match in matches), default=0)
    best = [pair for pair in matches if pair[1].strength == strongest]
    return best[0] if len(best) == 1 else None


def _merge(writer: Writer, lost: Traces, project: Project, start: str) -> None:
    worktree = Project(
        lost.folders[0].removesuffix(os.path.normpath(f"/{start}")) if start else lost.folders[0]
    )

    def spell(path: str) -> str:
        return worktree.relative(path) if os.path.isabs(path) else start + path

    if projects.find(writer.db, Project(lost.folders[0])) != lost.number:
        return  # another process has merged it since
    for memory in memories.with_ids(writer.db, [one.id for one in lost.done if start]):
        writer.save(respelled(writer, memory, spell))
    number = Masker(writer.settings).project_number(writer.db, project)
    if number != lost.number:
        curation.absorb(writer, lost.number, number)
