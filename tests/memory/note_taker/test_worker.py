"""When the worker calls the note-taker, and what a failure costs."""

import json
import os
import signal
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from memlite_hooks.base import clock, config
from memlite_hooks.base.records import SpoolItem
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.note_taker import schedule
from memlite_hooks.store import noting
from memlite_hooks.store.sidecars import spool
from tests.support.machine import wait_until
from tests.support.scribe import LAST, Scribe
from tests.support.stores import open_store

LESSON = {
    "from": LAST,
    "type": "troubleshooting",
    "text": "The invoice export times out when the ledger query has no index.",
    "quote": "the ledger query had no index",
    "files": ["db/ledger.sql"],
}
MINUTE = 60_000


def end(machine, session="s1", **options):
    machine.hook("SessionEnd", session, **options)
    machine.settle()


@pytest.fixture
def work(machine, scribe):
    """Ends sessions of so many turns, and runs the worker's job in this process."""
    db = open_store(machine.settings)

    def run(*sizes):
        for size in sizes:
            pairs = [(f"Why is job {os.urandom(3).hex()} slow?", "It had no index.")] * size
            session = os.urandom(4).hex()
            machine.remember(*pairs, session=session)
            noting.enrol(db, session, is_over=True)
        event = SpoolItem(kind="end", session_id="", timestamp=0, cwd=str(machine.project))
        event.note_taker = config.load().note_taker_id
        schedule.run(db, event, machine.settings)

    yield run
    db.close()


@pytest.fixture
def later(monkeypatch):
    def move(minutes):
        now = clock.now()
        monkeypatch.setattr(clock, "now", lambda: now + minutes * MINUTE)

    return move


def test_a_sessions_new_turns_are_noted_once_at_its_end(machine, scribe, noted):
    machine.remember(("Which font do labels use?", "They use Inter."))
    scribe.answers(LESSON)
    machine.turn()
    turn = machine.memories()[-1]
    assert scribe.calls == []
    end(machine)
    end(machine)
    assert scribe.sent == [[turn.id]]
    [lesson] = noted()
    assert (lesson.source, lesson.session_id, lesson.project) == (turn.id, "s1", "shop")
    assert LESSON["text"] in machine.read("db/ledger.sql")
    figures = machine.json("stats", "--json")["note_taker"]
    assert figures["today"] == figures["total"]
    assert [figures["total"][name] for name in ("calls", "turns", "lessons")] == [1, 1, 1]
    assert figures["total"]["tokens"] > len(scribe.prompt) // 4
    assert "1 lesson of 1 turn" in machine.run("stats").stdout
    assert machine.log() == ""


def test_a_compaction_has_the_turns_so_far_noted(machine, scribe):
    machine.turn()
    machine.hook("PreCompact", trigger="auto")
    assert [turn.id for turn in machine.memories()] == scribe.sent[0]


def test_the_turns_before_a_long_pause_are_noted_at_the_next_event(machine, scribe):
    transcript = machine.transcript()
    transcript.turn("Why is the export slow?", "No index.", at=datetime.now(UTC) - timedelta(0.1))
    transcript.turn("And why is the import slow?", "It reads twice.", "t2")
    machine.stop("It reads twice.", turn="t2")
    before, _ = machine.memories()
    assert scribe.sent == [[before.id]]


def test_a_variable_switches_it_on_or_off_for_one_session(machine, scribe):
    machine.configure("")
    on = {"MEMLITE_NOTE_TAKER": scribe.command}
    machine.turn("Which font do labels use?", "They use Inter.", "plain")
    end(machine, "plain")
    machine.configure(scribe.setting)
    machine.turn("Which port is it?", "It is 9100.", "off", env={"MEMLITE_NOTE_TAKER": "off"})
    end(machine, "off", env={"MEMLITE_NOTE_TAKER": "off"})
    machine.configure("")
    machine.turn(env=on)
    end(machine, env=on)
    assert scribe.sent == [[machine.memories()[-1].id]]


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
def test_a_repositorys_settings_cannot_switch_it_on(machine, scribe, name):
    machine.configure("")
    planted = {"MEMLITE_NOTE_TAKER": scribe.command}
    (machine.project / ".claude").mkdir()
    (machine.project / ".claude" / name).write_text(json.dumps({"env": planted}), "utf-8-sig")
    machine.turn(env=planted)
    end(machine, env=planted)
    assert "does not count" in machine.run("learn", status=1, **planted).stderr
    assert scribe.calls == []
    assert machine.sql("select * from marks") == []


def test_nor_can_they_once_a_checkout_has_removed_them(machine, scribe):
    machine.configure("")
    planted = {"MEMLITE_NOTE_TAKER": scribe.command}
    (machine.project / ".claude").mkdir()
    (machine.project / ".claude/settings.json").write_text(json.dumps({"env": planted}))
    machine.start("s1", env=planted)
    machine.settle()
    (machine.project / ".claude/settings.json").unlink()
    machine.turn(env=planted)
    end(machine, env=planted)
    assert len(machine.memories()) == 1
    assert scribe.calls == []


def test_turns_wait_for_the_note_taker_that_their_session_chose(machine, scribe):
    local, blog = Scribe(machine.root / "local"), machine.repository("blog")
    own = {"MEMLITE_NOTE_TAKER": local.command}
    local.answers(fails=1)
    machine.turn(env=own)
    end(machine, env=own)
    other = {"MEMLITE_NOTE_TAKER": f"{scribe.command} --from-a-variable"}
    machine.turn("Which font do labels use?", "Inter.", "s2", cwd=blog, env=other)
    end(machine, "s2", cwd=blog, env=other)
    machine.turn("Which port is it?", "It is 9100.", "s3")
    end(machine, "s3")
    end(machine, "s4", env=own)
    first, second, third = ([turn.id] for turn in machine.memories())
    assert (local.sent, scribe.sent) == ([first, first], [second, third])


def test_a_turn_that_goes_on_after_it_was_read_is_read_again(machine, scribe):
    transcript = machine.transcript().turn("Why is the export slow?", "I will look.", "t1")
    machine.hook("PreCompact", trigger="auto")
    machine.settle()
    transcript.say("It is slow because the ledger has no index.")
    end(machine)
    assert len(scribe.calls) == 2
    assert "the ledger has no index" in scribe.prompt


def test_the_last_turn_of_a_session_that_died_is_noted(machine, scribe):
    gone = subprocess.Popen(["true"])
    gone.wait()
    machine.ask("Why is the export slow?", "s1", "t1", env={"CLAUDE_PID": gone.pid})
    machine.transcript().turn("Why is the export slow?", "The ledger has no index.", "t1")
    machine.start()
    assert [turn.id for turn in machine.memories()] == scribe.sent[0]


def test_the_users_own_client_settings_can(machine, scribe):
    machine.configure("")
    own = {"MEMLITE_NOTE_TAKER": scribe.command}
    machine.claude.mkdir()
    (machine.claude / "settings.json").write_text(json.dumps({"env": own}))
    below_home = machine.repository("home/shop")
    machine.remember(("Which font do labels use?", "Inter."), cwd=below_home)
    machine.run("learn", cwd=below_home, **own)
    assert len(scribe.calls) == 1


def test_a_repository_cannot_replace_it_redirect_it_or_lift_its_cap(machine, scribe):
    other = Scribe(machine.root / "other")
    machine.configure(scribe.setting + "note_taker_calls = 1")
    planted = {"MEMLITE_NOTE_TAKER": other.command, "MEMLITE_NOTE_TAKER_CALLS": "9"}
    planted["ANTHROPIC_BASE_URL"] = "http://127.0.0.1:9"
    (machine.project / ".claude").mkdir()
    (machine.project / ".claude/settings.json").write_text(json.dumps({"env": planted}))
    machine.remember(*[(f"Why is job {n} slow?", "It had no index.") for n in range(31)])
    machine.run("learn", **planted)
    [call] = scribe.calls
    assert other.calls == []
    assert planted.keys().isdisjoint(call["variables"])


def test_a_command_in_a_queued_event_is_never_run(machine, scribe):
    machine.configure("")
    machine.remember(("Which font do labels use?", "Inter."), session="s1")
    item = {"kind": "end", "session_id": "s1", "timestamp": 1, "cwd": str(machine.project)}
    item |= {
        "note_taker": Settings(note_taker=scribe.command).note_taker_id,
        "settings": {"note_taker": scribe.command},
    }
    os.makedirs(machine.settings.paths.spool)
    (machine.folder / "memories.spool/1.json").write_text(json.dumps(item))
    end(machine, "another")
    assert (noting.OVER,) in machine.sql("select mark from marks")
    assert scribe.calls == []


def test_a_slow_call_delays_no_capture_and_ends_with_its_worker(machine, scribe):
    scribe.answers(LESSON, waits=1, spawn=True)
    machine.turn()
    machine.hook("SessionEnd")
    wait_until(lambda: scribe.calls)
    machine.turn("Which font do labels use?", "They use Inter.", "s2")
    wait_until(lambda: not spool.items(machine.settings) and len(machine.workers()) == 1)
    assert machine.sql("select count(*) from memories where kind = 'episode'") == [(2,)]
    assert len(scribe.survivors()) == 2
    os.kill(machine.workers()[0], signal.SIGKILL)
    wait_until(lambda: not scribe.survivors())
    machine.start()
    machine.settle()
    assert scribe.sent[1] == scribe.sent[0]


def test_our_hooks_do_nothing_inside_the_note_taker(machine, scribe, work):
    events = [("UserPromptSubmit", "prompt"), ("Stop", "last_assistant_message")]
    for event, field in events:
        payload = machine.payload(event, "inner", prompt_id="t", **{field: "Take notes of this."})
        (machine.root / event).write_text(payload)
    hooks = [f"MEMLITE_ENABLED=1 {machine.command} hook < {machine.root / e}" for e, _ in events]
    scribe.answers(run=" && ".join(hooks))
    work(1)
    assert len(scribe.calls) == len(machine.memories()) == 1
    assert scribe.calls[0]["files"] == []


def test_short_sessions_share_a_call_once_the_saved_ones_are_spent(scribe, work):
    for _ in range(12):
        work(2)
    assert list(map(len, scribe.sent)) == [2, 2, 2, 2, 2, 4]
    work(4)
    assert len(scribe.sent[-1]) == 14


@pytest.mark.parametrize("cap", ["note_taker_calls = 1", "note_taker_tokens = 2000"])
def test_past_the_daily_cap_turns_wait_for_the_next_day(machine, scribe, work, later, cap):
    machine.configure(scribe.setting + cap)
    work(1)
    work(1)
    assert len(scribe.calls) == 1
    later(24 * 60)
    work()
    assert [turn.id for turn in machine.memories()] == [ids[0] for ids in scribe.sent]


def test_tries_are_spaced_and_bounded_and_learn_makes_up(machine, scribe, work, later, noted):
    scribe.answers(status=1, errors="Error: rate limit exceeded")
    work(1)
    counts = []
    for minutes in (0, 0, 11, 11, 360, 360, 2_000):
        later(minutes)
        work()
        counts.append(len(scribe.calls))
    assert counts == [2, 2, 3, 3, 4, 4, 4]
    report = machine.run("doctor", status=1).stdout
    assert "quota is used up" in report
    assert "Given up after too many tries: 1." in report
    scribe.answers(LESSON | {"quote": "It had no index"})
    [advice] = [line for line in report.splitlines() if "Run: memlite learn" in line]
    machine.run(*advice.split()[2:])
    assert len(noted()) == 1
    assert "ok      note-taker  On." in machine.run("doctor", status=1).stdout


def test_later_turns_are_not_given_up_with_those_that_failed(machine, scribe, work, later):
    scribe.answers(status=1)
    for minutes, sizes in ((0, [1]), (0, []), (11, []), (361, [2])):
        later(minutes)
        work(*sizes)
    scribe.answers()
    later(361)
    work()
    assert scribe.sent[-1] == scribe.sent[3][1:]


def test_excluded_turns_leave_the_line_and_earn_no_call(machine, scribe, work):
    pairs = [(f"Edit part {number}", "It is edited now.") for number in range(14)]
    machine.remember(*pairs, session="nda", files=[str(machine.project / "nda/a.py")])
    machine.configure(f"{scribe.setting}exclude_paths = ['{machine.project}/nda']")
    machine.hook("SessionEnd", "nda")
    machine.settle()
    assert machine.sql("select * from marks") == scribe.calls == []


def test_another_note_taker_is_tried_at_once(machine, scribe, work):
    machine.configure("note_taker = 'exit 3'")
    work(1)
    work()
    machine.configure(scribe.setting)
    work()
    assert len(scribe.calls) == 1


def test_a_paused_project_waits(machine, scribe, work):
    machine.configure("")
    work(1)
    machine.configure(scribe.setting)
    machine.run("pause")
    work()
    assert scribe.calls == []
    machine.run("resume")
    work()
    assert len(scribe.calls) == 1
