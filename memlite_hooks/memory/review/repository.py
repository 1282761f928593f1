"""Check a project's memories against a checkout, and save what the hooks have to say of them."""

import os
import re
import time
from collections import defaultdict
from sqlite3 import Connection

from memlite_hooks.base import git
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text import kinds, triggers
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.memory.lifecycle import takebacks
from memlite_hooks.memory.masking import Masker
from memlite_hooks.memory.review import files
from memlite_hooks.memory.review.branches import Branches
from memlite_hooks.recall.caveats import TRUNKS
from memlite_hooks.recall.strength import DAY_MS
from memlite_hooks.store import connection, index, lessons, memories, projects, reviews, work
from memlite_hooks.store.work import Work

# The newest branches are looked at first, and the rest wait for the next check.
BRANCH_SECONDS = 5
REVERT = re.compile(r'(Revert|Reapply) "(.*)"')


def check(db: Connection, settings: Settings, project: Project, *, force: bool = False) -> None:
    """Check, unless no branch has moved and no file has gone since the last time."""
    if not project.git or (number := projects.find(db, project)) is None:
        return
    branches = Branches(project.root)
    head = git.ask(project.root, "rev-parse", "HEAD")
    gone = git.ask(project.root, "diff-index", "--name-only", "--diff-filter=D", "HEAD", "--")
    key, stamp = (
        f"reviewed {number}",
        short_id(f"{project.root} {branches.references} {head} {gone}"),
    )
    if not head or (connection.get_meta(db).get(key) == stamp and not force):
        return
    if not (done := work.of_project(db, number)):
        return
    merges = _merges(db, number, branches, done)
    names = {*work.named_files(db, number), *(path for one in done for path in one.files)}
    keys = lessons.keys_of_kind(db, [number], triggers.FILE)
    names.update(key.removeprefix(triggers.FILE) for key in keys)
    lost = files.lost(project.root, names, min(one.timestamp for one in done) - DAY_MS)
    label = Masker(settings).label
    known = reviews.lost_files(db, number, lost)
    moves = {
        old: new if new in ("", known.get(old)) else label(new)
        for old, new in lost.items()
        if not settings.excludes(f"{project.root}/{new}")
    }
    # Git is asked before the write lock is taken.
    makers = _reverted_makers(branches, done)
    with connection.Transaction(db):
        reviews.save_merges(db, number, merges)
        reviews.save_lost_files(db, number, moves)
        renames = {triggers.file_key(old): triggers.file_key(new) for old, new in moves.items()}
        index.follow_renames(db, number, {k: v for k, v in renames.items() if v != triggers.FILE})
        for episode in memories.with_ids(db, makers):
            if episode.reverted_by in (None, kinds.IN_GIT):
                takebacks.mark_reverted(db, episode, kinds.IN_GIT if makers[episode.id] else None)
        connection.set_meta(db, **{key: stamp})


def _merges(db: Connection, number: int, branches: Branches, done: list[Work]) -> dict[str, int]:
    latest: dict[str, int] = {}
    edited: dict[str, set[str]] = defaultdict(set)
    subjects: dict[str, dict[str, int]] = defaultdict(dict)
    for one in sorted(done, key=lambda one: one.timestamp, reverse=True):
        latest.setdefault(one.branch, one.timestamp)
        subjects[one.branch] |= dict.fromkeys(one.subjects, one.timestamp)
        edited[one.branch].update(path for path in one.files if not os.path.isabs(path))
    times = {}
    deadline = time.monotonic() + BRANCH_SECONDS
    for branch, last_used in latest.items():
        is_open = (
            branch not in TRUNKS and (reviews.merged_until(db, number, branch) or 0) < last_used
        )
        if is_open and time.monotonic() < deadline:
            times[branch] = branches.merged_until(branch, subjects[branch], edited[branch])
    return {branch: until for branch, until in times.items() if until is not None}


def _reverted_makers(branches: Branches, done: list[Work]) -> dict[str, bool]:
    """Map each exchange whose commit git has reverted to True, or to False if it was put back."""
    verdicts: dict[str, tuple[int, bool]] = {}
    for when, message in reversed(branches.messages):
        subject, is_reverted, depth = message.partition("\n")[0], False, 0
        while match := REVERT.match(subject):
            subject, is_reverted, depth = match[2], is_reverted != (match[1] == "Revert"), depth + 1
        if depth:
            verdicts[re.sub(r" \(#\d+\)$", "", subject)] = when, is_reverted
    makers: dict[str, bool] = {}
    for one in sorted(done, key=lambda one: one.timestamp, reverse=True):
        # Of several commits with one subject, take the last before the revert.
        for subject in [
            s for s in one.subjects if s in verdicts and verdicts[s][0] > one.timestamp
        ]:
            makers[one.id] = verdicts.pop(subject, (0, False))[1] or makers.get(one.id, False)
    return makers
