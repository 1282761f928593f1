import os
import sqlite3
from contextlib import closing

import pytest

from memlite_hooks.base import files, guards
from memlite_hooks.base.errors import StoreError
from memlite_hooks.base.paths import HomePaths
from tests.support import releases
from tests.support.machine import git


def test_every_file_that_is_made_has_its_name_in_paths(machine):
    releases.restore(machine)
    git("init", "-q", "--bare", remote := machine.root / "remote.git")
    machine.run("sync", remote)
    machine.hook("SessionEnd")
    machine.run("hook")
    machine.settle()
    made = set(map(str, machine.folder.iterdir()))
    assert len(made) > 12
    assert made <= {*machine.settings.paths.existing(), *vars(HomePaths()).values()}


def test_every_place_is_documented(machine, manual):
    places = [*vars(machine.settings.paths).values(), *vars(HomePaths()).values()]
    names = {os.path.basename(place) for place in places} - {".memlite"}
    documented = manual("storage").replace("/`", "`")
    assert [name for name in names if f"`{name}`" not in documented] == []


def test_the_users_files_beside_a_store_are_not_ours(machine):
    (theirs := machine.project / "app.py").write_text("print()")
    with closing(sqlite3.connect(store := machine.project / "app.db")):
        pass
    for path in (theirs, store):
        path.chmod(0o644)
    machine.run("doctor", "--fix", status=1, MEMLITE_DB_PATH=store)
    assert [path.stat().st_mode & 0o777 for path in (theirs, store)] == [0o644, 0o600]


def test_a_commands_lock_and_the_workers_exclude_each_other(machine, monkeypatch):
    monkeypatch.setattr(guards, "WAIT_SECONDS", 0.1)
    path = machine.settings.paths.worker_lock
    with guards.locked(path, "The worker"):
        assert files.try_lock(path) is None
    busy = pytest.raises(StoreError, match="The worker is still busy")
    with open(files.try_lock(path)), busy, guards.locked(path, "The worker"):
        pass


def test_forgetting_removes_a_salvages_leftovers_and_no_file_of_a_like_name(machine):
    fact = machine.add("Always use pnpm.")
    ours, theirs = ("salvage", "salvage-wal", "new"), ("salvaged", "newer", "new-laptop")
    for name in (*ours, *theirs):
        (machine.folder / f"memories.db.{name}").write_text("a copy")
    machine.run("forget", "--yes", fact)
    assert {path.suffix[1:] for path in machine.folder.glob("memories.db.*")} == set(theirs)
