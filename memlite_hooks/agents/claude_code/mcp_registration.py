"""Register the MCP server in Claude Code's .claude.json, as `claude mcp add` does."""

import os
import shlex
from pathlib import Path
from typing import Any

from memlite_hooks.agents.claude_code.folders import client_folder
from memlite_hooks.agents.commands import MCP_ARGUMENTS, program
from memlite_hooks.agents.settings.json_file import JsonFile
from memlite_hooks.base import files
from memlite_hooks.base.paths import HomePaths

NAME, SERVERS = "memlite", "mcpServers"
# In installs.json, by file: the objects that we added to hold our entry, and [] for the file.
RECORD = "mcp"


def state_file() -> Path:
    folder = Path(client_folder()) if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return folder / ".claude.json"


def by_hand(project_root: str | None) -> str:
    scope = "local" if project_root else "user"
    return shlex.join(["claude", "mcp", "add", "-s", scope, NAME, "--", program(), *MCP_ARGUMENTS])


def register(project_root: str | None) -> bool:
    """Register the server for one project, or for all. Return whether anything changed."""
    file = JsonFile(state_file())
    keys = ["projects", Path(project_root).as_posix(), SERVERS] if project_root else [SERVERS]
    added: list[list[str]] = [] if file.existed else [[]]
    holder = file.content
    for depth, key in enumerate(keys, 1):
        if key not in holder:
            added.append(keys[:depth])
        holder = holder.setdefault(key, {})
        if not isinstance(holder, dict):
            raise file.refusal(f'"{key}" must be a JSON object')
    if NAME in holder and not _is_ours(holder[NAME]):
        raise file.refusal(f"it has another server called {NAME}")
    entry = holder.setdefault(NAME, {"type": "stdio", "command": "", "args": MCP_ARGUMENTS})
    entry["command"] = program()
    if not file.changed:
        return False
    _remember(file.path, [*_recorded().get(str(file.path), []), *added])
    file.save()
    return True


def programs(path: Path) -> list[str]:
    """List the program of each registration of ours in a file."""
    return [holder[NAME]["command"] for holder in _holders(JsonFile(path))]


def known_files() -> list[Path]:
    return list(dict.fromkeys([state_file(), *map(Path, _recorded())]))


def unregister(path: Path) -> None:
    file = JsonFile(path)
    added = _recorded().get(str(path), [])
    for holder in _holders(file):
        del holder[NAME]
    for *parents, key in filter(None, sorted(added, key=len, reverse=True)):
        holder = file.content
        for parent in parents:
            holder = holder.get(parent, {})
        if holder.get(key) == {}:
            del holder[key]
    if [] in added and not file.content:
        path.unlink(missing_ok=True)
    elif file.changed:
        file.save()
    if str(path) in _recorded():
        _remember(path, None)


def _recorded() -> dict[str, list[list[str]]]:
    return dict(files.read_json(HomePaths().installs).get(RECORD, {}))


def _remember(path: Path, added: list[list[str]] | None) -> None:
    records = _recorded() | {str(path): added}
    kept = {name: keys for name, keys in records.items() if keys is not None}
    files.write_json(HomePaths().installs, files.read_json(HomePaths().installs) | {RECORD: kept})


def _holders(file: JsonFile) -> list[dict[str, Any]]:
    projects = file.content.get("projects")
    places = [file.content, *(projects.values() if isinstance(projects, dict) else ())]
    holders = (place.get(SERVERS) for place in places if isinstance(place, dict))
    return [h for h in holders if isinstance(h, dict) and _is_ours(h.get(NAME))]


def _is_ours(entry: object) -> bool:
    """Whether an entry runs our server, with any flags that the user has added."""
    arguments = entry.get("args") if isinstance(entry, dict) and "command" in entry else None
    return isinstance(arguments, list) and arguments[: len(MCP_ARGUMENTS)] == MCP_ARGUMENTS
