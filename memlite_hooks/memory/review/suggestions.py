"""Projects that are probably one, where the signs are too weak to merge them unasked."""

import os
from collections import defaultdict
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.base.project import NamedProject
from memlite_hooks.memory.review import kinship
from memlite_hooks.memory.review.kinship import Traces

FEWEST_FILES, SHARE_OF_FILES = 3, 0.3


class Suggestion(NamedTuple):
    into: int
    reason: str


def of(db: Connection) -> dict[int, Suggestion]:
    """Suggest, by number, which project each should join. That one is to stay."""
    stored = [traces for traces in kinship.every(db) if traces.done]
    # Those that are still in use come first, and are the ones to be joined.
    stored.sort(key=lambda one: (one.is_gone, not one.has_remote, -len(one.done), one.number))
    found: dict[int, Suggestion] = {}
    paths: dict[int, set[str]] = defaultdict(set)
    for place, traces in enumerate(stored):
        paths[traces.number] |= traces.paths
        for other in (one for one in stored[:place] if one.number not in found):
            if reason := _reason(traces, other, paths[other.number]):
                found[traces.number] = Suggestion(other.number, reason)
                paths[other.number] |= traces.paths
                break
    return found


def _reason(traces: Traces, other: Traces, its_paths: set[str]) -> str:
    shared = [path for path in traces.paths & its_paths if not kinship.COMMON_FILE.match(path)]
    has_files = len(shared) >= max(FEWEST_FILES, SHARE_OF_FILES * len(traces.paths))
    if traces.name.lower() == other.name.lower() and (
        shared or traces.is_gone or not traces.folders
    ):
        return "it has the same name"
    if not traces.is_gone:
        return ""
    folder = traces.folders[0]
    on_disk = (os.path.join(there, path) for there in other.folders for path in traces.paths)
    could_be = not traces.paths or bool(shared) or any(map(os.path.exists, on_disk))
    if could_be and kinship.is_named_after(folder, NamedProject(other.name)):
        return "its folder is gone, and was named after that project"
    is_neighbour = other.is_gone and os.path.dirname(folder) == os.path.dirname(other.folders[0])
    is_worktree = bool(traces.branches) and bool(other.branches)
    if has_files:
        return "its folder is gone, and had the same files"
    is_in_container = shared or "worktree" in folder or "workspaces" in folder
    if is_neighbour and is_worktree and is_in_container:
        return "their folders are gone, and lay side by side"
    return ""
