"""SIGKILL at random moments, a full disk and a read-only folder."""

import contextlib
import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing

import pytest

from memlite_hooks.background import worker
from memlite_hooks.base import clock
from memlite_hooks.base.errors import StoreError
from memlite_hooks.memory.capture import purging
from memlite_hooks.memory.curation import editing, forgetting
from memlite_hooks.privacy import providers
from memlite_hooks.store import connection, migrations, repair, writable
from memlite_hooks.store.selection import Filter
from memlite_hooks.store.sidecars import spool
from tests.support import claude
from tests.support.machine import ANSWER, QUESTION

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and namespaces")
KILLS, SESSIONS = 200, 16


class Chaos:
    """Even sessions write transcripts. Odd ones do not, so the spool holds their only copy."""

    def __init__(self, machine):
        self.machine = machine
        self.rng = random.Random(4)
        self.acknowledged = {}
        self.kills = Counter()
        self.turns = 0

    def start(self, *arguments, stdin=""):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
        process = subprocess.Popen([self.machine.command, *arguments], **pipes)
        process.stdin.write(stdin.encode())
        process.stdin.close()
        return process

    def finish(self, process, kind, within):
        """Returns whether the process ran to its end."""
        if within:
            time.sleep(self.rng.uniform(0, within))
            process.kill()
        self.kills[kind] += process.wait() == -signal.SIGKILL
        return process.returncode == 0

    def turn_in_each(self, sessions):
        turns = {}
        for session in sessions:
            self.turns += 1
            turns[session] = (
                f"t{self.turns}",
                f"Where is ledger {self.turns}?",
                f"On shelf {self.turns}.",
            )
        whole = dict.fromkeys(sessions, True)
        for event in ("UserPromptSubmit", "Stop"):
            running = {}
            for session, (key, prompt, answer) in turns.items():
                if event == "Stop" and session % 2 == 0:
                    self.machine.transcript(f"s{session}").turn(prompt, answer, key)
                fields = {"prompt_id": key, "prompt": prompt, "last_assistant_message": answer}
                running[session] = self.start(
                    "hook", stdin=self.machine.payload(event, f"s{session}", **fields)
                )
            for session, process in running.items():
                whole[session] &= self.finish(process, "hook", 0.06 * (self.rng.random() < 0.5))
        for session, (_, prompt, answer) in turns.items():
            if whole[session] or session % 2 == 0:
                self.acknowledged[prompt] = answer

    def kill_workers(self):
        time.sleep(self.rng.choice([0.05, 0.3, 1.2]) * self.rng.random())
        for pid in self.machine.workers():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
                self.kills["worker"] += 1


def test_every_acknowledged_turn_survives_200_kills(machine):
    chaos = Chaos(machine)
    order = list(range(SESSIONS)) * KILLS
    while (
        chaos.kills.total() < KILLS
        or min(chaos.kills[k] for k in ("hook", "worker", "import")) < 10
    ):
        chaos.turn_in_each([order.pop() for _ in range(4)])
        if chaos.rng.random() < 0.4:
            chaos.finish(chaos.start("import"), "import", 1.2)
        chaos.kill_workers()
    for session in range(SESSIONS):
        machine.hook("SessionEnd", f"s{session}")
    stored = [(memory.prompt, memory.response) for memory in machine.memories()]
    assert len(chaos.acknowledged) > 50
    assert len(stored) == len({answer for _, answer in stored})
    assert set(chaos.acknowledged.items()) <= set(stored)
    with closing(writable.open_writer(str(machine.store))) as db:
        assert repair.is_sound(db)
        assert repair.index_agrees(db)
    assert spool.set_aside_items(machine.settings) == []
    assert list(machine.folder.rglob("*.tmp")) == []


def test_a_turn_waits_in_the_spool_while_the_store_is_full(machine, monkeypatch):
    machine.run("init")
    with machine.keep_workers_out():
        machine.turn()
        machine.wait_for_workers()
    open_writer = writable.open_writer

    def cramped(path):
        db = open_writer(path)
        db.execute("pragma max_page_count = 1")
        return db

    with monkeypatch.context() as patch:
        patch.setattr(writable, "open_writer", cramped)
        worker.run(machine.settings)
    assert "the disk is full" in machine.log()
    assert machine.json("stats", "--json")["pending"] == 1
    machine.hook("SessionStart", "next")
    assert [memory.response for memory in machine.memories()] == [ANSWER]


def under_mount(machine, mount):
    """Send a whole turn with the data folder remounted, which holds even for root."""
    try:
        namespace = [*claude.unshare(), "-m"]
    except claude.Unavailable as reason:
        pytest.skip(str(reason))
    machine.transcript().turn(QUESTION, ANSWER, "t1")
    fields = {"prompt_id": "t1", "prompt": QUESTION, "last_assistant_message": ANSWER}
    payloads = [machine.payload(event, **fields) for event in ("UserPromptSubmit", "Stop")]
    script = f'{mount} || exit 77; printf %s "$2" | "$1" hook && printf %s "$3" | "$1" hook'
    command = [*namespace, "sh", "-c", script, machine.folder, machine.command, *payloads]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("cannot mount here")
    assert done.returncode == 0
    return done


def test_a_full_disk(machine):
    machine.folder.mkdir()
    done = under_mount(machine, 'mount -t tmpfs -o size=4k none "$0" && echo full > "$0/filler"')
    assert "No space left on device" in json.loads(done.stdout)["systemMessage"]
    assert "No space left on device" in done.stderr
    machine.hook("SessionEnd")
    assert [memory.response for memory in machine.memories()] == [ANSWER]


def test_a_read_only_folder_still_recalls(machine):
    machine.remember((QUESTION, ANSWER))
    done = under_mount(machine, 'mount --bind "$0" "$0" && mount -o remount,bind,ro "$0"')
    at_prompt, at_stop = map(json.loads, done.stdout.splitlines())
    assert "ledger query" in at_prompt["hookSpecificOutput"]["additionalContext"]
    assert "could not save" in at_stop["systemMessage"]
    assert "Read-only file system" in done.stderr
    machine.hook("SessionEnd")
    assert len(machine.memories()) == 2


def test_a_session_that_could_write_no_byte_is_stored_by_the_next(machine):
    machine.transcript("starved").turn(QUESTION, ANSWER, "t1")
    payload = machine.payload("Stop", "starved", prompt_id="t1", last_assistant_message=ANSWER)
    subprocess.run(
        [machine.command, "hook"],
        input=payload.encode(),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
        check=True,
    )
    assert machine.memories() == []
    machine.hook("SessionStart", "next")
    assert [memory.response for memory in machine.memories()] == [ANSWER]


@pytest.mark.parametrize("has_transcript", [True, False])
def test_a_turn_that_a_missing_package_set_aside_is_stored_after_the_repair(
    machine, monkeypatch, has_transcript
):
    def missing(_):
        raise ImportError("half upgraded")

    if has_transcript:
        machine.transcript().turn(QUESTION, ANSWER, "t1")
    with machine.keep_workers_out():
        machine.turn(turn="t1")
        machine.wait_for_workers()
    with monkeypatch.context() as patch:
        patch.setattr(providers, "find", missing)
        worker.run(machine.settings)
    assert (machine.memories(), len(spool.set_aside_items(machine.settings))) == ([], 1)
    machine.hook("SessionStart", "next")
    assert [(one.prompt, one.response) for one in machine.memories()] == [(QUESTION, ANSWER)]
    assert spool.set_aside_items(machine.settings) == []


@pytest.mark.parametrize("removal", ["forget", "edit"])
def test_text_whose_purge_was_cut_short_goes_with_the_next_event(machine, monkeypatch, removal):
    machine.add("Refunds are approved by the ledger service.")
    fact = machine.add("The codename of the merger is zqxjkvwombat.")
    with closing(writable.open_writer(str(machine.store))) as db, monkeypatch.context() as patch:
        patch.setattr(purging, "purge", lambda *_: None)
        if removal == "edit":
            editing.edit(db, machine.settings, fact, clock.now(), text="The merger has no name.")
        else:
            made = forgetting.plan(db, machine.settings, Filter(ids=[fact]))
            forgetting.carry_out(db, machine.settings, made, clock.now())
    assert machine.files_holding("jkvwombat")
    machine.hook("SessionStart", "next")
    machine.settle()
    assert machine.files_holding("jkvwombat") == []


@pytest.mark.parametrize("missing", ["fts5", "version"])
def test_an_unfit_sqlite_is_named(machine, monkeypatch, missing):
    if missing == "version":
        monkeypatch.setattr(connection.sqlite3, "sqlite_version", "3.31.1")
    else:
        schema = migrations.FIRST_SCHEMA.replace("using fts5", "using fts5_absent")
        monkeypatch.setattr(migrations, "FIRST_SCHEMA", schema)
    with pytest.raises(StoreError, match=r"SQLite.*needs 3\.37 or newer, with FTS5"):
        writable.open_writer(str(machine.store))
