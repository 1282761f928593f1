"""Add our hooks to a Claude Code settings file, or take them out, and change nothing else."""

from pathlib import Path

from memlite_hooks.agents.claude_code.folders import client_folder
from memlite_hooks.agents.claude_code.hook_events import EVENTS
from memlite_hooks.agents.commands import (
    HOOK_ARGUMENTS,
    TIMEOUT_SECONDS,
    hook_command,
    on_windows,
    program,
)
from memlite_hooks.agents.settings.hook_table import HookTable


def user_file() -> Path:
    return Path(client_folder(), "settings.json")


def project_file(root: str) -> Path:
    """Name a project's personal settings file, as a path here is of no use to colleagues."""
    return Path(root, ".claude", "settings.local.json")


class SettingsFile(HookTable):
    events = EVENTS

    def enables_plugin(self) -> bool:
        plugins = self.content.get("enabledPlugins")
        enabled = plugins.items() if isinstance(plugins, dict) else ()
        return any(name.startswith("memlite@") and is_on for name, is_on in enabled)

    def add_hooks(self) -> None:
        # Windows may run a line in Git Bash or in PowerShell, which quote it differently.
        without_shell = {"command": program(), "args": HOOK_ARGUMENTS}
        run = without_shell if on_windows() else {"command": hook_command()}
        handler = {"type": "command", **run, "timeout": TIMEOUT_SECONDS}
        self.put_hooks({event: {"hooks": [handler]} for event in EVENTS})
