"""One store as seen from one project, for the CLI, the API and the servers."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from sqlite3 import Connection, Error

from memlite_hooks.base.errors import InputError, StoreError
from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.notes.workspace import Workspace
from memlite_hooks.store import connection, projects, writable
from memlite_hooks.store.sidecars import switches


@contextmanager
def reading(settings: Settings) -> Iterator[Connection | None]:
    """Open the store for reading. Yields None before its first use."""
    db = connection.open_reader(settings.db_path)
    if db is None and os.path.exists(settings.db_path):
        writable.open_writer(settings.db_path).close()  # migrates it
        db = connection.open_reader(settings.db_path)
    if db is None:
        yield None
    else:
        with closing(db):
            yield db


@contextmanager
def reading_or_empty(settings: Settings) -> Iterator[Connection]:
    """Open the store, or before its first use an empty one in memory, so that no file is made."""
    with reading(settings) as stored, closing(stored or writable.open_empty()) as db:
        yield db


def writing(settings: Settings) -> AbstractContextManager[Connection]:
    return closing(writable.open_writer(settings.db_path))


def project_at(settings: Settings, folder: str, launch_folder: str = "") -> tuple[Project, bool]:
    """Return the project of a folder, and whether that is a repository or has memories."""
    here = identify(folder, launch_folder)
    if os.path.exists(os.path.join(here.root, ".git")):
        return here, True
    # With no repository to mark its root, take the nearest folder in which sessions were started.
    above = [Project(str(p)) for p in Path(here.root).parents if not Path.home().is_relative_to(p)]
    try:
        db = connection.open_for_hook(settings.db_path, wait=5)  # which needs no migration
    except StoreError:
        db = None
    if db is None:
        return here, False
    with closing(db):
        known = next((p for p in (here, *above) if projects.find(db, p) is not None), None)
    return known or here, known is not None


class Access:
    """Opens the store for one project. With none, it reads all and writes global memories."""

    def __init__(self, settings: Settings, project: Project | None, workspace: str = "") -> None:
        self.settings = settings
        self.project = project
        self._workspace = workspace or settings.paths.workspace
        # The agent whose model is calling, if one is.
        self.agent = ""

    @property
    def workspace(self) -> Workspace:
        if self.project:
            return Workspace.of(self.project, self.settings)
        return Workspace(self._workspace, None, self.settings)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self._explained(), reading_or_empty(self.settings) as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        with self._explained(), writing(self.settings) as db:
            yield db

    def scope(self, db: Connection) -> list[int]:
        return projects.reach(db, self.project)

    def is_paused(self) -> bool:
        """Whether memlite is paused, switched off or excluded here."""
        if self.project:
            return switches.is_off(self.settings, self.project, self.project.root)
        if not self.settings.enabled:
            return True
        return switches.EVERYWHERE in switches.open_pauses(self.settings)

    def refuse_if_paused(self) -> None:
        if self.is_paused():
            raise InputError(
                "Nothing was saved: the user has paused or switched off memlite, or excluded this "
                "folder."
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Error as error:
            raise connection.explain(error, self.settings.db_path) from error
