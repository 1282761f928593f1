import os
import pty
import subprocess

import pytest

from memlite_hooks.memory.reports import why
from memlite_hooks.recall import fitted, recording
from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION

FONT = ("Which font do invoice labels use?", "They use Inter.")


def folder_bytes(machine):
    return {
        p: p.read_bytes() for p in machine.folder.rglob("*") if p.is_file() and "db-" not in p.name
    }


def test_why_gives_the_exact_text_and_each_candidates_fate(machine):
    best, weaker = machine.remember((QUESTION, ANSWER), FONT)
    assert "memlite why PROMPT" in machine.run("why").stdout
    injected = machine.ask(QUESTION, "s1", "t1")
    machine.stop("As noted before.")
    machine.settle()
    assert machine.ask(QUESTION, "s1") == ""
    found = machine.json("why", "--json")
    assert (found["text"], found["prompt"]) == (injected, QUESTION)
    fates = [(c["id"], c["shown"], c["reason"]) for c in found["candidates"]]
    assert fates == [(best, True, "best"), (weaker, False, "weaker")]
    assert {"invoice", "export"} <= set(found["candidates"][0]["terms"])
    assert sum(found["evidence"].values()) == pytest.approx(found["confidence"], abs=0.3)
    assert "1 prompt got nothing" in (printed := machine.run("why").stdout)
    assert injected in printed
    assert "the session already has it" in machine.run("why", "--latest").stdout
    assert machine.json("why", "--json", cwd=machine.repository("other")) is None
    assert {*fitted.GATE, "bias"} == set(why.EVIDENCE)


def test_trying_a_prompt_records_nothing(machine):
    machine.remember((QUESTION, ANSWER))
    before = folder_bytes(machine)
    tried = machine.json("why", "--json", QUESTION)
    assert machine.json("why", "--json", "export a haiku about autumn rain")["verdict"] == "weak"
    assert folder_bytes(machine) == before
    assert tried["text"] == machine.ask(QUESTION)


def test_a_muted_memory_is_found_but_never_injected(machine):
    [stored] = machine.remember((QUESTION, f"{ANSWER} Always do so."), branch="main")
    machine.run("mute", stored)
    assert machine.search("invoice export") == [stored]
    assert machine.ask(QUESTION) == machine.start() == ""
    assert "is muted" in machine.run("why", QUESTION).stdout
    machine.run("unmute", stored)
    assert f"[{stored}]" in machine.ask(QUESTION)


def test_a_muted_fact_does_not_come_in_through_its_exchange(machine):
    machine.remember(
        ("Always use pnpm.", "Understood."),
        (f"Never vendor zlib. {QUESTION}", ANSWER),
        branch="main",
    )
    machine.run("mute", *(fact.id for fact in machine.facts() if fact.fact_type == "rule"))
    told = machine.start() + machine.ask("Do we use pnpm?") + machine.ask(f"{QUESTION} Is it zlib?")
    assert ("no index" in told, "pnpm" in told, "zlib" in told) == (True, False, False)


def test_notify_shows_one_line(machine):
    [stored] = machine.remember((QUESTION, ANSWER))
    assert "systemMessage" not in machine.hook("UserPromptSubmit", prompt=QUESTION)
    machine.configure("notify = true")
    [line] = machine.hook("UserPromptSubmit", "s2", prompt=QUESTION)["systemMessage"].split("\n")
    assert line.startswith("memlite added 1 memory") and stored in line
    assert machine.hook("UserPromptSubmit", "s2", prompt="good morning") == {}


def test_the_log_is_bounded_holds_no_prompt_and_is_purged(machine):
    secret, kept = machine.remember(
        ("Why did zanzibarquux fail?", "Zanzibarquux had no quorum."), FONT
    )
    older, path = recording.paths(machine.settings)
    for _ in range(2):
        with open(path, "a") as file:
            file.write("\n" + "torn" * (recording.ROTATE_AT_BYTES // 4))
        machine.turn("Why did zanzibarquux fail? plumquux", "ok", session=f"s{_}")
    assert os.path.getsize(older) < recording.ROTATE_AT_BYTES + 5_000
    assert machine.ask(FONT[0])
    machine.settle()
    assert {*machine.files_holding("plumquux")} <= {"memories.db", "memories.db-wal"}
    assert machine.files_holding(secret + "]")
    machine.run("forget", "--entity", "zanzibarquux", "--yes")
    assert machine.files_holding("zanzibarquux") == machine.files_holding(secret + "]") == []
    assert f"[{kept}]" in machine.json("why", "--json")["text"]
    assert machine.json("stats", "--json")["prompts"]["injected"] == 2


def test_stats_reviews_this_project_and_all(machine):
    assert "memlite install" in machine.run("stats").stdout
    [recalled] = machine.remember((QUESTION, f"{ANSWER} See ledger.sql {fakes.github_token()}"))
    machine.remember(FONT, days_ago=60)
    machine.remember(FONT, days_ago=600, cwd=machine.repository("花园" * 30))
    machine.turn(QUESTION, "ok")
    machine.ask("good morning")
    machine.settle()
    overall = machine.json("stats", "--json")
    here = overall["this_project"]
    assert (
        overall["strength"]["faded"],
        here["strength"]["faded"],
        here["strength"]["fading"],
    ) == (1, 0, 1)
    assert (here["kinds"]["fact"], here["masks"], here["entities"]) == (
        1,
        {"token": 1},
        {"ledger.sql": 1},
    )
    assert sum(here["weeks"].values()) == here["kinds"]["episode"]
    prompts = here["prompts"]
    assert (prompts["seen"], prompts["injected"], prompts["tokens"]) == (
        2,
        1,
        machine.json("why", "--json")["tokens"],
    )
    assert 0 < prompts["median_ms"] <= prompts["p95_ms"]
    assert [(m["id"], m["sessions"]) for m in here["most_recalled"]] == [(recalled, 1)]

    machine.run("hook", stdin="torn")
    screen = machine.run("stats", COLUMNS=80).stdout.splitlines()
    assert (len(screen) <= 23, max(map(len, screen)) <= 80) == (True, True)
    assert "memlite doctor" in screen[-1]
    tallies = machine.sql("select * from tallies")
    assert tallies
    machine.run("doctor", "--fix", status=1)
    assert machine.sql("select * from tallies") == tallies


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_needs_a_terminal_and_no_no_color(machine, monkeypatch, variables, coloured):
    monkeypatch.delenv("NO_COLOR", raising=False)
    machine.remember((QUESTION, ANSWER))
    assert "\x1b" not in machine.run("stats").stdout
    ours, theirs = pty.openpty()
    subprocess.run(
        [machine.command, "stats"], stdout=theirs, env=os.environ | variables, check=True
    )
    assert (b"\x1b[" in os.read(ours, 10_000)) == coloured
    os.close(ours)
    os.close(theirs)
