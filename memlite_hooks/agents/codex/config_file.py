"""Codex's config.toml, which has its MCP servers, and the user's trust in each hook."""

import difflib
from pathlib import Path
from typing import Self

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from memlite_hooks.agents.commands import MCP_ARGUMENTS
from memlite_hooks.agents.events import as_object
from memlite_hooks.agents.settings.installation import Place
from memlite_hooks.agents.settings.servers import NAME, ServerEntry
from memlite_hooks.base import config

SERVERS = "mcp_servers"


class ConfigFile(Place):
    holds = "the MCP server"

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._load(self.text)
        self.original = self._document.unwrap()

    def programs(self) -> list[str]:
        return self._server.programs()

    def notes(self) -> list[str]:
        return self._server.notes()

    def add(self, program: str) -> None:
        # Codex passes a server only the variables that are named here.
        entry = {"command": program, "args": MCP_ARGUMENTS, "env_vars": list(config.VARIABLES)}
        servers = self._document.get(SERVERS, {})
        if (
            isinstance(servers, dict)
            and not isinstance(servers, InlineTable)
            and NAME not in servers
        ):
            # At the end, as a table that tomlkit puts among dotted keys takes in those after it.
            table = tomlkit.dumps({SERVERS: {NAME: entry}})
            self._load(f"{self.text.rstrip()}\n\n{table}" if self.text.strip() else table)
        self._server.add(entry, program)

    def remove(self, before: Self) -> None:
        self._server.remove(before.original)

    def switched_off_by(self) -> str:
        features = as_object(self.original.get("features"))
        names = (name for name in ("hooks", "codex_hooks") if features.get(name) is False)
        return next((f"features.{name} = false" for name in names), "")

    def written(self) -> str:
        """Keep the comments of a table that has gone: those at its end are about the next one."""
        old, new = self.text.splitlines(True), self._document.as_string().splitlines(True)
        lines = []
        matcher = difflib.SequenceMatcher(None, old, new)
        for change, start, end, new_start, new_end in matcher.get_opcodes():
            gone = old[start:end] if change == "delete" else []
            lines += [line for line in gone if line.lstrip().startswith("#")]
            lines += new[new_start:new_end]
        return "".join(lines)

    def _load(self, text: str) -> None:
        try:
            self._document = tomlkit.parse(text)
        except (TOMLKitError, RecursionError) as error:
            raise self.refusal(f"it is not TOML ({error})") from error
        self._server = ServerEntry(self, self._document, SERVERS)
