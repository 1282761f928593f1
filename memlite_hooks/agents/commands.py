"""The command lines with which an agent starts memlite."""

import shlex
import sys
from pathlib import Path

# A missing interpreter exits 127 and a missing module 1. A missing script would exit 2, and block.
MODULE = ["-E", "-P", "-m", "memlite_hooks"]
HOOK_ARGUMENTS, MCP_ARGUMENTS = [*MODULE, "hook"], [*MODULE, "mcp"]
TIMEOUT_SECONDS = 10


def program() -> str:
    return Path(sys.executable).as_posix()


def on_windows() -> bool:
    return sys.platform == "win32"


def hook_command(agent: str = "", python: str = "") -> str:
    """Give the hook's command as one string: a client too old for `args` would run bare Python."""
    return shlex.join(
        [python or program(), *HOOK_ARGUMENTS, *(["--agent", agent] if agent else [])]
    )
