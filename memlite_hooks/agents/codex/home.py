"""Where Codex keeps its settings and sessions."""

from memlite_hooks.agents import folders


def client_folder() -> str:
    return folders.named_by("CODEX_HOME", "~/.codex")
