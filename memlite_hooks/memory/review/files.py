"""Which files a repository has, has had, and has renamed."""

import os
from collections.abc import Iterable, Iterator

from memlite_hooks.base import git


def tracked(root: str) -> set[str]:
    return set(_fields(root, "ls-files", "-z"))


def ever_had(root: str) -> set[str]:
    log = ("log", "--all", f"-{git.MOST_COMMITS}", "-z", "--format=", "--name-only", "--no-renames")
    return tracked(root).union(_fields(root, *log))


def added_at(root: str) -> dict[str, int]:
    """Map each file that came after the first commit to when it did."""
    log = (
        "log",
        "--all",
        f"-{git.MOST_COMMITS}",
        "--min-parents=1",
        "--diff-filter=A",
        "--format=/%ct",
    )
    times, time = {}, 0
    for line in git.lines(root, *log, "--name-only", "--no-renames"):
        if line.startswith("/"):
            time = 1000 * int(line[1:])
        else:
            times[line] = time
    return times


def lost(root: str, names: Iterable[str], since_ms: int) -> dict[str, str]:
    """Map each path or bare name that this checkout has lost to its new path, or to "".

    A file that git never saw, or that only another branch has, is not lost.
    """
    missing = {name for name in names if not os.path.lexists(os.path.join(root, name))}
    if not missing:
        return {}
    changes = ("-z", "-M", "--name-status", "--diff-filter=DR")
    log = (
        "log",
        f"-{git.MOST_COMMITS}",
        f"--since={since_ms // 1000}",
        "--format=",
        *changes,
        "HEAD",
        "--",
    )
    newest_first = [*_moves(root, "diff-index", *changes, "HEAD", "--"), *_moves(root, *log)]
    fates: dict[str, str] = {}
    for old, new in newest_first:
        fates.setdefault(old, fates.get(new, new))
    living = {path.rpartition("/")[2] for path in tracked(root) - fates.keys()}
    by_name = {
        name: new for old, new in fates.items() if (name := old.rpartition("/")[2]) not in living
    }
    # A file that only changed its folder is still known by its name.
    by_name = {name: new for name, new in by_name.items() if not new.endswith(f"/{name}")}
    # A text's paths are listed by their names alone.
    named = {
        old: new
        for old, new in fates.items()
        if not missing.isdisjoint((old, old.rpartition("/")[2]))
    }
    return {name: by_name[name] for name in missing & by_name.keys()} | named


def _moves(root: str, *arguments: str) -> Iterator[tuple[str, str]]:
    fields = iter(_fields(root, *arguments))
    for status in fields:
        yield next(fields, ""), next(fields, "") if status.startswith("R") else ""


def _fields(root: str, *arguments: str) -> list[str]:
    return [field.lstrip("\n") for field in (git.ask(root, *arguments) or "").split("\0") if field]
