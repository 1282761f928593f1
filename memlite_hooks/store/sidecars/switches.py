"""Pauses, and marks for turns that must stay out. Hooks read these without opening the store."""

import os

from memlite_hooks.base import files
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id

EVERYWHERE = "everywhere"


def scopes_of(project: Project) -> list[str]:
    return [f"project:{short_id(alias)}" for alias in project.aliases]


def scopes_over(project: Project) -> list[str]:
    """List every scope whose pause stops a session here."""
    around = [f"project:{short_id(alias)}" for alias in project.surroundings]
    return [EVERYWHERE, *scopes_of(project), *around]


def session_scope(session_id: str) -> str:
    return f"session:{short_id(session_id)}"


def open_pauses(settings: Settings) -> dict[str, int]:
    """Map each scope that is paused now to when that began. Ended pauses are in the store."""
    path = settings.paths.pauses
    if (written := files.modified_at(path)) is None:
        return {}
    # If the file is torn, something was paused, and it is safer to assume everything.
    return files.read_json(path) or {EVERYWHERE: int(written * 1000)}


def save_open_pauses(settings: Settings, pauses: dict[str, int]) -> None:
    if pauses:
        files.write_json(settings.paths.pauses, pauses, durable=True)
    else:
        files.remove(settings.paths.pauses)


def paused_since(pauses: dict[str, int], project: Project) -> int | None:
    return min((pauses[scope] for scope in scopes_over(project) if scope in pauses), default=None)


def is_off(settings: Settings, project: Project, folder: str) -> bool:
    pauses = open_pauses(settings)
    paused = bool(pauses) and paused_since(pauses, project) is not None
    return not settings.enabled or paused or is_excluded(settings, project, folder)


def is_excluded(settings: Settings, project: Project, folder: str) -> bool:
    return settings.excludes(folder) or settings.excludes(project.home)


def mark_skipped(settings: Settings, item: files.Fields) -> None:
    """Keep an event's turn out of any later catch-up or import. The mark is an empty file."""
    if item["turn"] and item["kind"] in ("prompt", "answer"):
        files.create_new(os.path.join(settings.paths.skipped, short_id(item["turn"])))
    elif item["kind"] == "prompt":
        name = f"{short_id(item['session_id'])}-{item['timestamp']}"
        files.create_new(os.path.join(settings.paths.skipped, name))


def skip_marks(settings: Settings) -> list[str]:
    return files.list_files(settings.paths.skipped)
