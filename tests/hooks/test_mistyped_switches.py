import pytest

from tests.support.machine import ANSWER, QUESTION


@pytest.mark.parametrize(
    "variable",
    [
        {"MEMLITE_ENABLED": "flase"},
        {"MEMLITE_CAPTURE": "nope"},
        {"MEMLITE_ENABLE": "0"},
        {"MEMLITE_DISABLED": "1"},
        {"MEMLITE_EXCLUDE_PATHS": "~/clients"},
    ],
)
def test_a_mistyped_variable_means_off_and_is_named(machine, variable):
    [name] = variable
    assert name in machine.hook("SessionStart", source="startup", env=variable)["systemMessage"]
    machine.transcript().turn(QUESTION, ANSWER, "t1")
    machine.turn(turn="t1", env=variable)
    machine.run("import")
    assert machine.memories() == []
    assert machine.files_holding("ledger query") == []


@pytest.mark.parametrize(("meant", "stored"), [("false", 0), ("true", 1)])
def test_a_mistyped_switch_in_the_file_holds_turns_until_it_is_corrected(machine, meant, stored):
    machine.configure('enabled = "flase"')
    assert "enabled in" in machine.hook("SessionStart", source="startup")["systemMessage"]
    machine.transcript().turn(QUESTION, ANSWER, "t1")
    machine.turn(turn="t1")
    assert machine.memories() == []
    machine.configure(f"enabled = {meant}")
    machine.hook("SessionStart", "next")
    assert len(machine.memories()) == stored


def test_a_mistyped_recall_switch_gives_nothing(machine):
    machine.remember((QUESTION, ANSWER))
    assert machine.ask(QUESTION, env={"MEMLITE_RECALL": "flase"}) == ""
