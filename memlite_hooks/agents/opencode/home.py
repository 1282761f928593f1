"""Where OpenCode keeps its settings and sessions, and the files of instructions that it loads."""

import os

from memlite_hooks.agents import folders
from memlite_hooks.base import files

WITHOUT_CLAUDE = ("OPENCODE_DISABLE_CLAUDE_CODE", "OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")


def config_folder() -> str:
    return os.path.join(folders.named_by("XDG_CONFIG_HOME", "~/.config"), "opencode")


def data_folder() -> str:
    return os.path.join(folders.named_by("XDG_DATA_HOME", "~/.local/share"), "opencode")


def database() -> str:
    """Name the database in use. A build from another channel than the usual one has its own."""
    if named := os.environ.get("OPENCODE_DB"):
        return os.path.join(data_folder(), named)
    every = files.list_files(data_folder(), ".db")
    own = [path for path in every if os.path.basename(path).startswith("opencode")]
    return max(own, key=changed_at, default="")


def changed_at(database: str) -> float:
    return max(files.modified_at(database + suffix) or 0 for suffix in ("", "-wal"))


def address(database: str, session_id: str) -> str:
    """Name one session's transcript, as if the database were a folder of them."""
    return f"{database}{os.sep}{session_id}" if database else ""


def instruction_files(folder: str) -> list[str]:
    """List the user's own file, and the project's files of the first name that it has."""
    own = [os.path.join(config_folder(), "AGENTS.md")]
    names = ["AGENTS.md", "CONTEXT.md"]
    if not any(os.environ.get(name, "").lower() in ("1", "true") for name in WITHOUT_CLAUDE):
        own.append(os.path.expanduser("~/.claude/CLAUDE.md"))
        names.insert(1, "CLAUDE.md")
    holders = folders.up_to_repository(folder)
    by_name = ([os.path.join(holder, name) for holder in holders] for name in names)
    projects = next((paths for paths in by_name if any(map(os.path.isfile, paths))), [])
    return [*[path for path in own if os.path.isfile(path)][:1], *projects]
