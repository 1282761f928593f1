"""No turn is lost, doubled or given another's answer."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from memlite_hooks.background import worker
from memlite_hooks.base import jsonl
from memlite_hooks.memory.capture import catchup, exchanges
from memlite_hooks.store.sidecars import spool
from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION

OTHER = ("Which queue do refunds use?", "Refunds use the slow queue.")


def texts(machine):
    return [(memory.prompt, memory.response) for memory in machine.memories()]


def test_a_turn_with_no_transcript(machine):
    machine.turn()
    [memory] = machine.memories()
    assert (memory.prompt, memory.response) == (QUESTION, ANSWER)
    assert (memory.session_id, memory.project, memory.branch) == ("s1", "shop", "main")
    assert "ledger query" in machine.ask("the invoice export is timing out again")


def test_stop_arrives_before_the_answer_is_in_the_transcript(machine):
    answer = f"{ANSWER} Your token is {fakes.github_token()}"
    machine.ask(QUESTION, "s1", "t1")
    transcript = machine.transcript().prompt(QUESTION, "t1").say("Let me look.", "tool_use")
    machine.stop(answer)
    [early] = machine.memories()
    assert early.response == f"Let me look.\n\n{ANSWER} Your token is [REDACTED:token]"

    transcript.tool("Edit", file_path=str(machine.project / "db/ledger.sql"))
    transcript.say("The plan shows a sequential scan.").say(answer)
    machine.hook("SessionEnd")
    [late] = machine.memories()
    assert late.id == early.id
    assert late.files == ["db/ledger.sql"]
    assert late.response.count(ANSWER) == 1
    assert machine.search("sequential scan") == [late.id]


def test_an_answer_that_never_reaches_the_transcript_is_kept(machine):
    machine.transcript().prompt(QUESTION, "t1").say("Let me look.", "tool_use")
    machine.turn(turn="t1")
    machine.hook("SessionEnd")
    assert texts(machine) == [(QUESTION, f"Let me look.\n\n{ANSWER}")]


def test_an_answer_with_a_secret_is_not_doubled(machine):
    answer = f"{ANSWER} Mail {fakes.address()} the key {fakes.github_token()}"
    machine.transcript().turn(QUESTION, answer, "t1")
    machine.turn(answer=answer, turn="t1")
    assert texts(machine) == [
        (QUESTION, f"{ANSWER} Mail [REDACTED:email] the key [REDACTED:token]")
    ]


def test_an_interrupted_prompt_never_gets_the_next_answer(machine):
    machine.ask(OTHER[0], "s1", "a")
    machine.turn(turn="b")
    assert texts(machine) == [(QUESTION, ANSWER)]


@pytest.mark.parametrize("event", ["Stop", "PreCompact", "SessionStart", "SessionEnd"])
def test_turns_without_a_stop_are_caught_up_once(machine, event):
    transcript = machine.transcript().prompt(OTHER[0]).say("Refunds use the", None).interrupt()
    transcript.prompt("Now add VAT.").add("assistant", "API Error: 429", isApiErrorMessage=True)
    transcript.prompt(QUESTION, "t1")
    transcript.add("attachment", attachment={"type": "queued_command", "prompt": "Use tabs."})
    transcript.say(ANSWER)
    for _ in range(2):
        machine.hook(event, prompt_id="t1", last_assistant_message=ANSWER)
        assert texts(machine) == [
            (OTHER[0], "Refunds use the"),
            ("Now add VAT.", ""),
            (f"{QUESTION}\n\nUse tabs.", ANSWER),
        ]


def test_a_message_typed_mid_turn_with_no_transcript(machine):
    machine.ask(QUESTION, "s1", "t1")
    machine.turn("Use tabs.", turn="t1")
    assert texts(machine) == [(f"{QUESTION}\n\nUse tabs.", ANSWER)]


def test_a_blocked_stop_adds_to_the_same_memory(machine):
    machine.turn(turn="t1")
    machine.stop("I also fixed the lint error.", stop_hook_active=True)
    assert texts(machine) == [(QUESTION, f"{ANSWER}\n\nI also fixed the lint error.")]


def test_a_client_without_prompt_ids_agrees_with_import(machine):
    machine.hook("UserPromptSubmit", prompt=QUESTION)
    machine.transcript().add("user", QUESTION).say(ANSWER)
    machine.hook("Stop")
    machine.settle()
    assert "Skipped 1: already stored" in machine.run("import").stdout
    assert texts(machine) == [(QUESTION, ANSWER)]


def test_another_session_catches_up_one_that_died(machine):
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        pass
    machine.ask(QUESTION, "s1", "t1", env={"CLAUDE_PID": gone.pid})
    machine.transcript().prompt(QUESTION, "t1").say(ANSWER, "tool_use")
    machine.hook("SessionStart", "next", source="startup")
    assert texts(machine) == [(QUESTION, ANSWER)]
    assert list((machine.folder / "memories.prompts").iterdir()) == []


def test_a_power_cut_that_loses_the_spool_loses_no_turn(machine):
    transcript = machine.transcript().turn(*OTHER, "t0")
    machine.turn(*OTHER, turn="t0")
    assert texts(machine) == [OTHER]
    with machine.keep_workers_out():
        transcript.turn(QUESTION, ANSWER, "t1")
        machine.turn(turn="t1")
        machine.wait_for_workers()
        [item] = spool.items(machine.settings)
        open(item, "w").close()
    machine.hook("SessionStart", "next", source="startup")
    assert texts(machine) == [OTHER, (QUESTION, ANSWER)]


def test_a_running_turn_of_another_session_is_left_to_finish(machine):
    machine.ask(OTHER[0], "busy", "b1")
    machine.transcript("busy").prompt(OTHER[0], "b1").say("Let me look.", "tool_use")
    machine.turn()
    assert texts(machine) == [(QUESTION, ANSWER)]
    machine.ask("A prompt that is never answered")
    assert machine.json("stats", "--json")["pending"] == 0


def test_a_long_transcript_is_read_from_its_bookmark(machine, monkeypatch):
    transcript = machine.transcript().turn(*OTHER)
    for _ in range(50):
        transcript.add("progress", "x" * 1_000_000)
    transcript.turn("Which region hosts the shop?", "Frankfurt hosts it.")
    machine.hook("PreCompact")
    machine.settle()
    transcript.turn(QUESTION, ANSWER, "t1")
    parsed = []
    parse = jsonl._parse
    monkeypatch.setattr(jsonl, "_parse", lambda line: parsed.append(len(line)) or parse(line))
    with machine.keep_workers_out():
        machine.turn(turn="t1")
        machine.wait_for_workers()
    worker.run(machine.settings)
    assert 0 < sum(parsed) < 10_000
    assert len(texts(machine)) == 3


def test_a_replaced_transcript_is_read_from_the_start(machine):
    transcript = machine.transcript().turn(*OTHER).turn(QUESTION, ANSWER)
    machine.hook("PreCompact")
    machine.settle()
    transcript.path.unlink()
    transcript.turn("Which region hosts the shop?", "Frankfurt hosts it.")
    machine.hook("PreCompact")
    assert len(texts(machine)) == 3


def test_a_clock_that_jumps_loses_nothing(machine):
    transcript, now = machine.transcript(), datetime.now(UTC)
    for number, years in enumerate([30, 0, -30, 0]):
        turn = (f"Which queue does step {number} use?", "It uses the slow queue.")
        transcript.turn(*turn, f"t{number}", at=now + timedelta(days=365 * years))
        machine.turn(*turn, turn=f"t{number}")
    assert len(texts(machine)) == 4
    assert "slow queue" in machine.ask("Which queue does step 0 use?")
    assert machine.log() == ""


def test_eight_sessions_stop_at_once_on_a_new_store(machine):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: machine.turn(f"{QUESTION} ({n})", session=f"s{n}"), range(8)))
    assert sorted(texts(machine)) == [(f"{QUESTION} ({n})", ANSWER) for n in range(8)]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_process_is_left_after_fifty_turns(machine):
    seen = set()
    for number in range(50):
        machine.turn(f"{QUESTION} ({number})")
        seen.update(machine.workers())
    assert len(texts(machine)) == 50
    assert seen
    assert machine.workers() == []


def test_each_item_keeps_the_settings_it_was_captured_under(machine):
    token = fakes.github_token()
    with machine.keep_workers_out():
        machine.turn(f"{QUESTION} {token}", session="raw", env={"MEMLITE_FILTER_SENSITIVE": "off"})
        machine.wait_for_workers()
    machine.turn(f"{QUESTION} {token}")
    assert [p for p, _ in texts(machine)] == [f"{QUESTION} {token}", f"{QUESTION} [REDACTED:token]"]


def test_an_item_that_always_fails_is_set_aside_and_the_rest_go_on(machine, monkeypatch):
    with machine.keep_workers_out():
        machine.turn(f"Poison for {fakes.address()}", session="bad")
        machine.turn()
        machine.wait_for_workers()
    tries, process = [], catchup.process

    def failing(db, item, settings):
        if item.session_id == "bad":
            tries.append(item)
            raise ValueError(item.prompts[0].text)
        process(db, item, settings)

    monkeypatch.setattr(catchup, "process", failing)
    worker.run(machine.settings)
    assert len(tries) == 3
    assert texts(machine) == [(QUESTION, ANSWER)]
    stats = machine.json("stats", "--json")
    assert (stats["pending"], stats["set_aside"]) == (0, 1)
    assert "set aside: ValueError" in machine.log()
    assert machine.files_holding(fakes.address()) == []
    machine.run("doctor", "--fix", status=1)
    assert len(texts(machine)) == 2


def test_ok_is_dropped_but_yes_is_kept_with_its_question(machine):
    machine.turn("ok", "Done.")
    machine.turn(QUESTION, "The ledger is scanned. Shall I partition the ledger table by month?")
    machine.turn("yes", "It now has twelve parts, and the job takes four seconds.")
    _, agreed = machine.memories()
    assert (agreed.prompt, agreed.in_reply_to) == (
        "yes",
        "Shall I partition the ledger table by month?",
    )
    assert "partition the ledger" in agreed.exchange_core
    assert agreed.id in machine.search("partition by month")


def test_a_batch_is_bounded_by_count_and_size(machine):
    class Sized:
        def __init__(self, size):
            self.source_size = size

    sizes = [1] * (exchanges.BATCH_EXCHANGES + 1) + [exchanges.BATCH_CHARS, 1]
    assert list(map(len, exchanges.in_batches(map(Sized, sizes)))) == [
        exchanges.BATCH_EXCHANGES,
        2,
        1,
    ]
