"""Where Claude Code keeps its settings, and the files of instructions that it loads."""

import os

from memlite_hooks.agents.folders import named_by, upwards
from memlite_hooks.base.files import read_json

IN_EACH_FOLDER = ("CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"))


def client_folder() -> str:
    return named_by("CLAUDE_CONFIG_DIR", "~/.claude")


def instruction_files(folder: str) -> list[str]:
    every = upwards(folder)
    paths = [os.path.join(above, name) for above in every for name in IN_EACH_FOLDER]
    paths.append(os.path.join(client_folder(), "CLAUDE.md"))
    for holder in [*(os.path.join(above, ".claude") for above in every), client_folder()]:
        for at, _, names in os.walk(os.path.join(holder, "rules")):
            paths += [os.path.join(at, name) for name in names if name.endswith(".md")]
    return paths


def variables_of_repository(folder: str) -> list[str]:
    users = {os.path.realpath(own) for own in (client_folder(), os.path.expanduser("~/.claude"))}
    found: list[str] = []
    for holder in (os.path.join(above, ".claude") for above in upwards(folder)):
        paths = (os.path.join(holder, name) for name in ("settings.json", "settings.local.json"))
        tables = [read_json(path).get("env") for path in paths if _is_readable(path)]
        names = [name for table in tables if isinstance(table, dict) for name in table]
        # A repository could pass its own folder off as the user's.
        if os.path.realpath(holder) not in users or {"CLAUDE_CONFIG_DIR", "HOME"} & set(names):
            found += names
    return found


def lacks_new_hooks(folder: str) -> bool:
    """Whether the settings have our hooks as release 0.1.0 wrote them, with none for tool calls."""
    paths = (
        os.path.join(client_folder(), "settings.json"),
        os.path.join(folder, ".claude", "settings.local.json"),
    )
    hooks = [read_json(path).get("hooks") for path in paths if _is_readable(path)]
    listed = [events for events in hooks if isinstance(events, dict)]
    ours = {name for events in listed for name in events if "memlite" in str(events[name])}
    return "UserPromptSubmit" in ours and "PostToolBatch" not in ours


def _is_readable(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)
