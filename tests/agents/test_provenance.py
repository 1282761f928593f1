"""A memory knows its agent, wherever it is shown or sent."""

import json

import pytest

from memlite_hooks import Memory
from tests.support.machine import ANSWER, QUESTION

OTHER = (
    "Which queue do refunds use?",
    "Refunds use the slow queue, as the bank limits their rate.",
)


@pytest.fixture
def ids(machine):
    [claudes] = machine.remember(OTHER, branch="other")
    [geminis] = machine.remember((QUESTION, ANSWER), agent="gemini", branch="main")
    return claudes, geminis


def test_each_agents_words_have_its_own_label(machine, ids):
    assert "Gemini: The invoice export" in machine.start()
    assert "Gemini: The invoice export" in machine.ask(QUESTION)
    assert "Claude: Refunds use" in machine.ask(OTHER[0])
    page = machine.run("export", "--format", "markdown").stdout
    assert (page.count("\nGemini:\n"), page.count("\nClaude:\n")) == (1, 1)
    assert "Agent       gemini" in machine.run("show", ids[1]).stdout


def test_search_filters_by_agent_and_facts_follow_their_exchange(machine, ids):
    [lesson] = machine.hand_in({"from": ids[1], "text": "The ledger query needs its index."})
    by_hand = machine.add("Invoices are numbered by year.")
    assert machine.search("", "--agent", "claude-code", "--scope", "episodes") == [ids[0]]
    assert ids[0] not in machine.search("refunds invoice", "--agent", "gemini")
    assert machine.search("", "--agent", "codex") == []
    agents = {fact.id: fact.agent for fact in machine.facts()}
    assert (agents[lesson], agents[by_hand]) == ("gemini", "")
    assert [found.id for found in Memory().search(agent="gemini", kind="episode")] == [ids[1]]


def test_the_agent_survives_an_export_and_a_release_that_drops_it(machine, ids):
    exported = machine.run("export", "--format", "jsonl").stdout
    records = list(map(json.loads, exported.splitlines()))
    stripped = [{k: v for k, v in one.items() if k not in ("agent", "triggers")} for one in records]
    edited = [one | {"revision": 5} if "exchange_core" in one else one for one in stripped]
    for number, order in enumerate([(records,), (stripped, records), (records, edited)]):
        machine.store = machine.root / f"{number}.db"
        for version in order:
            (path := machine.root / "copy.jsonl").write_text("\n".join(map(json.dumps, version)))
            machine.run("import", path, MEMLITE_DB_PATH=machine.store)
        assert [memory.agent for memory in machine.memories()] == ["claude-code", "gemini"]
