"""Move the sessions of a plain folder to the repositories in it that they edited."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from sqlite3 import Connection

from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.capture.spelling import respelled
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.masking import Masker
from memlite_hooks.memory.review import kinship
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import memories, projects, reviews, sessions, targets, work
from memlite_hooks.store.sidecars import switches
from memlite_hooks.store.work import Work

# So much of a prompt is read for the name of another repository.
NAMING_WORDS = 200


def move_down(db: Connection, settings: Settings, folder: str) -> None:
    if not os.path.isdir(folder) or identify(folder).git:
        return
    # Facts would go to a team, or leave one, without the user having seen them.
    shared = targets.shared_projects(db)
    if (number := projects.find(db, Project(folder))) is None or number in shared:
        return
    above = Above(db, folder, number)
    by_session = defaultdict(list)
    for one in sorted(work.of_project(db, number), key=lambda one: one.timestamp):
        by_session[one.session_id].append(one)
    for memory_id, root in [move for done in by_session.values() for move in above.moves(done)]:
        project = identify(root)
        if switches.is_excluded(settings, project, root) or projects.find(db, project) in shared:
            continue
        with Writer(db, settings) as writer:
            episode = memories.with_id(db, memory_id)
            # Another process may have moved or forgotten it since.
            if episode and projects.project_of(episode.slot) == number:
                _move(writer, episode, folder, project)
                projects.drop_if_empty(db, number)


class Above:
    """A plain folder, and the project in which its sessions are first stored."""

    def __init__(self, db: Connection, folder: str, number: int) -> None:
        self._db, self._folder, self._number = db, folder, number
        self._roots: dict[str, str] = {}

    def moves(self, session: list[Work]) -> Iterator[tuple[str, str]]:
        """Pair a session's turns with their repositories.

        A turn that edited one goes there. The others follow only while the session keeps to that.
        """
        edited = [self._roots_of(one.files) for one in session]
        roots = set().union(*edited) | self._moved_to(session[0].session_id)
        has_strayed = len(roots) != 1
        for one, own in zip(session, edited, strict=True):
            has_strayed = has_strayed or bool(self._looked_at(one) - roots - {""})
            choice = own or (set() if has_strayed else roots)
            if len(choice) == 1 and (root := min(choice)):
                yield one.id, root

    def _roots_of(self, paths: Iterable[str]) -> set[str]:
        """Name each file's repository, or "". The agent's own and scratch files do not count."""
        folders = {os.path.dirname(p) for p in paths if not os.path.isabs(p) and p[:1] != "."}
        for folder in folders - self._roots.keys():
            project = identify(os.path.join(self._folder, folder))
            self._roots[folder] = project.root if project.git else ""
        return {self._roots[folder] for folder in folders}

    def _looked_at(self, one: Work) -> set[str]:
        memory = memories.with_id(self._db, one.id)
        words = {
            w.strip("`'\".,:;!?/@")
            for w in (memory.prompt if memory else "").split()[:NAMING_WORDS]
        }
        named = [w for w in words if os.path.exists(os.path.join(self._folder, w, ".git"))]
        return self._roots_of([*one.files_read, *(f"{name}/" for name in named)])

    def _moved_to(self, session_id: str) -> set[str]:
        """Name the repositories that a session's earlier turns have gone to."""
        numbers = sessions.projects_of(self._db, session_id) - {self._number}
        known = [one for one in kinship.every(self._db) if one.number in numbers] if numbers else []
        inside = self._folder.rstrip(os.sep) + os.sep
        folders = (path for traces in known for path in traces.folders if path.startswith(inside))
        return {path for path in folders if identify(path).git}


def _move(writer: Writer, episode: MemoryRecord, above: str, project: Project) -> None:
    db, old = writer.db, projects.project_of(episode.slot)
    number = Masker(writer.settings).project_number(db, project)
    reviews.add_nested(db, above, number)
    drawn = memories.pointing_at(db, "source", episode.id)
    own = [fact for fact in drawn if projects.project_of(fact.slot) == old]
    freed = [one for memory in (episode, *own) for one in facts.release(writer, memory)]
    respelled(writer, episode, lambda path: project.relative(os.path.join(above, path)))
    for memory in (episode, *own):
        memory.superseded_by, memory.duplicate_of = memory.replaced_by, None
        writer.revise(memory)
        writer.save(memory, projects.like_shelf(memory.slot, number))
    facts.settle(writer, [*freed, *(fact.id for fact in own)])
    sessions.fit_to_memories(db, episode.session_id)
