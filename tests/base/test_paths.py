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
    paths = machine.settings.paths
    named = (getattr(paths, name) for name in dir(paths) if not name.startswith("_"))
    places = [*(one for one in named if isinstance(one, str)), *vars(HomePaths()).values()]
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


@pytest.mark.parametrize("modes", [(0o644, 0o755), (0o600, 0o700)])
def test_no_name_that_the_user_has_taken_beside_a_store_is_used(machine, modes):
    (data := machine.root / "data").mkdir()
    names = ["app.log", "app.lock", "app.db.new", "app.sync/a.txt", "app.workspace/a.txt"]
    names += [f"app.{kind}/alice.json" for kind in ("sessions", "spool", "prompts", "skipped")]
    for name in names:
        (data / name).parent.mkdir(mode=modes[1], exist_ok=True)
        (data / name).write_text("2026-01-01T10:00:00Z INFO started")
        (data / name).chmod(modes[0])
        os.utime(data / name, (0, 0))

    def theirs():
        taken = {name.partition("/")[0] for name in names}
        paths = [p for p in data.rglob("*") if p.relative_to(data).parts[0] in taken]
        return {path: (path.stat().st_mode, path.stat().st_mtime) for path in paths}

    before, env = theirs(), {"MEMLITE_DB_PATH": data / "app.db"}
    machine.turn(env=env)
    machine.turn(env=env | {"MEMLITE_ENABLED": 0})
    machine.run("hook", **env)
    machine.wait_for_workers()
    [stored] = machine.search("", "--scope", "episodes", **env)
    machine.run("forget", "--yes", stored, **env)
    machine.run("doctor", "--fix", status=1, **env)
    assert theirs() == before
    assert "not JSON" in (data / "app.db.memlite-log").read_text()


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
