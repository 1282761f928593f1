"""SIGKILL while the worker migrates, draws lessons and has a note-taker write more."""

import contextlib
import os
import random
import signal
import sys
import time
from collections import Counter

import pytest

from memlite_hooks.store import connection
from tests.support import releases
from tests.support.scribe import LAST, Scribe

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
KILLS, SESSIONS = 40, 6
NOTE = "The ledger of a shelf is closed at midnight, so queries after that see the next day."


def scenario(machine, kills):
    """Upgrade a store of release 0.1.0, pass some sessions, and list what it then holds."""
    releases.restore(machine)
    scribe = Scribe(machine.root / f"scribe{kills}")
    scribe.answers({"from": LAST, "text": NOTE, "type": "pattern", "quote": NOTE})
    machine.configure(scribe.setting + "note_taker_calls = 1000\n")
    with machine.keep_workers_out():
        for number in range(SESSIONS):
            prompt = f"Never deploy service{number} on a Friday. When is ledger {number} closed?"
            machine.transcript(f"k{number}").turn(prompt, NOTE, f"t{number}")
            machine.turn(prompt, NOTE, f"k{number}", f"t{number}")
            machine.hook("SessionEnd", f"k{number}")
        machine.wait_for_workers()
    rng, landed = random.Random(7), Counter()
    for attempt in range(kills):
        machine.hook("PreCompact", "k0")
        # Ever later, so that each stage of the work is met.
        time.sleep(rng.uniform(0.05, 0.15 + 0.03 * attempt))
        for pid in machine.workers():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
                landed[machine.sql("pragma user_version")[0][0]] += 1
    machine.hook("PreCompact", "k0")
    machine.settle()
    machine.run("learn", "--yes")
    assert machine.index_agrees()
    assert machine.sql("pragma user_version") == [(connection.FORMAT_VERSION,)]
    stored = [memory for kind in ("episode", "fact") for memory in machine.memories(kind)]
    return sorted((m.kind, m.source or "", m.origin or "", m.response) for m in stored), landed


def test_kills_lose_and_double_nothing(machine):
    undisturbed, _ = scenario(machine, 0)
    assert {origin for _, _, origin, _ in undisturbed} >= {"rule", "model"}
    machine.home.rename(machine.root / "first")
    machine.home.mkdir()
    disturbed, landed = scenario(machine, KILLS)
    assert landed[1] and landed[connection.FORMAT_VERSION]
    assert disturbed == undisturbed
