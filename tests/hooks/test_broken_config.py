"""A config file that cannot be read switches the hooks off, says so, and loses no turn."""

import shutil

import pytest

from memlite_hooks.background import worker
from memlite_hooks.store.sidecars import spool
from tests.support.machine import ANSWER, QUESTION

REFUNDS = ("Which queue do refunds use?", "Refunds use the slow queue.")


def live_turn(machine, session="s1"):
    machine.transcript(session).turn(*REFUNDS, session)
    machine.turn(*REFUNDS, session, session)


@pytest.mark.parametrize(
    "data",
    [
        b"notify = true\nmax_injections = = 2\nrecall = true\n",
        b"notify = true\nexclude_paths = ['a'\n\n",
        b"notify = true\r\n# caf\xe9\r\n",
        "notify = true\nauthor = “me”".encode("utf-16"),
    ],
    ids=["a slip", "not closed", "not UTF-8", "curly quotes"],
)
def test_each_session_is_told_the_line_once_and_is_given_nothing(machine, data):
    machine.remember(("Always use pnpm.", "Understood."), (QUESTION, ANSWER))
    assert "ledger query" in machine.run("hook", "--event=prompt", f"--query={QUESTION}").stdout
    (machine.folder / "config.toml").write_bytes(data)
    for session in ("s1", "s2"):
        reply = machine.hook("SessionStart", session, source="startup")
        assert list(reply) == ["systemMessage"]
        assert "config.toml: " in reply["systemMessage"]
        assert "line 2" in reply["systemMessage"]
        on = {"MEMLITE_RECALL": "true"}
        assert machine.hook("UserPromptSubmit", session, prompt=QUESTION, env=on) == {}
    assert machine.run("hook", "--event=prompt", f"--query={QUESTION}").stdout == ""
    assert "line 2" in machine.run("doctor", status=1).stdout


def test_a_session_that_passed_meanwhile_goes_to_the_store_that_the_mended_file_names(machine):
    machine.configure("db_path = 'work.db'\nredact_patterns = ['slow'")
    live_turn(machine)
    machine.hook("SessionEnd")
    machine.wait_for_workers()
    assert machine.files_holding("refunds") == []
    machine.configure("db_path = 'work.db'\nredact_patterns = ['slow']")
    machine.hook("SessionStart", "next", source="startup")
    machine.store = machine.folder / "work.db"
    assert [m.response for m in machine.memories()] == ["Refunds use the [REDACTED:custom] queue."]
    assert list((machine.folder / "held").iterdir()) == []


def test_an_older_event_does_not_read_the_transcript_without_the_rules(machine):
    with machine.keep_workers_out():
        machine.hook("SessionStart", source="startup")
        machine.wait_for_workers()
    machine.configure("redact_patterns = ['slow'")
    live_turn(machine)
    worker.run(machine.settings)
    assert len(spool.items(machine.settings)) == 1
    assert machine.files_holding("slow queue") == []


def test_the_file_is_parsed_once_for_each_change(machine):
    def ask():
        payload = machine.payload("UserPromptSubmit", f"s{next(sessions)}", prompt=QUESTION)
        done = machine.run("hook", stdin=payload, PYTHONPROFILEIMPORTTIME=1)
        return "ledger" in done.stdout, "tomllib" in done.stderr

    sessions = iter(range(9))
    machine.remember((QUESTION, ANSWER))
    machine.configure("max_injections = 1")
    assert [ask(), ask()] == [(True, True), (True, False)]
    machine.configure("max_injections = 0")
    assert [ask(), ask()] == [(False, True), (False, False)]
    (machine.folder / "config.parsed.json").write_text('{"digest": ')
    assert ask() == (False, True)


def test_the_parsed_copy_goes_with_the_file(machine):
    machine.configure("redact_patterns = ['quokkafjord']")
    machine.run("stats")
    assert "config.parsed.json" in machine.files_holding("quokkafjord")
    (machine.folder / "config.toml").unlink()
    machine.run("stats")
    assert machine.files_holding("quokkafjord") == []


def test_what_the_last_good_file_kept_out_stays_out_and_the_fault_is_still_told(machine):
    machine.configure(rule := f"exclude_paths = ['{machine.project}']")
    assert machine.hook("SessionStart", source="startup") == {}
    machine.configure(f"{rule}\nmax_injections = = 2")
    assert "line 2" in machine.hook("SessionStart", "s2", source="startup")["systemMessage"]
    live_turn(machine)
    (machine.folder / "config.toml").unlink()
    assert "Skipped 1: made while memlite was paused or off" in machine.run("import").stdout
    assert machine.memories() == []


def test_forget_reaches_a_held_turn(machine):
    machine.configure("max_injections = = 2")
    live_turn(machine)
    assert "Events held" in machine.run("doctor", status=1).stdout
    machine.configure("")
    assert "Forgot 1 memory" in machine.run("forget", "--days", 1, "--yes").stdout
    machine.hook("SessionEnd")
    assert machine.memories() == []


def test_a_held_session_whose_store_is_out_of_reach_holds_up_no_other(machine):
    machine.configure("max_injections = = 2")
    machine.turn(*REFUNDS, "away", env={"MEMLITE_DB_PATH": machine.root / "volume" / "m.db"})
    shutil.rmtree(machine.root / "volume")
    (machine.root / "volume").write_text("in the way")
    machine.configure("")
    machine.turn()
    assert [memory.response for memory in machine.memories()] == [ANSWER]
    assert "a held session has to wait" in machine.log()
