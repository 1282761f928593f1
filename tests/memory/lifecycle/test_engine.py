"""Settling a few facts and settling them all are one engine, and the rules keep to their own."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.writing import Writer
from tests.support.devices import Device
from tests.support.machine import ANSWER, QUESTION

STATEMENTS = [
    *(f"Use {name} for the session cache." for name in ("Redis", "Memcached")),
    "We use Redis for the session cache",
    "Do not use Redis any more.",
    *(f"The {name} port is {port}" for name in ("api", "admin") for port in (8000, 9100)),
    *("Always use pnpm.", "Always use yarn.", "Never deploy on a Friday."),
]


def test_facts_settled_one_by_one_stand_as_when_settled_together(tmp_path):
    device = Device(tmp_path / "desk")

    @settings(max_examples=25)
    @given(st.lists(st.sampled_from(STATEMENTS), min_size=2, max_size=7))
    def check(statements):
        for statement in statements:
            device.add(statement)
        one_by_one = device.memories()
        facts.settle_all(Writer(device.db, device.settings))
        assert device.memories() == one_by_one

    check()
    assert 3 <= len(device.current_facts()) <= 6 < len(device.memories())
    # Agreeing proves nothing if settling them all does nothing.
    settled = device.memories()
    device.db.execute("update memories set superseded_by = null")
    assert device.memories() != settled
    facts.settle_all(Writer(device.db, device.settings))
    assert device.memories() == settled
    device.db.close()


@pytest.mark.parametrize(
    ("origin", "stays"),
    [("rule", False), ("classifier", False), ("model", True), ("program", True), ("user", True)],
)
def test_memlite_withdraws_only_the_facts_that_it_drew(machine, origin, stays):
    [exchange] = machine.remember((QUESTION, ANSWER))
    [fact] = machine.facts()
    assert fact.origin == "rule"
    machine.sql("update memories set origin = ? where id = ?", origin, fact.id)
    machine.run("edit", exchange, "I have not looked into it.")
    assert [one.id for one in machine.facts()] == ([fact.id] if stays else [])


def test_an_origin_travels_and_survives_a_device_that_does_not_know_it(machine):
    machine.remember((QUESTION, ANSWER))
    machine.sql("update memories set origin = 'model' where kind = 'fact'")
    machine.run("export", "-o", export := machine.root / "x.jsonl")
    machine.store = machine.root / "other.db"
    machine.run("import", export, MEMLITE_DB_PATH=machine.store)
    older = export.read_text().replace('"origin":"model",', "").replace("no index", "no key")
    assert '"model"' in export.read_text() and '"model"' not in older
    export.write_text(older.replace('"revision":0', '"revision":9'))
    machine.run("import", export, MEMLITE_DB_PATH=machine.store)
    [fact] = machine.facts()
    assert (fact.origin, "no key" in fact.response) == ("model", True)


def test_a_long_rule_is_compared_by_a_term_that_another_fact_has(machine):
    rule = (
        "Always install the frontend dashboard packages, storybook plugins, lint tools, docker "
        "images and release scripts with {}."
    )
    texts = [rule.format("npm"), "Always use pnpm for installs.", rule.format("pnpm")]
    for text in texts:
        machine.add(text)
    assert [fact.response for fact in machine.facts()] == texts[1:]
