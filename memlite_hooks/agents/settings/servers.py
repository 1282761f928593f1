"""Our entry among the MCP servers of an agent's settings."""

from collections.abc import Mapping, MutableMapping
from typing import Any

from memlite_hooks.agents.commands import MCP_ARGUMENTS
from memlite_hooks.agents.settings.text_file import TextFile

NAME = "memlite"


class ServerEntry:
    """The entry under `key` in a file's `content`. One that we did not write is left alone."""

    def __init__(self, file: TextFile, content: MutableMapping[str, Any], key: str) -> None:
        self._file, self._content, self._key = file, content, key

    def programs(self) -> list[str]:
        entry = self._servers().get(NAME)
        if not isinstance(entry, Mapping):
            return []
        command, arguments = entry.get("command"), entry.get("args")
        words = [command, *arguments] if isinstance(arguments, list) else command
        is_ours = isinstance(words, list) and words[1 : 1 + len(MCP_ARGUMENTS)] == MCP_ARGUMENTS
        return [str(words[0])] if is_ours and words else []

    def notes(self) -> list[str]:
        is_theirs = NAME in self._servers() and not self.programs()
        return [f"{self._file.path} has its own MCP server called {NAME}, which stays."] * is_theirs

    def add(self, entry: dict[str, Any], program: str) -> None:
        """Add it, or give it this program. Any flags that the user has added stay."""
        if not isinstance(self._content.get(self._key, {}), Mapping):
            raise self._file.refusal(f'"{self._key}" must have servers by their names')
        if self._key not in self._content:
            self._content[self._key] = {NAME: entry}
        elif NAME not in self._servers():
            self._servers()[NAME] = entry
        elif self.programs() not in ([], [program]):
            own = self._servers()[NAME]
            is_list = isinstance(own["command"], list)
            own["command"] = [program, *own["command"][1:]] if is_list else program

    def remove(self, before: Mapping[str, Any]) -> None:
        """Take it out, and its table too unless the file had that `before` we came."""
        if self.programs():
            del self._servers()[NAME]
            if not self._servers() and self._key not in before:
                self._content.pop(self._key, None)

    def _servers(self) -> MutableMapping[str, Any]:
        servers = self._content.get(self._key)
        return servers if isinstance(servers, MutableMapping) else {}
