"""Add our hooks to a Claude Code settings file, or take them out, and change nothing else."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import Any

from memlite_hooks import config, files
from memlite_hooks.errors import InputError
from memlite_hooks.events.dispatch import EVENTS
from memlite_hooks.text.unicode import read_text_file

TIMEOUT_SECONDS = 10
# A missing interpreter exits 127 and a missing module 1. A missing script would exit 2, and block.
ARGUMENTS = ["-E", "-P", "-m", "memlite_hooks", "hook"]


def config_folder() -> Path:
    return Path(config.client_folder())


def user_file() -> Path:
    return config_folder() / "settings.json"


def project_file(root: str) -> Path:
    """The personal file, since a path on this machine is of no use to colleagues."""
    return Path(root, ".claude", "settings.local.json")


def hook_command() -> str:
    """One string, because a client too old for `args` would run the bare interpreter."""
    return shlex.join([Path(sys.executable).as_posix(), *ARGUMENTS])


def our_program(handler: object) -> str | None:
    """The program that a handler runs, if the handler is memlite's hook and nothing more."""
    if not isinstance(handler, dict) or not isinstance(handler.get("command"), str):
        return None
    try:
        given = handler.get("args")
        program, *rest = (
            [handler["command"], *given]
            if isinstance(given, list)
            else shlex.split(handler["command"])
        )
    except ValueError:
        return None
    direct = rest == ["hook"] and Path(program).stem == "memlite"
    return str(program) if direct or rest in (ARGUMENTS, ARGUMENTS[2:]) else None


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.existed = path.exists()
        self._text = self._read() if self.existed else ""
        self.content = self._parse()
        self._original = json.dumps(self.content)

    @property
    def changed(self) -> bool:
        return json.dumps(self.content) != self._original

    def handlers(self) -> list[tuple[str, dict[str, Any]]]:
        """Our handlers, each with its event."""
        return [
            (event, handler)
            for event, groups in self.content.get("hooks", {}).items()
            for group in _groups(groups)
            for handler in group["hooks"]
            if our_program(handler)
        ]

    def empty_parts(self) -> list[str]:
        """Empty containers of the user's own, which an uninstall leaves in place."""
        hooks = self.content.get("hooks")
        return (
            ["hooks"] if hooks == {} else [e for e, groups in (hooks or {}).items() if groups == []]
        )

    def add_hooks(self) -> None:
        command = hook_command()
        for event in EVENTS:
            ours = [handler for name, handler in self.handlers() if name == event]
            if [handler["command"] for handler in ours] != [command]:
                self._remove_from(event)
                handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS}
                self.content.setdefault("hooks", {}).setdefault(event, []).append(
                    {"hooks": [handler]}
                )

    def remove_hooks(self, keep_empty: list[str]) -> None:
        for event in {event for event, _ in self.handlers()}:
            self._remove_from(event)
            if not self.content["hooks"][event] and event not in keep_empty:
                del self.content["hooks"][event]
        if self.changed and not self.content["hooks"] and "hooks" not in keep_empty:
            del self.content["hooks"]

    def save(self) -> None:
        """Keep the file's indentation, line ends, byte order mark, permissions and link."""
        target = self.path.resolve()
        raw = target.read_bytes() if self.existed else b""
        indent = re.search(r"(?m)^[ \t]+", self._text)
        text = json.dumps(self.content, indent=indent[0] if indent else 2, ensure_ascii=False)
        text += "\n" if self._text.endswith("\n") or not self._text else ""
        text = text.replace("\n", "\r\n") if b"\r" in raw else text
        encoding = "utf-8-sig" if raw.startswith(b"\xef\xbb\xbf") else "utf-8"
        mode = target.stat().st_mode & 0o777 if self.existed else 0o600
        try:
            files.write_atomically(
                str(target), text.encode(encoding, "backslashreplace"), durable=True, mode=mode
            )
        except OSError as error:
            raise self._refusal(f"it cannot be written ({error.strerror})") from error

    def _remove_from(self, event: str) -> None:
        groups = self.content.get("hooks", {}).get(event, [])
        for group in _groups(groups):
            others = [handler for handler in group["hooks"] if not our_program(handler)]
            if group["hooks"] and not others:
                groups.remove(group)
            group["hooks"] = others

    def _read(self) -> str:
        try:
            return read_text_file(str(self.path))
        except (OSError, InputError) as error:
            raise self._refusal(getattr(error, "strerror", None) or str(error)) from error

    def _parse(self) -> dict[str, Any]:
        try:
            content = json.loads(self._text) if self._text.strip() else {}
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            hint = "Claude Code allows no comments or trailing commas"
            raise self._refusal(f"{place}: {error.msg} ({hint})") from error
        except (RecursionError, ValueError) as error:
            raise self._refusal("it is nested too deeply, or holds too long a number") from error
        if not isinstance(content, dict) or not isinstance(content.get("hooks", {}), dict):
            raise self._refusal('it and its "hooks" must be JSON objects')
        for event in EVENTS:
            if not isinstance(content.get("hooks", {}).get(event, []), list):
                raise self._refusal(f'"hooks.{event}" must be a list')
        return content

    def _refusal(self, cause: str) -> InputError:
        return InputError(
            f"Cannot use {self.path}: {cause}. It was left as it is. Correct it, and try again."
        )


def _groups(groups: object) -> list[dict[str, Any]]:
    if not isinstance(groups, list):
        return []
    return [g for g in groups if isinstance(g, dict) and isinstance(g.get("hooks"), list)]
