"""Say where a memory does not describe this checkout, by what the worker has found."""

import os

from memlite_hooks.base.project import Project
from memlite_hooks.base.text.sizes import shorten
from memlite_hooks.store import lookup, projects, reviews
from memlite_hooks.store.connection import Connection

# Work on these is every checkout's. A transcript names no branch, or `HEAD`, where there is none.
TRUNKS = ("", "HEAD", "main", "master")
MOST_FILES, NAME_TOKENS = 3, 20
AROUND_A_PATH = "`'\"()[],;:*@!?，。"


def label(
    db: Connection,
    slot: int,
    project: Project,
    text: str,
    work: int | None,
    *,
    if_unsure: bool = True,
) -> str:
    """Word what is to be said before a memory's line, whose text is given.

    `work` is the slot of the exchange whose changes it tells of, if it does. Its branch is named if
    that is unmerged, and `if_unsure` also where git no longer shows whether it is.
    """
    number = projects.project_of(slot)
    if number == projects.GLOBAL:
        return ""
    files = lookup.files(db, slot)
    notes = [] if work is None else _of_branch(db, work, project, if_unsure)
    notes += _of_files(db, number, project, files, text)
    return whose(db, number, project) + (f"({'; '.join(notes)}) " if notes else "")


def whose(db: Connection, number: int, project: Project) -> str:
    """Name a memory's repository, if the session is in the folder above it."""
    if project.git or number not in reviews.nested(db, project.home):
        return ""
    return f"(in {shorten(projects.name_of(db, number), NAME_TOKENS)}) "


def _of_branch(db: Connection, slot: int, project: Project, if_unsure: bool) -> list[str]:
    branch, timestamp = lookup.branch_and_time(db, slot)
    if branch in TRUNKS or branch == project.branch:
        return []
    name = shorten(branch, NAME_TOKENS)
    has_edits = bool(lookup.files(db, slot))
    until = reviews.merged_until(db, projects.project_of(slot), branch)
    if until is None:
        return [f"on branch {name}"] if has_edits and if_unsure else []
    # Talk after a branch's last commit is no work that is missing from it.
    is_merged = timestamp <= until or (until and not has_edits)
    return [] if is_merged else [f"on unmerged branch {name}"]


def _of_files(
    db: Connection, number: int, project: Project, edited: list[str], text: str
) -> list[str]:
    words = (word.strip(AROUND_A_PATH).rstrip(".").strip(AROUND_A_PATH) for word in text.split())
    named = [word.partition(":")[0] for word in words if "." in word or "/" in word]
    shown = [p for p in edited if len(edited) <= MOST_FILES or p.rpartition("/")[2] in text]
    # A bare name in the text is no news once its whole path has been given.
    names = {path.rpartition("/")[2] for path in edited}
    paths = [*shown, *(path for path in named if path not in names)]
    lost = reviews.lost_files(db, number, paths) if paths else {}
    # The worker may have looked at another worktree.
    gone = [path for path in lost if not os.path.lexists(os.path.join(project.root, path))]
    return [
        f"{path} was renamed to {lost[path]}" if lost[path] else f"{path} was deleted"
        for path in gone[:MOST_FILES]
    ]
