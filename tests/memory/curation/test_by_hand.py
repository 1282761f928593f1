import re
import sys

import pytest

from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION


def test_an_added_fact_is_redacted_typed_dated_and_recalled(machine):
    token = fakes.github_token()
    added = machine.add(f"Always deploy the ledger with {token}", "--title", f"Deploy {token}")
    fact = machine.json("show", added, "--json")
    assert (fact["kind"], fact["fact_type"], fact["project"]) == ("fact", "rule", "shop")
    assert machine.files_holding(token[4:]) == []
    assert f"[{added}]" in machine.ask("How do I deploy the ledger?")
    dated = machine.json(
        "add", "--json", "--type", "decisions", "-", stdin="下周五上线".encode("utf-16")
    )
    assert re.fullmatch(r"下周五 \(\d{4}-\d\d-\d\d\)上线", dated["response"])
    assert machine.json("stats", "--json")["sessions"] == 0


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([" "], "empty"),
        (["<private>plum</private>"], "<private>"),
        (["x" * 60_001], "limit"),
        (["text", "--importance", "nan"], "0 to 1"),
        (["text", "--type", "gossip"], "decision"),
    ],
)
def test_bad_input_names_the_cause(machine, arguments, advice):
    assert advice in machine.run("add", *arguments, status=1 if len(arguments) == 1 else 2).stderr
    assert machine.memories("fact") == []


def test_a_pin_lifts_a_memory_over_the_importance_threshold(machine):
    added = machine.add("Labels are printed in Inter", "--importance", "0.1")
    assert machine.ask("What are labels printed in?") == ""
    machine.run("pin", added)
    assert f"[{added}]" in machine.ask("What are labels printed in?")


def test_a_pin_does_not_keep_a_turn_from_being_completed(machine):
    transcript = machine.transcript().turn(QUESTION, "Let me read the ledger code.")
    machine.run("import")
    machine.run("pin", machine.memories()[0].id)
    transcript.say(ANSWER)
    machine.run("import")
    [memory] = machine.memories()
    assert (memory.pinned, memory.response.endswith(ANSWER)) == (True, True)


def test_a_pinned_fact_and_its_exchange_take_one_place(machine):
    machine.remember((QUESTION, ANSWER))
    machine.run("pin", machine.facts()[0].id)
    assert len(machine.search("invoice export")) == machine.ask(QUESTION).count("\n[") == 1


def test_a_global_fact_is_available_in_every_project(machine):
    [episode] = machine.remember((QUESTION, ANSWER))
    [fact], other = machine.facts(), machine.repository("other")
    assert fact.id in machine.run("edit", episode, "--global", status=1).stderr
    assert machine.ask(QUESTION, cwd=other) == ""
    machine.run("edit", fact.id, "--global")
    assert f"[{fact.id}]" in machine.ask(QUESTION, cwd=other)
    assert fact.id in machine.run("knowledge", cwd=other).stdout
    machine.run("edit", fact.id, "--local")
    assert machine.search("invoice", cwd=other) == []
    assert machine.index_agrees()


def test_an_edit_leaves_no_old_text_and_outlives_an_import(machine):
    transcript = machine.transcript().turn(QUESTION, f"{ANSWER} Ask the xylophonist.")
    machine.run("import")
    [episode] = machine.memories()
    assert machine.files_holding("xylophon") and machine.facts()
    machine.run("edit", episode.id, "The export was throttled upstream.", "--importance", "0.9")
    transcript.say("And more.")
    machine.run("import")
    [edited] = machine.memories()
    assert (edited.response, edited.importance_score) == ("The export was throttled upstream.", 0.9)
    assert machine.files_holding("xylophon") == machine.facts() == []
    assert machine.search("throttled") == [episode.id]


def test_an_edited_fact_overrules_the_exchange_that_it_came_from(machine):
    machine.remember(("the staging port is 8000", "Understood."))
    [fact] = machine.facts()
    for port in (9100, 9200):
        machine.run("edit", fact.id, f"the staging port is {port}")
    first, second = machine.ask("Is the staging port 8000?").split("\n")[2:-1]
    assert "9200" in first
    assert "8000" in second and "superseded" in second
    machine.run("forget", fact.id, "--yes")
    assert machine.memories() == machine.memories("fact") == []


def test_with_only_an_id_it_opens_the_editor(machine):
    added = machine.add("Labels are printed in Inter")
    assert "TEXT" in machine.run("edit", added, status=1, EDITOR="", VISUAL="").stderr
    script = machine.root / "editor.py"
    script.write_text("import sys; open(sys.argv[1], 'w').write('Labels use Lato')")
    machine.run("edit", added, VISUAL=f"{sys.executable} {script}")
    assert machine.facts()[0].response == "Labels use Lato"


def test_undoing_an_edit_brings_its_fact_back(machine):
    [exchange] = machine.remember((QUESTION, ANSWER))
    machine.run("edit", exchange, "No idea.")
    assert machine.facts() == []
    machine.run("edit", exchange, ANSWER)
    assert len(machine.facts()) == 1


def test_a_turn_with_another_importance_still_gains_the_rest_of_its_answer(machine):
    transcript = machine.transcript()
    transcript.turn("Why does the export time out?", "The ledger query has no index.", "t1")
    machine.run("import")
    [turn] = machine.memories()
    machine.run("edit", turn.id, "--importance", "0.95")
    transcript.say("I added one on the account column.")
    machine.run("import")
    [turn] = machine.memories()
    assert (turn.importance_score, "account column" in turn.response) == (0.95, True)


def test_text_in_another_encoding_is_refused_and_not_garbled(machine):
    assert "UTF-8" in machine.run("add", "-", stdin="Café".encode("cp1252"), status=1).stderr
