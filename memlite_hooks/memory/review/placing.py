"""Move memories to their repository: from a removed worktree, or from the folder above it."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from sqlite3 import Connection

from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.capture.spelling import without_worktree
from memlite_hooks.memory.curation import projects as curation
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.masking import Masker
from memlite_hooks.memory.review import kinship
from memlite_hooks.memory.review.kinship import Match, Repository, Traces
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import memories, projects, reviews, sessions, targets, work
from memlite_hooks.store.sidecars import switches

# With this many of its neighbours in one repository, a folder that shows nothing joins them.
FEWEST_NEIGHBOURS = 2


def join_worktrees(db: Connection, settings: Settings, here: Project) -> int:
    """Merge each removed worktree with its repository. Returns how many were."""
    stored = list(kinship.every(db))
    # Its facts would go to a team without the user having seen them.
    shared = {target.project for target in targets.every(db)}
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
        if projects.find(db, repository.project) not in shared - {None}:
            with Writer(db, settings) as writer:
                _join(writer, traces, repository.project, match.start)
            joined += 1
    return joined


def move_down(db: Connection, settings: Settings, folder: str) -> None:
    """Move the sessions of a plain folder to the repositories in it that they edited.

    Of a session that edited several, each turn goes to its own, and the other turns stay.
    """
    above = Project(folder)
    if (
        not os.path.isdir(folder)
        or identify(folder).git
        or (number := projects.find(db, above)) is None
    ):
        return
    owner = cache(partial(_repository_of, settings, folder))
    by_session = defaultdict(list)
    for one in work.of_project(db, number):
        by_session[one.session_id].append(one)
    for session_id, done in by_session.items():
        edited = {
            one.slot: {owner(os.path.dirname(p)) for p in one.files if _counts(p)} for one in done
        }
        roots = set().union(*edited.values()) or _moved_to(db, folder, session_id, number)
        for slot, own in edited.items():
            if len(choice := own or roots) == 1 and (root := min(choice)):
                with Writer(db, settings) as writer:
                    _move(writer, memories.at_slot(db, slot), folder, identify(root))
    projects.drop_if_empty(db, number)


def respell_worktree_paths(db: Connection, settings: Settings, number: int) -> None:
    """Correct the paths that an older release stored with a removed worktree's folder."""
    stale = [
        one.slot
        for one in work.of_project(db, number)
        if list(map(without_worktree, one.files)) != one.files
    ]
    if stale:
        with Writer(db, settings) as writer:
            for slot in stale:
                writer.save(_respelled(writer, memories.at_slot(db, slot), without_worktree))


def _only_match(lost: Traces, found: Iterable[Repository]) -> tuple[Repository, Match] | None:
    matches = [(one, match) for one in found if (match := kinship.match(lost, one))]
    strongest = max((match.strength for _, match in matches), default=0)
    best = [pair for pair in matches if pair[1].strength == strongest]
    return best[0] if len(best) == 1 else None


def _join(writer: Writer, lost: Traces, project: Project, start: str) -> None:
    worktree = Project(
        lost.folders[0].removesuffix(os.path.normpath(f"/{start}")) if start else lost.folders[0]
    )

    def spell(path: str) -> str:
        return worktree.relative(path) if os.path.isabs(path) else start + path

    for one in lost.done if start else ():
        writer.save(_respelled(writer, memories.at_slot(writer.db, one.slot), spell))
    number = Masker(writer.settings).project_number(writer.db, project)
    if number != lost.number:
        curation.absorb(writer, lost.number, number)


def _counts(path: str) -> bool:
    """Whether an edit counts. One in the agent's own settings, or in a scratch file, does not."""
    return not os.path.isabs(path) and not path.startswith(".")


def _repository_of(settings: Settings, above: str, folder: str) -> str:
    """Name the root of the repository that has a folder. Empty if none does, or it is excluded."""
    project = identify(os.path.join(above, folder))
    return (
        project.root
        if project.git and not switches.is_excluded(settings, project, project.root)
        else ""
    )


def _moved_to(db: Connection, folder: str, session_id: str, own: int) -> set[str]:
    """Name the repositories that a session's earlier turns have gone to."""
    numbers = sessions.projects_of(db, session_id) - {own}
    known = (traces for traces in kinship.every(db) if traces.number in numbers) if numbers else ()
    return {
        path
        for traces in known
        for path in traces.folders
        if os.path.dirname(path).startswith(folder) and identify(path).git
    }


def _move(writer: Writer, episode: MemoryRecord, above: str, project: Project) -> None:
    db, old = writer.db, projects.project_of(episode.slot)
    number = Masker(writer.settings).project_number(db, project)
    reviews.add_nested(db, above, number)
    drawn = [
        f
        for f in memories.pointing_at(db, "source", episode.id)
        if projects.project_of(f.slot) == old
    ]
    freed = [one for memory in (episode, *drawn) for one in facts.release(writer, memory)]
    _respelled(writer, episode, lambda path: project.relative(os.path.join(above, path)))
    for memory in (episode, *drawn):
        is_in_front = projects.shelf_of(memory.slot) == projects.front_shelf(old)
        memory.superseded_by, memory.duplicate_of = memory.replaced_by, None
        writer.revise(memory)
        writer.save(
            memory, projects.front_shelf(number) if is_in_front else projects.back_shelf(number)
        )
    facts.settle(writer, [*freed, *(fact.id for fact in drawn)])
    sessions.fit_to_memories(db, episode.session_id)


def _respelled(writer: Writer, memory: MemoryRecord, spell: Callable[[str], str]) -> MemoryRecord:
    for holder, field in (
        (memory, "files"),
        (memory, "files_read"),
        *((p, "files") for p in memory.parts),
    ):
        setattr(holder, field, list(dict.fromkeys(map(spell, getattr(holder, field)))))
    writer.revise(memory)
    return memory
