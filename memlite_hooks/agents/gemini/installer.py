"""Add memlite to Gemini CLI's settings.json."""

from pathlib import Path
from typing import Self

from memlite_hooks.agents.commands import MCP_ARGUMENTS, TIMEOUT_SECONDS, hook_command, on_windows
from memlite_hooks.agents.events import as_object
from memlite_hooks.agents.gemini import home
from memlite_hooks.agents.gemini.hook_events import EVENTS
from memlite_hooks.agents.settings.hook_table import Group, HookTable, our_program
from memlite_hooks.agents.settings.installation import Installation, Place
from memlite_hooks.agents.settings.servers import NAME, ServerEntry

MATCHERS = {"AfterTool": "^(read_file|replace|write_file|run_shell_command)$"}


class SettingsFile(HookTable, Place):
    holds = "the hooks and the MCP server"
    events = EVENTS
    allows_comments = True

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._server = ServerEntry(self, self.content, "mcpServers")

    def programs(self) -> list[str]:
        own = [our_program(handler) or "" for _, handler in self.handlers()]
        return [*own, *self._server.programs()]

    def notes(self) -> list[str]:
        return self._server.notes()

    def add(self, program: str) -> None:
        self.put_hooks({event: _group(event, program) for event in EVENTS})
        self._server.add({"command": program, "args": MCP_ARGUMENTS}, program)

    def remove(self, before: Self) -> None:
        self.remove_hooks(before.empty_parts())
        self._server.remove(before.content)

    def switched_off_by(self) -> str:
        switches = as_object(self.content.get("hooksConfig"))
        if switches.get("enabled") is False:
            return "hooksConfig.enabled: false"
        disabled = switches.get("disabled")
        is_listed = isinstance(disabled, list) and NAME in disabled
        return f"{NAME} in hooksConfig.disabled" if is_listed else ""


class Setup(Installation):
    name = "gemini"
    title = "Gemini CLI"
    next_step = (
        "Gemini CLI runs hooks and MCP servers only in a folder that you trust. It asks when it "
        "first starts in one, and /permissions changes the answer."
    )

    def folder(self) -> Path:
        return Path(home.client_folder())

    def places(self) -> dict[Path, type[Place]]:
        return {self.folder() / "settings.json": SettingsFile}


def _group(event: str, program: str) -> Group:
    # A missing program's exit code would reject every prompt. Windows runs this in PowerShell.
    form = "& {}; exit 0" if on_windows() else "{} || true"
    command = form.format(hook_command("gemini", program))
    handler = {
        "name": NAME,
        "type": "command",
        "command": command,
        "timeout": 1000 * TIMEOUT_SECONDS,
    }
    return {**({"matcher": MATCHERS[event]} if event in MATCHERS else {}), "hooks": [handler]}
