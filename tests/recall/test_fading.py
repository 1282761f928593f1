from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.agents import registry
from memlite_hooks.base.project import identify
from memlite_hooks.recall import gate, injection, strength
from memlite_hooks.recall.session import Session
from memlite_hooks.store import connection, usage, writable
from tests.support.machine import ANSWER, QUESTION

DAY = strength.DAY_MS


@given(st.integers(1, 2_000), st.floats(0, 0.9), st.integers(0, 50))
def test_strength_falls_with_time_and_less_so_with_importance_and_use(days, importance, uses):
    value = strength.at(days * DAY, importance, 0.1, uses, 0)
    assert 0 < strength.at((days + 1) * DAY, importance, 0.1, uses, 0) < value < 1
    assert strength.at(days * DAY, importance, 0.1, uses + 1, 0) > value
    assert strength.at(days * DAY, importance + 0.1, 0.1, uses, 0) > value
    assert strength.at(-DAY, importance, 0.1, uses, 0) == 1


def test_no_number_of_injections_counts_as_much_as_one_opening(machine):
    injected, opened = machine.remember((QUESTION, ANSWER), (QUESTION, ANSWER), days_ago=100)
    machine.run("show", opened)
    with closing(writable.open_writer(str(machine.store))) as db:
        for session in range(100):
            usage.record_injected(db, str(session), [injected], 0)
    first, second = machine.memories()
    assert (first.access_count, first.last_accessed, second.access_count) == (0, None, 1)
    later = second.last_accessed + 30 * DAY
    unused = strength.at(later, first.importance_score, 0.1, 0, first.timestamp)
    assert unused < strength.of(first, later) < strength.of(second, later)


def test_the_worker_counts_an_injection_once(machine):
    machine.remember((QUESTION, ANSWER))
    machine.turn(QUESTION, "As noted before.")
    machine.hook("SessionEnd")
    assert machine.memories()[0].decay_rate == 0.097


def weak_prompt(machine):
    """One that passes the gate by less than a faded memory needs."""
    fillers = "kettle garden violin harbour pencil ladder window meadow".split()
    with closing(connection.open_reader(str(machine.store))) as db:
        for count in range(len(fillers)):
            prompt = " ".join(["invoice export", *fillers[:count]])
            ranking = injection.rank(db, prompt, identify(str(machine.project)), machine.settings)
            if 0 < gate.confidence(ranking) < 0.8 * gate.FADED_MARGIN:
                return prompt
    pytest.fail("no prompt is a weak match")


def test_a_faded_memory_needs_a_stronger_match(machine):
    [old] = machine.remember((QUESTION, ANSWER), days_ago=700)
    weak = weak_prompt(machine)
    assert machine.ask(weak) == ""
    assert f"[{old}]" in machine.ask("How did we fix the invoice export last year?")
    assert f"[{old}]" in machine.ask(QUESTION)
    machine.run("pin", old)
    assert f"[{old}]" in machine.ask(weak)
    machine.run("unpin", old)
    assert machine.ask(weak) == ""
    machine.run("show", old)
    assert f"[{old}]" in machine.ask(weak)


def test_a_rule_does_not_fade(machine):
    machine.remember(
        ("Always run the invoice export against the ledger replica.", "Understood."), days_ago=700
    )
    assert "ledger replica" in machine.ask(weak_prompt(machine))


def test_near_the_sessions_budget_only_a_strong_match_passes(machine):
    machine.remember((QUESTION, ANSWER))
    weak, project = weak_prompt(machine), identify(str(machine.project))

    def injected(prompt, spent):
        with closing(connection.open_reader(str(machine.store))) as db:
            session = Session("s", 0, [], spent)
            return len(
                injection.decide(
                    db, prompt, project, machine.settings, registry.DEFAULT, session
                ).lines
            )

    assert [injected(weak, 0), injected(weak, 9_000), injected(QUESTION, 9_000)] == [1, 0, 1]
