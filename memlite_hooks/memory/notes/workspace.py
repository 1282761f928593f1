"""Which files are notes. A path that leads anywhere else is refused."""

import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.unicode import clean

INDEX, FOLDER = "MEMORY.md", "memory"
# Starts the path of a note in a folder that every project shares.
SHARED = "@"
SKIPPED_FOLDERS = ("node_modules", "__pycache__")
LONGEST_PATH, LONGEST_NAME_BYTES = 500, 200


class Workspace:
    """The note files under a root. With no `project` they are global, like shared folders'."""

    def __init__(self, root: str, project: Project | None, settings: Settings) -> None:
        self.root = Path(root)
        self.project = project
        self._settings = settings
        own = [PurePosixPath(f).as_posix() for f in settings.note_folders if not os.path.isabs(f)]
        # By the start of a note's path: the folder in which the rest of it lies.
        self._folders = {name: self.root / name for name in (FOLDER, *own)}
        for folder in dict.fromkeys(map(Path, filter(os.path.isabs, settings.note_folders))):
            name = SHARED + folder.name
            while name in self._folders:
                name += "+"
            self._folders[name] = folder

    @classmethod
    def of(cls, project: Project, settings: Settings) -> "Workspace":
        """Make a project's workspace. A worktree with no notes has those of the main checkout."""
        return cls(project.root if has_notes(project.root) else project.home, project, settings)

    def notes(self) -> Iterator[tuple[str, Path]]:
        for path in dict.fromkeys([INDEX, *self._candidates()]):
            try:
                if (file := self.locate(path)).is_file():
                    yield path, file
            except (InputError, OSError):
                continue

    def locate(self, path: str) -> Path:
        """Find the file for a note's path. It need not exist yet."""
        name = next((name for name in self._folders if path.startswith(f"{name}/")), "")
        if not _is_plain(path) or not (name or path == INDEX):
            folders = ", ".join(f"{name}/NAME.md" for name in self._folders)
            raise InputError(
                f"{path[:80]!r} is not a note. Pass {INDEX} or {folders}, with no `..`."
            )
        file, parts = self.root, path.split("/")
        if name.startswith(SHARED):
            file, parts = self._folders[name], parts[1:]
        for part in parts:
            file /= part
            if file.is_symlink():
                raise InputError(
                    f"{path!r} goes through a link, so it is not a note. Pass another path."
                )
        if self._settings.excludes(str(file)):
            raise InputError(f"{path!r} is in exclude_paths. Pass another path.")
        return file

    def _candidates(self) -> Iterator[str]:
        for name, folder in self._folders.items():
            if folder.is_symlink() and not name.startswith(SHARED):
                continue
            for at, folders, names in os.walk(folder):
                folders[:] = sorted(f for f in folders if f[0] != "." and f not in SKIPPED_FOLDERS)
                inside = PurePosixPath(name, *Path(at).relative_to(folder).parts)
                yield from (str(inside / n) for n in sorted(names) if n.lower().endswith(".md"))


def has_notes(root: str) -> bool:
    return any(os.path.exists(os.path.join(root, name)) for name in (INDEX, FOLDER))


def _is_plain(path: str) -> bool:
    """Whether it is a Markdown path with no drive, and no hidden or empty part."""
    parts = path.split("/")
    return (
        len(path) <= LONGEST_PATH
        and path.lower().endswith(".md")
        and path == clean(path)
        and not any(mark in path for mark in "\\\n\t")
        and not (os.name == "nt" and ":" in path)
        and all(part[:1] not in ("", ".") and part not in SKIPPED_FOLDERS for part in parts)
        and all(len(part.encode()) <= LONGEST_NAME_BYTES for part in parts)
    )
