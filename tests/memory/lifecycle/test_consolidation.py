import sqlite3
from contextlib import closing

from tests.support.machine import ANSWER, QUESTION

DETAIL = "A stray remark about the zeppelin hangar."
LONG = f"{ANSWER} " + " ".join(f"The ledger export of invoice {n} is indexed." for n in range(9))
NOTHING = {"folded": 0, "promoted": 0, "retired": 0, "reduced": 0}


def dump(machine):
    with closing(sqlite3.connect(machine.store)) as db:
        return list(db.iterdump())


def test_duplicates_are_folded_but_kept_and_opposites_are_not(machine):
    same = [("Is the cache on?", "The cache is on."), ("is the cache on", "OK, the cache is on!")]
    first, second, *others = machine.remember(
        *same,
        ("Is the cache on?", "The cache is off."),
        ("Is the cache on?", "The cache is not on."),
    )
    machine.run("show", first)
    before = dump(machine)
    assert machine.json("consolidate", "--dry-run", "--json") == NOTHING | {"folded": 1}
    assert dump(machine) == before
    assert machine.json("consolidate", "--json") == NOTHING | {"folded": 1}
    assert machine.json("consolidate", "--json") == NOTHING
    assert set(machine.search("cache")) == {second, *others}
    folded, head, *_ = machine.memories()
    assert (folded.duplicate_of, folded.prompt, head.access_count) == (second, same[0][0], 1)
    assert machine.index_agrees()


def test_what_three_sessions_say_becomes_a_fact(machine):
    request = "Make sure the changelog has an entry."
    for task in ("Add coupons", "Add refunds"):
        machine.remember((f"{task}. {request} Commit it.", "Added."))
    assert machine.json("consolidate", "--json")["promoted"] == 0
    [last] = machine.remember((f"Add vouchers. {request} Commit it.", "Added."))
    assert machine.json("consolidate", "--json")["promoted"] == 1
    [fact] = machine.facts()
    assert (fact.response, fact.fact_type, fact.source) == (request, "pattern", last)
    machine.remember((f"Add gift cards. {request}", "Added."))
    assert machine.json("consolidate", "--json")["promoted"] == 0


def test_it_runs_after_a_session_ends_and_at_most_daily(machine):
    def folded_after(event):
        machine.hook(event)
        return sum(bool(memory.duplicate_of) for memory in machine.memories())

    machine.remember((QUESTION, ANSWER), (QUESTION, ANSWER))
    assert folded_after("PreCompact") == 0
    assert folded_after("SessionEnd") == 1
    machine.remember((QUESTION, ANSWER))
    assert folded_after("SessionEnd") == 1
    machine.sql("update meta set value = value - 86400000 where key = 'consolidated_at'")
    assert folded_after("SessionEnd") == 2


def test_only_a_retention_period_cuts_faded_exchanges_to_their_card(machine):
    [old] = machine.remember((QUESTION, f"{LONG}\nLet me note: {DETAIL}"), days_ago=400)
    [pinned] = machine.remember(("Which queue do refunds use?", "The slow one."), days_ago=400)
    machine.remember(("Always use pnpm.", "Understood."), days_ago=400)
    machine.remember(("Which font do labels use?", "Inter."), days_ago=40)
    machine.run("pin", pinned)
    assert machine.json("consolidate", "--json") == NOTHING
    card = machine.json("search", "--json", "invoice")[0]
    assert machine.files_holding("stray remark")

    machine.configure("retention_days = 30")
    assert machine.json("consolidate", "--json") == NOTHING | {"reduced": 1}
    assert [m.id for m in machine.memories() if not m.response] == [old]
    assert machine.json("show", old, "--json") == card | {"prompt": "", "response": ""}
    assert "no index" in machine.ask("Why did the invoice export time out?")
    machine.run("vacuum")
    assert machine.files_holding("stray remark") == []
    machine.run("doctor", "--fix", status=1)
    assert machine.search("invoice export")
    assert machine.index_agrees()
