"""Ask git about one of the user's repositories. Nothing is written or fetched, and no hook asks."""

import os
import subprocess

SECONDS = 10
# How far back a history is read.
MOST_COMMITS = 5_000
# Set when memlite is run from a git hook, and pointing at that hook's repository.
REPOSITORY_VARIABLES = frozenset(
    "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_COMMON_DIR".split()
)
# A partial clone would otherwise go to its remote for the blobs that it lacks.
CAREFUL = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
OPTIONS = """--literal-pathspecs -c core.fsmonitor=false -c log.showSignature=false
    -c core.quotePath=false -c color.ui=false -c log.follow=false""".split()


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}


def ask(root: str, *arguments: str, given: str = "") -> str | None:
    """Return what git prints. None if it says no, fails, takes too long or is not installed."""
    try:
        done = subprocess.run(
            ["git", "-C", root, *OPTIONS, *arguments],
            input=given,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment() | CAREFUL,
            timeout=SECONDS,
            check=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return done.stdout


def lines(root: str, *arguments: str) -> list[str]:
    return [line for line in (ask(root, *arguments) or "").split("\n") if line]
