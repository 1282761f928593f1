import re
import subprocess
import sys
from datetime import date

import pytest

from memlite_hooks import MemliteError, Memory
from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION


def test_the_manuals_example_prints_what_it_says(machine, manual):
    code = "\n".join(re.findall(r"```python\n(.*?)```", manual("api"), re.DOTALL))
    printed = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert printed.stdout.splitlines() == re.findall(r"(?m)^ *print\(.*  # (.*)", code)
    assert f"[{machine.memories()[1].id}]" in machine.ask(QUESTION)
    for name in (name for name in vars(Memory) if name[0] != "_"):
        assert f"| `{name}(" in manual("api")


def test_importing_the_package_imports_nothing():
    code = "import sys; a = set(sys.modules); import memlite_hooks; print(*set(sys.modules) - a)"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"memlite_hooks"]


def test_reading_makes_no_store(machine):
    memory = Memory()
    assert (memory.search("x"), memory.recall("x"), memory.timeline()) == ([], "", [])
    assert memory.overview().knowledge == []
    assert not machine.folder.exists()


def test_a_key_makes_recording_idempotent_and_forgetting_final(machine):
    memory = Memory(db_path=machine.root / "own.db")
    stored = memory.record(QUESTION, ANSWER, key="ticket 7", time=date(2026, 3, 2))
    assert memory.record(QUESTION, ANSWER, key="ticket 7") == stored
    assert memory.search(since="2026-03-02", until="2026-03-02") == [stored]
    assert stored.id in memory.forget(stored.id)
    assert memory.record(QUESTION, ANSWER, key="ticket 7") is None
    assert memory.record("ok", "Done.") is None


def test_a_goal_and_summary_are_redacted_forgettable_and_in_the_brief(machine):
    memory, token = Memory(), fakes.github_token()
    session_id = memory.start_session(f"Rotate the zanzibarquux key {token}")
    session = memory.end_session("Rotated it, and the staging one is still to do.")
    assert (session.id, session.exchanges) == (session_id, 0)
    assert session.title == "Rotate the zanzibarquux key [REDACTED:token]"
    assert "still to do" in machine.start()
    assert machine.files_holding("zanzibarquux")
    assert machine.files_holding(token[4:]) == []
    machine.run("forget", "--session-id", session_id, "--yes")
    assert machine.files_holding("zanzibarquux") == []


def test_a_pause_holds_for_programs_too(machine):
    machine.remember((QUESTION, ANSWER))
    assert "ledger query" in Memory().recall(QUESTION)
    machine.run("pause")
    assert (Memory().record(QUESTION, ANSWER), Memory().recall(QUESTION)) == (None, "")


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: Memory("nowhere"), "folder"),
        (lambda: Memory().get("0000"), "No memory"),
        (lambda: Memory().search(limit=-1), "limit"),
        (lambda: Memory().search(since="soon"), "ISO date"),
        (lambda: Memory().record("x" * 1_000_001, ""), "Split"),
        (lambda: Memory().record_event("Use Redis", importance=7), "0 to 1"),
    ],
)
def test_bad_input_names_the_fix(call, advice):
    with pytest.raises(MemliteError, match=advice):
        call()


@pytest.mark.parametrize("switch", ["ENABLED", "CAPTURE", "RECALL"])
def test_the_switches_hold(monkeypatch, switch):
    known = Memory().record("Why does the invoice export time out?", "The ledger had no index.")
    monkeypatch.setenv(f"MEMLITE_{switch}", "false")
    assert (known.id in Memory().recall(known.prompt)) == (switch == "CAPTURE")
    assert bool(Memory().record("Label font?", "Inter, at nine points.")) == (switch == "RECALL")


def test_dates_narrow_the_timeline_around_an_anchor():
    memory = Memory()
    old, new = (memory.record("Label font?", "Inter.", time=f"2026-03-0{day}") for day in (1, 5))
    assert memory.timeline(new.id, until="2026-03-02") == [old]
