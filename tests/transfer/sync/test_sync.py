import shutil
import signal
import stat
import subprocess
import sys

import pytest

from memlite_hooks.transfer.sync.git import Clone
from tests.support import fakes
from tests.support.devices import REMOTE, Device, holding
from tests.support.machine import ANSWER, QUESTION, git, wait_until


@pytest.fixture
def desk(tmp_path):
    device = Device(tmp_path / "desk", "git@example.org:team/shop")
    yield device
    device.db.close()


@pytest.fixture(params=["folder", "git"])
def target(request, machine):
    git("-C", machine.project, "remote", "add", "origin", REMOTE)
    if request.param == "git":
        git("init", "-q", "--bare", machine.root / "target")
    return machine.root / "target"


def current_files(target):
    if not (target / "HEAD").exists():
        return target
    shutil.rmtree(clone := target.with_name("clone"), ignore_errors=True)
    git("clone", "-q", target, clone)
    shutil.rmtree(clone / ".git")
    return clone


def test_a_memory_travels_to_another_clone_at_another_path(machine, desk, target):
    known = desk.say(QUESTION, ANSWER)
    desk.use(target).sync()
    assert "received 2 new; sent 0" in machine.run("sync", target).stdout
    assert f"[{known}]" in machine.ask(QUESTION)
    machine.run("pin", known)
    desk.edit(known, text="The ledger query had no limit.")
    desk.sync()
    assert "1 changed" in machine.run("sync").stdout
    desk.sync()
    for memory in (machine.memories()[0], desk.memories()[known]):
        assert (memory.pinned, memory.response) == (True, "The ledger query had no limit.")
    assert "nothing new" in machine.run("sync").stdout
    assert len(machine.json("projects", "--json")) == 1


def test_a_forgotten_memory_leaves_the_target_and_every_device(machine, desk, target):
    gone, kept = desk.add("The zorblat queue drains at night."), desk.add("Labels use Inter.")
    desk.use(target).sync()
    machine.run("sync", target)
    assert holding(current_files(target), "zorblat")
    assert machine.files_holding("zorblat") and holding(desk.root / "data", "zorblat")
    machine.run("forget", "--yes", gone)
    assert machine.files_holding("zorblat") == []
    machine.run("sync")
    assert holding(current_files(target), "zorblat") == machine.files_holding("zorblat") == []
    desk.sync()
    assert list(desk.memories()) == [kept]
    assert holding(desk.root / "data", "zorblat") == []


def test_a_target_that_lost_its_files_deletes_nothing_and_is_filled_again(machine):
    machine.add("Labels use Inter.")
    machine.run("sync", target := machine.root / "target")
    [file] = holding(target, "Labels")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.unlink()
    assert "sent 1" in machine.run("sync").stdout
    assert len(machine.facts()) == len(holding(target, "Labels")) == 1


def test_a_file_is_read_only_when_it_is_whole(machine, desk):
    desk.add("Labels use Inter.")
    desk.use(target := machine.root / "target").sync()
    whole = (file := holding(target, "Labels")[0]).read_bytes()
    file.write_bytes(whole[:-30])
    assert "has not arrived whole" in machine.run("sync", target).stderr
    file.write_bytes(whole.replace(b"\n", b"\r\n"))
    assert "received 1 new" in machine.run("sync").stdout


def test_being_offline_is_harmless(machine, target):
    machine.run("sync", target)
    machine.add("Labels use Inter.")
    target.rename(away := target.with_name("away"))
    assert "Nothing is lost" in machine.run("sync", status=1).stderr
    assert not target.exists()
    away.rename(target)
    assert "sent 1" in machine.run("sync").stdout


def test_a_device_that_loses_the_race_to_push_tries_again(machine, desk, monkeypatch):
    git("init", "-q", "--bare", target := machine.root / "target")
    machine.add("Labels use Inter.")
    desk.add("Quuxes ship on Mondays.")
    publish, pushed = Clone.publish, []

    def after_a_rival(clone):
        if not pushed:
            machine.run("sync", target)
        pushed.append(publish(clone))
        return pushed[-1]

    monkeypatch.setattr(Clone, "publish", after_a_rival)
    desk.use(target).sync()
    assert pushed == [False, True]
    machine.run("sync")
    assert len(desk.memories()) == len(machine.facts()) == 2


# Runs `memlite sync`, and kills it as one function returns.
KILLED_SYNC = """
import os, pkgutil, signal, sys
from memlite_hooks.__main__ import main

owner, name = pkgutil.resolve_name(f"memlite_hooks.transfer.{sys.argv[1]}"), sys.argv[2]
real = getattr(owner, name)
setattr(owner, name, lambda *a: (real(*a), os.kill(os.getpid(), signal.SIGKILL)))
sys.argv[1:] = ["sync"]
main()
"""
KILL_POINTS = [
    ("merging:Merger", "_store"),  # inside a transaction
    ("merging:Merger", "take"),  # received, but the file is not yet noted as read
    ("sync.segments:Segments", "write"),  # written, but not yet noted as sent
    ("sync.rounds:Round", "run"),  # noted as sent, but not yet pushed
]


def test_a_killed_sync_is_made_up_for(machine, desk, target):
    machine.run("sync", target)
    desk.use(target)
    said = set()
    for number, point in enumerate(KILL_POINTS):
        said |= {*machine.remember((f"Font of label {number}?", "Inter, at nine points."))}
        said.add(desk.say(f"Colour of badge {number}?", "Teal, as on the site."))
        desk.sync()
        killed = subprocess.run([sys.executable, "-c", KILLED_SYNC, *point])
        assert killed.returncode == -signal.SIGKILL, point
    machine.run("sync")
    desk.sync()
    assert {memory.id for memory in machine.memories()} == desk.memories().keys() == said
    assert machine.index_agrees()


def test_the_worker_syncs_after_a_session_only_when_asked_to(machine, target):
    machine.run("sync", target)
    machine.turn()
    machine.hook("SessionEnd")
    machine.settle()
    assert holding(current_files(target), "ledger") == []
    machine.configure("auto_sync = true")
    target.rename(away := target.with_name("away"))
    machine.hook("SessionEnd")
    wait_until(lambda: "a sync failed" in machine.log())
    machine.settle()
    away.rename(target)
    machine.hook("SessionEnd")
    machine.settle()
    assert holding(current_files(target), "ledger")


def test_targets_that_are_refused_or_dropped(machine):
    assert "No target is remembered" in machine.run("sync", status=1).stderr
    with_password = f"https://me:{fakes.password()}@127.0.0.1/memories.git"
    assert "credentials" in machine.run("sync", with_password, status=1).stderr
    assert "Cannot use" in machine.run("sync", machine.root / "no" / "such", status=1).stderr
    assert "is a git checkout" in machine.run("sync", "memories", status=1).stderr
    assert "inside .git" in machine.run("sync", ".git", status=1).stderr
    assert "git clone failed" in machine.run("sync", machine.root / "no.git", status=1).stderr
    assert "No target is remembered" in machine.run("sync", status=1).stderr
    machine.run("sync", machine.root / "target")
    machine.run("sync", "--stop")
    assert "No target is remembered" in machine.run("sync", status=1).stderr


def test_an_excluded_folder_is_not_received(machine, desk):
    desk.say(QUESTION, ANSWER)
    everywhere = desk.add("Always write dates as ISO 8601.", everywhere=True)
    desk.use(target := machine.root / "target").sync()
    machine.configure(f"exclude_paths = ['{desk.root}']")
    machine.run("sync", target)
    assert holding(target, "ledger")
    assert [fact.id for fact in machine.facts()] == [everywhere]
    assert machine.files_holding("ledger query") == []
