"""Several events waiting at once, as after a lock or an outage."""

from memlite_hooks.background import worker
from memlite_hooks.privacy import personal
from memlite_hooks.store.sidecars import spool
from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION

PASSWORD = fakes.password()
TURNS = [
    (QUESTION, ANSWER),
    (f"Connect with DB_PASSWORD={PASSWORD}", f"I put {PASSWORD} into the file."),
    ("Which queue do refunds use?", "Refunds use the slow queue."),
]
MASKED = "I put [REDACTED:password] into the file."


def responses(machine):
    return [memory.response for memory in machine.memories()]


def test_a_repeated_stop_behind_the_bookmark(machine):
    with machine.keep_workers_out():
        for number, pair in enumerate(TURNS):
            machine.transcript().turn(*pair, f"t{number}")
            machine.turn(*pair, turn=f"t{number}")
            machine.stop(pair[1], turn=f"t{number}")
        machine.wait_for_workers()
    machine.hook("SessionEnd")
    assert responses(machine) == [ANSWER, MASKED, TURNS[2][1]]


def test_a_client_without_prompt_ids(machine):
    with machine.keep_workers_out():
        for prompt, answer in TURNS:
            machine.hook("UserPromptSubmit", prompt=prompt)
            machine.transcript().add("user", prompt).say(answer)
            machine.hook("Stop", last_assistant_message=answer)
        machine.wait_for_workers()
    machine.hook("SessionEnd")
    assert responses(machine) == [ANSWER, MASKED, TURNS[2][1]]


def test_an_answer_masked_during_an_outage_is_not_doubled(machine):
    prompt = f"Log in as admin with {PASSWORD} please"
    machine.folder.mkdir()
    machine.store.write_bytes(b"ruined" * 1000)
    machine.transcript().turn(prompt, TURNS[1][1], "t1")
    machine.turn(prompt, TURNS[1][1], turn="t1")
    machine.wait_for_workers()
    machine.store.unlink()
    machine.hook("SessionEnd")
    assert responses(machine) == [MASKED]


def test_a_secret_named_only_in_an_early_stop_leaves_the_prompt_too(machine):
    prompt, answer = f"Put {PASSWORD} in the env file", f"It now has DB_PASSWORD={PASSWORD}"
    transcript = machine.transcript().prompt(prompt, "t1")
    machine.turn(prompt, answer, turn="t1")
    machine.settle()
    transcript.say(answer)
    machine.hook("SessionEnd")
    assert [memory.prompt for memory in machine.memories()] == [
        "Put [REDACTED:password] in the env file"
    ]
    assert machine.files_holding(PASSWORD) == []


def test_one_failing_turn_holds_back_no_other(machine, monkeypatch):
    monkeypatch.setattr(personal, "_recognizers", lambda: 1 / 0)
    for number, pair in enumerate([(f"Write to {fakes.address()}", "Sent."), TURNS[0], TURNS[2]]):
        with machine.keep_workers_out():
            machine.transcript().turn(*pair, f"t{number}")
            machine.turn(*pair, turn=f"t{number}")
            machine.wait_for_workers()
        worker.run(machine.settings)
    assert responses(machine) == [ANSWER, TURNS[2][1]]
    assert len(spool.set_aside_items(machine.settings)) == 1


def test_an_unreadable_item_holds_back_no_other(machine):
    (machine.folder / "memories.spool" / "0.json").mkdir(parents=True)
    machine.turn()
    assert responses(machine) == [ANSWER]
