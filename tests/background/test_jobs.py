"""One queue, one retry rule, and slow jobs that hold up no turn."""

import json

import pytest

from memlite_hooks.background import jobs, worker
from memlite_hooks.store.sidecars import spool
from tests.support.machine import ANSWER, QUESTION


def queue_events(machine, *events):
    with machine.keep_workers_out():
        machine.turn()
        for event in events:
            machine.hook(event)
        machine.wait_for_workers()


def test_a_backlog_runs_each_follower_once_after_the_captures(machine, monkeypatch):
    machine.configure("auto_sync = true")
    queue_events(machine, "PreCompact", "SessionEnd", "SessionEnd")
    ran = []
    for lane in (jobs.QUICK, jobs.SLOW):
        for name in lane:
            monkeypatch.setitem(lane, name, lambda *_, name=name: ran.append(name))
    worker.run(machine.settings)
    assert ran == ["capture"] * 4 + ["review", "notes", "consolidate"]
    worker.run(machine.settings, slow=True)
    assert ran[7:] == ["sync"]
    assert list((machine.folder / "memories.spool").iterdir()) == []


@pytest.mark.parametrize("name", ["review", "notes", "consolidate", "sync"])
def test_a_job_that_keeps_failing_is_logged_and_costs_no_turn(machine, monkeypatch, name):
    machine.configure("auto_sync = true")
    queue_events(machine, "SessionEnd")
    tries = []
    lane = jobs.SLOW if name in jobs.SLOW else jobs.QUICK
    monkeypatch.setitem(lane, name, lambda *_: tries.append(name) or 1 / 0)
    worker.run(machine.settings)
    worker.run(machine.settings, slow=True)
    assert len(tries) == 3
    assert machine.log().count(f"worker: {name}: ZeroDivisionError") == 1
    assert [memory.response for memory in machine.memories()] == [ANSWER]
    assert spool.set_aside_items(machine.settings) == spool.items(machine.settings, name) == []


def test_turns_are_stored_during_a_sync_and_one_that_comes_due_meanwhile_runs(machine, monkeypatch):
    machine.configure("auto_sync = true")
    queue_events(machine, "SessionEnd")
    worker.run(machine.settings)
    stored = []

    def slow_sync(*_):
        if not stored:
            machine.turn("Which queue do refunds use?", "The slow one.", session="s2")
            machine.hook("SessionEnd", "s2")
        stored.append(len(machine.memories()))

    monkeypatch.setitem(jobs.SLOW, "sync", slow_sync)
    worker.run(machine.settings, slow=True)
    assert stored == [2, 2]


def test_an_item_that_this_release_cannot_read_is_kept_until_something_is_forgotten(machine):
    [known] = machine.remember((QUESTION, ANSWER))
    (machine.folder / "memories.spool").mkdir()
    (machine.folder / "memories.spool" / "1.json").write_text(json.dumps({"said": "walrus"}))
    worker.run(machine.settings)
    assert machine.json("stats", "--json")["set_aside"] == 1
    machine.run("forget", "--yes", known)
    assert machine.files_holding("walrus") == []
