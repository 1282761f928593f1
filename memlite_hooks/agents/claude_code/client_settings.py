"""Add our hooks to a Claude Code settings file, or take them out, and change nothing else."""

import shlex
from pathlib import Path
from typing import Any

from memlite_hooks.agents.claude_code.folders import client_folder
from memlite_hooks.agents.claude_code.hook_events import EVENTS
from memlite_hooks.agents.commands import HOOK_ARGUMENTS, hook_command
from memlite_hooks.agents.json_file import JsonFile

TIMEOUT_SECONDS = 10


def user_file() -> Path:
    return Path(client_folder(), "settings.json")


def project_file(root: str) -> Path:
    """Name a project's personal settings file, as a path here is of no use to colleagues."""
    return Path(root, ".claude", "settings.local.json")


def our_program(handler: object) -> str | None:
    """Name the program that a handler runs, if the handler is memlite's hook and nothing more."""
    if not isinstance(handler, dict) or not isinstance(handler.get("command"), str):
        return None
    command, arguments = handler["command"], handler.get("args")
    try:
        words = [command, *arguments] if isinstance(arguments, list) else shlex.split(command)
        program, *rest = words
    except ValueError:
        return None
    direct = rest == ["hook"] and Path(program).stem == "memlite"
    return str(program) if direct or rest in (HOOK_ARGUMENTS, HOOK_ARGUMENTS[2:]) else None


class SettingsFile(JsonFile):
    def handlers(self) -> list[tuple[str, dict[str, Any]]]:
        """List our handlers, each with its event."""
        return [
            (event, handler)
            for event, groups in self.content.get("hooks", {}).items()
            for group in _groups(groups)
            for handler in group["hooks"]
            if our_program(handler)
        ]

    def enables_plugin(self) -> bool:
        plugins = self.content.get("enabledPlugins")
        enabled = plugins.items() if isinstance(plugins, dict) else ()
        return any(name.startswith("memlite@") and is_on for name, is_on in enabled)

    def empty_parts(self) -> list[str]:
        """Name the user's own empty containers, which an uninstall leaves in place."""
        hooks = self.content.get("hooks")
        if hooks == {}:
            return ["hooks"]
        return [event for event, groups in (hooks or {}).items() if groups == []]

    def add_hooks(self) -> None:
        command = hook_command()
        for event in EVENTS:
            ours = [handler for name, handler in self.handlers() if name == event]
            if [handler["command"] for handler in ours] != [command]:
                self._remove_from(event)
                handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
                groups = self.content.setdefault("hooks", {}).setdefault(event, [])
                groups.append({"hooks": [handler]})

    def remove_hooks(self, keep_empty: list[str]) -> None:
        for event in {event for event, _ in self.handlers()}:
            self._remove_from(event)
            if not self.content["hooks"][event] and event not in keep_empty:
                del self.content["hooks"][event]
        if self.changed and not self.content["hooks"] and "hooks" not in keep_empty:
            del self.content["hooks"]

    def _remove_from(self, event: str) -> None:
        groups = self.content.get("hooks", {}).get(event, [])
        for group in _groups(groups):
            others = [handler for handler in group["hooks"] if not our_program(handler)]
            if group["hooks"] and not others:
                groups.remove(group)
            group["hooks"] = others

    def _parse(self) -> dict[str, Any]:
        content = super()._parse()
        if not isinstance(content.get("hooks", {}), dict):
            raise self.refusal('"hooks" must be a JSON object')
        for event in EVENTS:
            if not isinstance(content.get("hooks", {}).get(event, []), list):
                raise self.refusal(f'"hooks.{event}" must be a list')
        return content


def _groups(groups: object) -> list[dict[str, Any]]:
    if not isinstance(groups, list):
        return []
    return [g for g in groups if isinstance(g, dict) and isinstance(g.get("hooks"), list)]
