import os
import time
from concurrent.futures import ThreadPoolExecutor

from memlite_hooks.store.sidecars import spool
from tests.support.machine import ANSWER, QUESTION


def test_a_memory_is_shown_once_until_compaction_or_clear(machine):
    machine.remember((QUESTION, ANSWER))
    assert [bool(machine.ask(QUESTION, "s1")) for _ in range(5)] == [True] + [False] * 4
    machine.hook("SessionStart", source="resume")
    assert not machine.ask(QUESTION, "s1")
    for source in ("compact", "clear"):
        machine.hook("SessionStart", source=source)
        assert machine.ask(QUESTION, "s1")


def test_a_sessions_own_turns_come_back_only_after_compaction(machine):
    machine.turn()
    machine.settle()
    assert not machine.ask(QUESTION, "s1")
    machine.hook("SessionStart", source="compact")
    assert "ledger query" in machine.ask(QUESTION, "s1")


def test_hooks_registered_twice_inject_and_store_once(machine):
    machine.remember((QUESTION, ANSWER))
    with ThreadPoolExecutor() as pool:
        injections = list(pool.map(lambda _: machine.ask(QUESTION, "s1", "t1"), range(2)))
        list(pool.map(lambda _: machine.stop("The ledger index fixed it."), range(2)))
    assert sorted(map(bool, injections)) == [False, True]
    assert [(m.prompt, m.response) for m in machine.memories()[1:]] == [
        (QUESTION, "The ledger index fixed it.")
    ]


def test_a_task_notification_is_not_a_prompt(machine):
    machine.remember((QUESTION, ANSWER))
    assert not machine.ask(f"<task-notification><result>{QUESTION}</result></task-notification>")
    assert "ledger query" in machine.ask(f"<result>{QUESTION}</result>")


def test_writes_failing_for_days_are_reported_once_a_session(machine):
    machine.remember((QUESTION, ANSWER))
    machine.store.write_bytes(b"ruined" * 1000)
    machine.turn()
    machine.wait_for_workers()
    assert machine.hook("UserPromptSubmit", "early", prompt="hello") == {}
    for item in spool.items(machine.settings):
        os.utime(item, (time.time() - 3 * 86_400,) * 2)
    replies = [machine.hook("UserPromptSubmit", "s2", prompt=f"hello {n}") for n in range(3)]
    assert "memlite doctor" in replies[0]["systemMessage"]
    assert replies[1:] == [{}, {}]
    assert "memlite doctor" in machine.hook("SessionStart", "s3", source="startup")["systemMessage"]
    assert machine.hook("UserPromptSubmit", "s3", prompt="hello") == {}


def test_a_fork_finds_its_parent_beside_a_transcript_with_a_bad_time(machine):
    machine.transcript("odd").add("assistant", timestamp="2026-13-45T00:00:00Z")
    machine.transcript("parent").turn(QUESTION, ANSWER, turnPromptId="t1")
    machine.hook("SessionStart", "fork", source="fork", seconds_since_last_response=0)
    machine.run("import")
    assert machine.ask(QUESTION, "other")
    assert not machine.ask(QUESTION, "fork")
