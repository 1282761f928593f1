"""Which branches' work has reached the main line, by a merge, a rebase or a squash."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from memlite_hooks.base import git, limits

MAIN_LINES = ("main", "master", "trunk", "develop")
MOST_SQUASHES, MOST_FILES = 200, 200
# A shorter subject, such as "Fix tests", is in any history.
TELLING_SUBJECT = 20
# A commit's time is in whole seconds.
SLACK_MS = 1_000
MERGE = re.compile(
    r"(?m)^Merge (?:pull request #\d+ from [^/\s]+/(\S+)"
    r"|(?:remote-tracking )?branch '(?:origin/)?([^']+)')"
)
PATCH = (
    "-U0",
    "--no-ext-diff",
    "--no-textconv",
    "--no-renames",
    "--src-prefix=a/",
    "--dst-prefix=b/",
)


class Branches:
    """The branches of the repository at `root`, those that have been deleted included."""

    def __init__(self, root: str) -> None:
        self.root = root

    @cached_property
    def references(self) -> dict[str, str]:
        """Map each branch, local or remote, to its commit, or to the branch that it stands for."""
        form = "--format=%(refname) %(if)%(symref)%(then)%(symref)%(else)%(objectname)%(end)"
        found = git.lines(self.root, "for-each-ref", form, "refs/heads", "refs/remotes")
        return dict(line.split(" ", 1) for line in found)

    @cached_property
    def tips(self) -> dict[str, str]:
        """Map each branch's name to its commit. A deleted one has that at which it was left."""
        tips = {branch: commits[-1] for branch, commits in self._stays.items()}
        for name, commit in sorted(self.references.items(), reverse=True):
            if not commit.startswith("refs/"):
                tips[_short(name)] = commit
        return tips

    @cached_property
    def _reflog(self) -> list[tuple[str, str]]:
        """List each commit that HEAD was at, and what put it there, oldest first."""
        log = ("log", "-g", f"-{git.MOST_COMMITS}", "--format=%H %gs", "HEAD", "--")
        moves = (line.partition(" ") for line in reversed(git.lines(self.root, *log)))
        return [(commit, cause) for commit, _, cause in moves]

    @cached_property
    def _stays(self) -> dict[str, list[str]]:
        """List the commits at which each branch was entered and left, without repeats."""
        stays: dict[str, list[str]] = {}
        for (before, _), (after, cause) in pairwise(self._reflog):
            if move := re.match(r"checkout: moving from (\S+) to (\S+)", cause):
                for branch, commit in ((move[1], before), (move[2], after)):
                    stays[branch] = [*(c for c in stays.get(branch, ()) if c != commit), commit]
        return stays

    @cached_property
    def names(self) -> set[str]:
        """Name every branch of which a trace is left."""
        merged = (re.match(r"merge (?:origin/)?(\S+):", cause) for _, cause in self._reflog)
        return {*self.tips, *self.merges, *(match[1] for match in merged if match)}

    @cached_property
    def main_lines(self) -> list[str]:
        """List the main branch, here and at each remote."""
        default = [
            _short(target) for target in self.references.values() if target.startswith("refs/")
        ]
        name = next((name for name in (*default, *MAIN_LINES) if name in self.tips), None)
        return [reference for reference in self.references if _short(reference) == name]

    @cached_property
    def messages(self) -> list[tuple[int, str]]:
        """List the time and message of the main line's commits, newest first."""
        if not self.main_lines:
            return []
        log = ("log", f"-{git.MOST_COMMITS}", "-z", "--format=%ct %B", *self.main_lines, "--")
        commits = (
            one.partition(" ") for one in (git.ask(self.root, *log) or "").split("\0") if one
        )
        return [(1000 * int(time) + SLACK_MS, message) for time, _, message in commits]

    @cached_property
    def merges(self) -> dict[str, int]:
        """Map each branch that a merge commit names to the time of the latest."""
        found = ((MERGE.match(message), time) for time, message in reversed(self.messages))
        return {match[1] or match[2]: time for match, time in found if match}

    @cached_property
    def subjects(self) -> dict[str, int]:
        """Map each line of those messages to its time, as a squash lists the subjects it joins."""
        lines = (
            (line, t) for t, message in reversed(self.messages) for line in message.split("\n")
        )
        bare = ((re.sub(r"^\* | \(#\d+\)$", "", line.strip()), time) for line, time in lines)
        return {line: time for line, time in bare if len(line) >= TELLING_SUBJECT}

    def merged_until(
        self, branch: str, own_subjects: Mapping[str, int], edited: Collection[str]
    ) -> int | None:
        """Give the time up to which its work is merged: 0 if none is, and None if nothing shows.

        `own_subjects` has those of its commits and pull requests, each with its turn's time.
        """
        if branch in map(_short, self.main_lines):
            return limits.LATEST_MS
        until = self.merges.get(branch, 0)
        landed = [s for s, time in own_subjects.items() if self.subjects.get(s, 0) >= time]
        if landed and len(landed) == len(own_subjects):
            until = max(until, *(own_subjects[subject] for subject in landed))
        if not (tip := self.tips.get(branch)) or not self.main_lines or self._is_unused(branch):
            return max([until, *(own_subjects[subject] for subject in landed)]) or None
        if not any(self._holds(main, tip) for main in self.main_lines):
            return until
        # What was edited after the last commit of those files was never committed there.
        made = git.lines(
            self.root, "log", "-1", "--format=%ct", tip, "--", *sorted(edited)[:MOST_FILES]
        )
        return max([until, *(1000 * int(time) + SLACK_MS for time in made)]) or None

    def _is_unused(self, branch: str) -> bool:
        """Whether nothing was committed on it, so that it is merged only in name."""
        if f"refs/heads/{branch}" not in self.references:
            is_remote = any(_short(reference) == branch for reference in self.references)
            return not is_remote and len(self._stays[branch]) == 1
        moves = git.lines(self.root, "log", "-g", "--format=%gs", f"refs/heads/{branch}", "--")
        if not moves or moves[-1].endswith(f"/{branch}"):
            return False
        # One that was reset to where it began, or further along the main line, has none either.
        is_reset = (
            moves[0].startswith(("reset:", "branch: Reset")) and "HEAD" not in moves[0].split()[-1:]
        )
        return is_reset or all(move.startswith(("branch:", "reset:", "Branch:")) for move in moves)

    def _holds(self, main: str, tip: str) -> bool:
        if git.ask(self.root, "merge-base", "--is-ancestor", tip, main) is not None:
            return True
        if not (bases := git.lines(self.root, "merge-base", main, tip)):
            return False
        names = git.ask(self.root, "diff-tree", "-r", "-z", "--name-only", bases[0], tip) or ""
        if not (files := [name for name in names.split("\0") if name][:MOST_FILES]):
            return False
        if git.ask(self.root, "diff-tree", "-r", "--quiet", main, tip, "--", *files) is not None:
            return True
        since = self._commits_between(bases[0], main, files)
        squashed = self._patches("diff-tree", "-p", bases[0], tip, files=files)
        if not since or (squashed and squashed <= since):
            return bool(since)
        rebased = self._commits_between(bases[0], tip, files)
        return bool(rebased) and rebased <= since

    def _commits_between(self, base: str, tip: str, files: Sequence[str]) -> set[str]:
        log = ("-p", f"-{MOST_SQUASHES}", "--format=commit %H", f"{base}..{tip}")
        return self._patches("log", *log, files=files)

    def _patches(self, command: str, *arguments: str, files: Sequence[str]) -> set[str]:
        """Fingerprint each change that a command shows, whatever lines lie around it."""
        shown = git.ask(self.root, command, *PATCH, *arguments, "--", *files)
        ids = git.ask(self.root, "patch-id", "--stable", given=shown) if shown else ""
        return {line.partition(" ")[0] for line in (ids or "").splitlines()}


def _short(reference: str) -> str:
    """Name a branch without `refs/heads/`, or without `refs/remotes/` and its remote."""
    return reference.split("/", 3 if reference.startswith("refs/remotes/") else 2)[-1]
