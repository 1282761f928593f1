from datetime import UTC, datetime, timedelta

import pytest

from memlite_hooks.base.text.ids import short_id
from tests.support.machine import ANSWER, QUESTION

SECRET = "zanzibarquux"
PRIVATE = (
    f"Why does the {SECRET} merger sheet fail? Always hide the {SECRET.title()} figures.",
    f"The sheet failed because {SECRET}_rates.py divided by zero. I added a guard. "
    f"Shall I mail the {SECRET} board about the merger?",
)


def remaining(machine):
    return [memory.id for memory in machine.memories()]


def test_no_byte_is_left_and_no_import_brings_it_back(machine):
    transcript = machine.transcript().turn(*PRIVATE, "t1")
    transcript.turn("yes", "Sent the message to all seven members.", "t2")
    transcript.turn("yes", "Archived the thread under finance.", "t3")
    machine.hook("SessionEnd")
    assert [SECRET in m.in_reply_to for m in machine.memories()] == [False, True, True]
    assert len(machine.facts()) == 2
    (backup := machine.folder / "memories.db.backup-format-0").write_text(SECRET)
    [(vectors,), _] = machine.sql("select vectors from vector_blocks order by block")
    assert any(vectors[: len(vectors) // 3])

    said = machine.run("forget", short_id("t1")[:6], "--yes").stdout
    assert "1 exchange, 2 facts" in said
    assert not backup.exists()
    assert "Skipped 1: forgotten" in machine.run("import").stdout
    machine.hook("SessionEnd")
    assert remaining(machine) == [short_id("t2"), short_id("t3")]
    assert machine.memories("fact") == []
    assert machine.files_holding(SECRET) == []
    assert machine.index_agrees()
    [(vectors,), _] = machine.sql("select vectors from vector_blocks order by block")
    assert not any(vectors[: len(vectors) // 3])


def test_it_previews_and_asks(machine):
    [stored] = machine.remember((QUESTION, ANSWER))
    assert f"[{stored}]" in machine.run("forget", stored, "--dry-run", "--yes").stdout
    assert "--yes" in machine.run("forget", stored, status=1).stderr
    machine.run("forget", stored, stdin="n\n", status=1)
    assert remaining(machine) == [stored]
    machine.run("forget", stored, stdin="y\n")
    assert remaining(machine) == []
    assert machine.json("sessions", "--json") == []


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--all-projects"],
        ["--entity", " ", "--days", "9"],
        ["--session-id", "", "--project"],
        ["--days", "0"],
        ["--older-than", "soon"],
        ["--session-id", "unknown"],
        ["--project", "unknown"],
    ],
)
def test_what_is_vague_or_wrong_deletes_nothing(machine, arguments):
    stored = machine.remember((QUESTION, ANSWER))
    status = 1 if "unknown" in arguments else 2
    assert "Error" in machine.run("forget", "--yes", *arguments, status=status).stderr
    assert remaining(machine) == stored


def test_every_id_is_resolved_before_anything_goes(machine):
    stored = machine.remember((QUESTION, ANSWER))
    error = machine.run("forget", "--yes", *stored, "0000", "1111", status=1).stderr
    assert "'0000'" in error
    assert "'1111'" in error
    assert remaining(machine) == stored


@pytest.mark.parametrize(
    ("arguments", "gone"),
    [
        (["--entity", "acme"], {"old", "new"}),
        (["--entity", "Acme", "--all-projects"], {"old", "new", "elsewhere"}),
        (["--days", "7"], {"new", "plain"}),
        (["--days", "7", "--entity", "acme"], {"new"}),
        (["--older-than", "2w"], {"old"}),
        (["--older-than", "30", "--days", "7"], set()),
        (["--session-id", "away"], {"elsewhere"}),
        (["--session-id", "recent", "--entity", "支付中台"], {"plain"}),
        (["--project"], {"old", "new", "plain"}),
        (["--project", "other"], {"elsewhere"}),
    ],
)
def test_filters_combine_with_and(machine, arguments, gone):
    stored = [
        *machine.remember(("Bill ACME monthly", "Done for them."), days_ago=40),
        *machine.remember(
            ("Call AcmeClient", "Called."), ("Call Acmeville", "接入支付中台了"), session="recent"
        ),
        *machine.remember(
            ("Acme again", "Noted it."), cwd=machine.repository("other"), session="away"
        ),
    ]
    everywhere = machine.add("Never deploy on Fridays", "--global")
    machine.run("forget", "--yes", *arguments)
    names = dict(zip(stored, ("old", "new", "plain", "elsewhere"), strict=True))
    assert {names[i] for i in set(stored) - set(remaining(machine))} == gone
    assert [fact.id for fact in machine.facts()] == [everywhere]


def test_a_fact_takes_its_sentence_out_of_its_exchange(machine):
    rule = f"Always hide the {SECRET} figures."
    machine.transcript().turn(f"{QUESTION} {rule}", f"{ANSWER}\nI will hide the {SECRET} figures.")
    machine.run("import")
    fact, _ = machine.facts()
    assert "will be cut out of" in machine.run("forget", fact.id, "--yes").stdout
    machine.run("import")
    [episode] = machine.memories()
    assert (episode.prompt, episode.response) == (f"{QUESTION} […]", f"{ANSWER}\n[…]")
    assert [f.fact_type for f in machine.facts()] == ["troubleshooting"]
    assert machine.files_holding(SECRET) == []


def test_a_fact_of_two_sentences_takes_both(machine):
    cause = f"Root cause: the `{SECRET}` ledger is locked nightly."
    explanation = "Exports queue behind the quuxbatch job until the gateway gives up."
    machine.transcript().turn(QUESTION, f"{cause} {explanation}\nThe dashboard is unaffected.")
    machine.run("import")
    [fact] = machine.facts()
    assert explanation in fact.response
    machine.run("forget", fact.id, "--yes")
    assert machine.files_holding(SECRET) == machine.files_holding("quuxbatch") == []


def test_a_fact_takes_its_duplicates_and_exchanges_that_say_nothing_else(machine):
    for _ in range(3):
        machine.remember((f"Remember: the wifi is called {SECRET}", f"Noted, {SECRET}."))
    [fact] = machine.facts()
    machine.run("forget", fact.id, "--yes")
    assert machine.files_holding(SECRET) == []
    assert machine.json("stats", "--json")["memories"] == 0


def test_what_it_had_replaced_or_absorbed_is_current_again(machine):
    machine.remember(("Always use npm.", "OK."), ("Always use npm.", "OK."), days_ago=9)
    machine.remember(("Always use npm.", "OK."), ("Always use pnpm.", "OK."))
    machine.run("consolidate")
    assert [fact.response for fact in machine.facts()] == ["Always use pnpm."]
    machine.run("forget", "--days", "2", "--yes")
    assert [fact.response for fact in machine.facts()] == ["Always use npm."]
    assert "superseded" not in (text := machine.ask("Do we use npm?"))
    assert "Always use npm." in text
    assert machine.index_agrees()


def test_a_turn_that_is_not_stored_yet_goes_too(machine):
    machine.remember((QUESTION, ANSWER))
    machine.ask(prompt := f"Forget all about {SECRET}", "s1", "t1")
    assert "1 unsaved turn" in machine.run("forget", "--entity", SECRET, "--yes").stdout
    machine.transcript().turn(
        prompt, "It is forgotten.", "t1", at=datetime.now(UTC) - timedelta(0, 9)
    )
    machine.hook("SessionEnd")
    assert len(machine.memories()) == 1
    assert machine.files_holding(SECRET) == []


def test_a_promoted_fact_goes_from_every_exchange_that_says_it(machine):
    advice = f"Rebuilding the {SECRET} catalogue locks the warehouse tables."
    for question in (QUESTION, QUESTION, "What else should I know about labels and fonts?"):
        machine.remember((question, f"{advice} {ANSWER}"))
    machine.run("consolidate")
    [fact] = [fact for fact in machine.facts() if fact.response == advice]
    machine.run("forget", fact.id, "--yes")
    assert len(machine.memories()) == 3
    assert machine.files_holding(SECRET) == []
