"""A file with a table of hooks in Claude Code's shape, which Codex and Gemini CLI have taken up."""

import shlex
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from memlite_hooks.agents.commands import HOOK_ARGUMENTS
from memlite_hooks.agents.settings.json_file import JsonFile

Group = dict[str, Any]
# What may follow our command, so that a missing program cannot block the agent.
SAFEGUARDS = (" || true", "; exit 0")


def our_program(handler: object) -> str | None:
    """Name the program that a handler runs, if the handler is memlite's hook and nothing more."""
    if not isinstance(handler, dict) or not isinstance(handler.get("command"), str):
        return None
    command, arguments = handler["command"].removeprefix("& "), handler.get("args")
    for safeguard in SAFEGUARDS:
        command = command.removesuffix(safeguard)
    try:
        words = [command, *arguments] if isinstance(arguments, list) else shlex.split(command)
        program, *rest = words
    except ValueError:
        return None
    rest = rest[:-2] if rest[-2:-1] == ["--agent"] else rest
    direct = rest == ["hook"] and Path(program).stem == "memlite"
    return str(program) if direct or rest in (HOOK_ARGUMENTS, HOOK_ARGUMENTS[2:]) else None


class HookTable(JsonFile):
    events: Collection[str]
    # Whether the agent knows a hook by its place, so that those after ours must not move up.
    keeps_places = False

    def handlers(self) -> list[tuple[str, dict[str, Any]]]:
        """List our handlers, each with its event."""
        return [(event, handler) for event, _, _, handler in self.placed_handlers()]

    def placed_handlers(self) -> list[tuple[str, int, int, dict[str, Any]]]:
        """List our handlers, each with its event, its group's number and its own."""
        return [
            (event, group_number, number, handler)
            for event, groups in self.content.get("hooks", {}).items()
            for group_number, group in enumerate(groups if isinstance(groups, list) else ())
            for number, handler in enumerate(_handlers_in(group))
            if our_program(handler)
        ]

    def empty_parts(self) -> list[str]:
        """Name the user's own empty containers, which an uninstall leaves in place."""
        hooks = self.content.get("hooks")
        if hooks == {}:
            return ["hooks"]
        return [event for event, groups in (hooks or {}).items() if groups == []]

    def put_hooks(self, wanted: Mapping[str, Group]) -> None:
        """Give each event its group, whose one handler is ours, unless it has that command."""
        for event, group in wanted.items():
            ours = [placed[1:] for placed in self.placed_handlers() if placed[0] == event]
            if [_run_by(handler) for *_, handler in ours] == [_run_by(group["hooks"][0])]:
                continue
            groups = self.content.setdefault("hooks", {}).setdefault(event, [])
            if len(ours) == 1 and len(groups[ours[0][0]]["hooks"]) == 1:
                groups[ours[0][0]] = group
            else:
                self._remove_from(event)
                groups.append(group)

    def remove_hooks(self, keep_empty: Collection[str]) -> None:
        had = {event for event, _ in self.handlers()}
        for event in had:
            self._remove_from(event)
            if not self.content["hooks"][event] and event not in keep_empty:
                del self.content["hooks"][event]
        if had and not self.content["hooks"] and "hooks" not in keep_empty:
            del self.content["hooks"]

    def _remove_from(self, event: str) -> None:
        groups = self.content["hooks"][event]
        for number in reversed(range(len(groups))):
            handlers = _handlers_in(groups[number])
            if any(map(our_program, handlers)):
                handlers[:] = [handler for handler in handlers if not our_program(handler)]
                if not handlers and not (self.keeps_places and groups[number + 1 :]):
                    del groups[number]

    def _parse(self) -> dict[str, Any]:
        content = super()._parse()
        if not isinstance(content.get("hooks", {}), dict):
            raise self.refusal('"hooks" must be a JSON object')
        for event in self.events:
            if not isinstance(content.get("hooks", {}).get(event, []), list):
                raise self.refusal(f'"hooks.{event}" must be a list')
        return content


def _run_by(handler: dict[str, Any]) -> tuple[str, object]:
    return handler["command"], handler.get("args")


def _handlers_in(group: object) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []
