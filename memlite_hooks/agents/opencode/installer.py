"""Give OpenCode our plugin, and add the MCP server to its config file."""

import json
import re
from importlib.resources import files as package_files
from pathlib import Path
from typing import Self

from memlite_hooks.agents.commands import HOOK_ARGUMENTS, MCP_ARGUMENTS
from memlite_hooks.agents.opencode import home
from memlite_hooks.agents.settings.installation import Installation, Place
from memlite_hooks.agents.settings.json_file import JsonFile
from memlite_hooks.agents.settings.servers import NAME, ServerEntry
from memlite_hooks.base.files import read_start

# The client merges them all.
CONFIG_NAMES = ("opencode.json", "opencode.jsonc", "config.json")
FIRST_WORDS = "// memlite's plugin for OpenCode."
PROGRAM = re.compile(r'^const COMMAND = \[("(?:[^"\\]|\\["\\]|\\u[0-9a-f]{4})*")', re.MULTILINE)


class Plugin(Place):
    holds = "the plugin"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._new = self.text

    def written(self) -> str:
        return self._new

    def programs(self) -> list[str]:
        found = PROGRAM.findall(self.text) if self.text.startswith(FIRST_WORDS) else []
        return [json.loads(program, strict=False) for program in found]

    def add(self, program: str) -> None:
        source = (package_files("memlite_hooks.agents.opencode") / "plugin.js").read_text("utf-8")
        command = json.dumps([program, *HOOK_ARGUMENTS, "--agent", "opencode"])
        self._new = source.replace("const COMMAND = []", f"const COMMAND = {command}")

    def remove(self, before: Self) -> None:
        self._new = "" if before is self else before.text


class ConfigFile(JsonFile, Place):
    holds = "the MCP server"
    allows_comments = allows_trailing_commas = True

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._server = ServerEntry(self, self.content, "mcp")

    def programs(self) -> list[str]:
        return self._server.programs()

    def notes(self) -> list[str]:
        return self._server.notes()

    def add(self, program: str) -> None:
        self._server.add({"type": "local", "command": [program, *MCP_ARGUMENTS]}, program)

    def remove(self, before: Self) -> None:
        self._server.remove(before.content)


class Setup(Installation):
    name = "opencode"
    title = "OpenCode"
    next_step = "OpenCode loads the plugin when it next starts."

    def folder(self) -> Path:
        return Path(home.config_folder())

    def places(self) -> dict[Path, type[Place]]:
        paths = [self.folder() / name for name in CONFIG_NAMES]
        with_ours = [path for path in paths if f'"{NAME}"' in read_start(str(path))]
        config, *_ = [*with_ours, *(path for path in paths if path.exists()), paths[0]]
        return {self.folder() / "plugins" / f"{NAME}.js": Plugin, config: ConfigFile}
