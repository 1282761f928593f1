"""Where Claude Code keeps its settings, and the files of instructions that it loads."""

import os

from memlite_hooks.agents.folders import named_by, up_to_repository, upwards
from memlite_hooks.base.files import read_json, read_start
from memlite_hooks.base.project import identify

IN_EACH_FOLDER = ("CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"))
INDEX_LINES, INDEX_BYTES = 200, 25_000
FRONT_MATTER_BYTES = 4_096


def client_folder() -> str:
    return named_by("CLAUDE_CONFIG_DIR", "~/.claude")


def instruction_files(folder: str) -> list[str]:
    every = upwards(folder)
    paths = [os.path.join(above, name) for above in every for name in IN_EACH_FOLDER]
    users = os.path.join(client_folder(), "CLAUDE.md")
    if not any(os.path.isfile(path) for path in paths if path != users):
        paths = [os.path.join(above, "AGENTS.md") for above in up_to_repository(folder)]
    paths += [users, *_index_of_memory(folder)]
    for holder in [*(os.path.join(above, ".claude") for above in every), client_folder()]:
        for at, _, names in os.walk(os.path.join(holder, "rules")):
            rules = (os.path.join(at, name) for name in names if name.endswith(".md"))
            paths += [path for path in rules if not _waits_for_a_file(path)]
    return paths


def slug_of(folder: str) -> str:
    """Name a project's folder among the client's own."""
    return "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in folder)


def _index_of_memory(folder: str) -> list[str]:
    """List the index of the client's built-in memory, if all of it is loaded."""
    slug = slug_of(identify(folder).home)
    path = os.path.join(client_folder(), "projects", slug, "memory", "MEMORY.md")
    text = read_start(path, INDEX_BYTES + 1)
    if not text or len(text.encode()) > INDEX_BYTES or text.count("\n") > INDEX_LINES:
        return []
    own = (os.path.join(folder, ".claude", f"settings{kind}.json") for kind in ("", ".local"))
    files = filter(_is_readable, (os.path.join(client_folder(), "settings.json"), *own))
    is_off = any(read_json(file).get("autoMemoryEnabled") is False for file in files)
    return [] if is_off or os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") else [path]


def _waits_for_a_file(rule_file: str) -> bool:
    """Whether its front matter names `paths`, so that it is loaded only once one is read."""
    start = read_start(rule_file, FRONT_MATTER_BYTES)
    return start.startswith("---") and "\npaths:" in start.partition("\n---")[0]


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
