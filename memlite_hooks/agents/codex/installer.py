"""Add memlite to Codex's hooks.json and config.toml. Trusting the hooks is left to the user."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from subprocess import list2cmdline
from typing import Self

from memlite_hooks.agents.adapter import Finding
from memlite_hooks.agents.codex import home
from memlite_hooks.agents.codex.config_file import ConfigFile
from memlite_hooks.agents.codex.hook_events import EVENTS
from memlite_hooks.agents.commands import TIMEOUT_SECONDS, hook_command, on_windows
from memlite_hooks.agents.events import as_object
from memlite_hooks.agents.settings.hook_table import Group, HookTable, our_program
from memlite_hooks.agents.settings.installation import Installation, Place

# Codex allows these no more, and warns of a hook that asks for it.
SHORT_TIMEOUTS = {"SessionEnd": 3, "Interrupt": 3}
MATCHERS = {"PostToolUse": "Bash|apply_patch"}


class HooksFile(HookTable, Place):
    holds = "the hooks"
    events = EVENTS
    # Trust is given to a hook in its place, and is lost if that changes.
    keeps_places = True

    def programs(self) -> list[str]:
        return [our_program(handler) or "" for _, handler in self.handlers()]

    def add(self, program: str) -> None:
        if unknown := sorted(self.content.keys() - {"hooks", "description"}):
            raise self.refusal(f'Codex ignores a file of hooks that has "{unknown[0][:40]}" in it')
        self.put_hooks({event: _group(event, program) for event in EVENTS})

    def remove(self, before: Self) -> None:
        self.remove_hooks(before.empty_parts())


class Setup(Installation):
    name = "codex"
    title = "Codex"
    next_step = (
        "Codex runs no hook until you trust it, and `codex exec` does not say so. Start `codex`, "
        'and review memlite\'s hooks under "Hooks need review", or with /hooks.'
    )

    def folder(self) -> Path:
        return Path(home.client_folder())

    def places(self) -> dict[Path, type[Place]]:
        return {self.folder() / "hooks.json": HooksFile, self.folder() / "config.toml": ConfigFile}

    def own_findings(self) -> Iterator[Finding]:
        hooks_path, config_path = self.places()
        states = as_object(as_object(ConfigFile(config_path).original.get("hooks")).get("state"))
        untrusted = []
        for event, group, number, _ in HooksFile(hooks_path).placed_handlers():
            name = re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
            paths = (hooks_path, hooks_path.parent.resolve() / hooks_path.name)
            own = [as_object(states.get(f"{path}:{name}:{group}:{number}")) for path in paths]
            if not any(one.get("trusted_hash") and one.get("enabled", True) for one in own):
                untrusted.append(event)
        if untrusted:
            text = f"Codex skips the hooks that you have not trusted: {', '.join(untrusted)}."
            yield Finding(self.name, text, "codex  # and review them with /hooks")
        else:
            yield Finding(self.name, "You have trusted the hooks. Codex asks again if one changes.")


def _group(event: str, program: str) -> Group:
    timeout = SHORT_TIMEOUTS.get(event, TIMEOUT_SECONDS)
    command = hook_command("codex", program)
    # Neither of Windows' shells takes a program's path in single quotes.
    command = list2cmdline(shlex.split(command)) if on_windows() else command
    handler = {"type": "command", "command": command, "timeout": timeout}
    return {**({"matcher": MATCHERS[event]} if event in MATCHERS else {}), "hooks": [handler]}
