"""Prompts whose own words say too little: they name a time, or point back at the last turn."""

import pytest

from memlite_hooks.base import clock
from tests.support.machine import ANSWER, QUESTION


@pytest.fixture
def week(machine):
    days = {
        4: ("Add coupon codes", "Coupons now come off the net total."),
        2: ("Restyle the basket", "The basket now has two columns."),
        1: ("Queue the refunds", "Refunds now go through the outbox."),
    }
    for ago, pair in days.items():
        branch = "main" if ago > 1 else "refunds"
        machine.remember(pair, days_ago=ago, branch=branch)


@pytest.mark.parametrize(
    ("prompt", "wanted"),
    [
        ("What did we do yesterday?", ["outbox"]),
        ("昨天做了什么？", ["outbox"]),
        ("remind me what we worked on the day before yesterday", ["columns"]),
        ("continue", ["columns"]),
        ("Where did we leave off last time?", ["columns"]),
        ("what did we do this week", ["outbox", "columns", "Coupons"]),
        ("What did we decide about coupon codes last time?", ["Coupons"]),
        ("Add a continue button", []),
    ],
)
def test_a_time_is_answered_by_time(machine, week, prompt, wanted):
    told = machine.ask(prompt)
    assert [word for word in ("outbox", "columns", "Coupons") if word in told] == wanted


def test_later_in_a_session_continue_means_that_session(machine, week):
    machine.ask("Write a haiku about autumn rain.", "s1")
    assert machine.ask("continue", "s1") == ""


def test_a_short_prompt_is_read_with_the_turn_before(machine):
    machine.remember((QUESTION, ANSWER), days_ago=2)
    trap = "The partner API caps page sizes at 50, so cursor pagination has to ask for no more."
    machine.remember(("Why does cursor pagination stop early in the API?", trap), days_ago=1)
    follow_up = "ok, do the same for the API"
    alone = machine.json("why", "--json", follow_up)["confidence"]
    machine.turn("Add cursor pagination to the admin list", "It now pages by cursor.", "s1")
    machine.start("s1", "compact")
    machine.settle()
    machine.ask(follow_up, "s1")
    latest = machine.json("why", "--json", "--latest")
    assert latest["confidence"] > alone
    assert "cursor" in latest["candidates"][0]["terms"] or trap in latest["text"]


@pytest.mark.parametrize(
    ("minutes", "age"),
    [(-5, "1min"), (59, "59min"), (61, "1h"), (2_880, "2d"), (90_000, "2mo"), (1_100_000, "2y")],
)
def test_an_age(minutes, age):
    assert clock.age(0, minutes * 60_000) == f"{age} ago"
