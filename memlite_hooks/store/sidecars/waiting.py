"""Fast-masked prompts that wait for their Stop, which does not repeat them."""

import os

from memlite_hooks.base import files
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id


def path_for(settings: Settings, session_id: str, turn: str, prompt: str) -> str:
    """Name a prompt's file. Two registrations of the hook get one name, so only one creates it."""
    # A few bits of the text tell a turn's messages apart, and are too few to test guesses with.
    name = f"{short_id(session_id)}-{short_id(turn)}-{short_id(prompt)[:3]}.json"
    return os.path.join(settings.paths.prompts, name)


def of_session(settings: Settings, session_id: str) -> list[str]:
    prefix = os.path.join(settings.paths.prompts, short_id(session_id))
    return [path for path in every(settings) if path.startswith(prefix)]


def discard(paths: list[str]) -> None:
    for path in paths:
        files.remove(path)


def every(settings: Settings) -> list[str]:
    return files.list_files(settings.paths.prompts, ".json")
