"""`add --jsonl`, and a lesson as any fact: searched, edited, forgotten, exported and synced."""

import json

import pytest

from memlite_hooks.base import limits
from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION

LESSON = {
    "type": "troubleshooting",
    "text": "Index new ledger columns, or the export times out.",
    "quote": "the ledger query had no index",
    "files": ["db/ledger.sql"],
    "commands": ["make export"],
    "errors": ["statement timeout"],
    "words": ["quixotesque"],
}
TRIGGERS = {name: LESSON[name] for name in ("files", "commands", "errors", "words")}


@pytest.fixture
def turn(machine):
    [exchange] = machine.remember((QUESTION, ANSWER), days_ago=3, session="old", branch="main")
    return exchange


def shown(machine, memory_id, **options):
    return machine.json("show", memory_id, "--json", **options)


def test_a_lesson_takes_its_turns_time_session_and_project_and_is_made_once(machine, turn):
    line = {**LESSON, "from": turn, "mood": "unknown fields are ignored"}
    [lesson] = machine.hand_in(line, cwd=machine.repository("other"))
    assert machine.hand_in(line) == [lesson]
    made, source = shown(machine, lesson), shown(machine, turn)
    assert all(made[name] == source[name] for name in ("timestamp", "session_id", "project"))
    assert (made["triggers"], made["quote"]) == (TRIGGERS, LESSON["quote"])
    assert (made["source"], made["origin"], made["seen_again"]) == (turn, "program", 0)
    assert machine.search("quixotesque")[0] == lesson
    assert "On errors   statement timeout" in machine.run("show", lesson).stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{torn", "not a JSON object"),
        ("[]", "not a JSON object"),
        ("{}", "exactly one of"),
        ('{"text": "  "}', "empty"),
        ('{"text": 3}', '"text" is wrong'),
        ('{"text": "Use tabs", "files": "a.py"}', '"files" is wrong'),
        ('{"text": "Use tabs", "type": "whim"}', "type must be one of"),
        ('{"text": "Use tabs", "from": "nosuchturn22"}', "nosuchturn22"),
        ('{"text": "Use tabs", "replaces": ["nosuchfact22"]}', "nosuchfact22"),
        ('{"text": "Use tabs", "errors": ["e"]}', "at least 4 characters"),
        (json.dumps({"text": "Use tabs", "words": ["a"] * (limits.TRIGGERS + 1)}), "at most 20"),
        ('{"again": "nosuchfact22"}', "nosuchfact22"),
    ],
)
def test_a_bad_line_is_named_and_costs_only_itself(machine, line, cause):
    text = f'{{"text": "Refunds are queued."}}\n\n{line}\n{{"text": "Never deploy on Fridays"}}'
    done = machine.run("add", "--jsonl", "-", stdin=text)
    assert [bool(made) for made in json.loads(done.stdout)] == [True, False, True]
    assert (done.stderr.startswith("Line 3 "), cause in done.stderr) == (True, True)
    assert len(machine.facts()) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_however_it_was_saved(machine, encoding):
    path = machine.root / "lessons.jsonl"
    path.write_bytes('{"text": "退款走慢队列\u2028café"}\r\n\r\n'.encode(encoding))
    assert len(machine.json("add", "--jsonl", path)) == 1
    assert machine.facts()[0].response == "退款走慢队列\u2028café"


def test_again_counts_each_turn_once_and_puts_a_rule_first(machine, turn):
    old, _ = machine.hand_in(
        {"text": "Never push to main.", "type": "rule", "standing": True, "from": turn},
        {"text": "Always use pnpm.", "type": "rule", "standing": True},
    )
    [later] = machine.remember(("Who overwrote the release notes?", "That was my push."))
    assert machine.hand_in(*[{"again": old, "from": later}] * 2) == [old, old]
    assert shown(machine, old)["seen_again"] == 1
    assert machine.start().split("\n")[2] == f"[{old}] 3d ago Rule (2 times): Never push to main."


@pytest.mark.parametrize("way", ["retire", "retire in a turn", "replace"])
def test_what_is_retired_or_replaced_is_not_given_until_it_is_restored(machine, turn, way):
    [lesson] = machine.hand_in(LESSON)
    ending = {"text": "The ledger is partitioned by month.", "replaces": [lesson]}
    ending = ending if way == "replace" else {"retire": lesson}
    machine.hand_in(ending | ({"from": turn} if "turn" in way else {}))
    assert machine.read("db/ledger.sql") == ""
    assert LESSON["text"] not in machine.ask("Index new ledger columns?") + machine.start()
    machine.run("edit", lesson, "--restore")
    assert LESSON["text"] in machine.read("db/ledger.sql")


def test_a_secret_is_masked_in_every_field(machine):
    key = fakes.github_token()
    secret = {name: [f"use {key}"] for name in TRIGGERS}
    machine.hand_in({"text": "Log in before a release.", "quote": f"I used {key}", **secret})
    assert len(machine.facts()) == 1
    assert machine.files_holding(key[4:]) == []


@pytest.mark.parametrize("by", ["id", "turn", "word"])
def test_forgetting_reaches_its_triggers_and_evidence(machine, turn, by):
    line = {**LESSON, "from": turn}
    [lesson] = machine.hand_in(line)
    assert LESSON["text"] in machine.bash("make export", "Exit code 1\nstatement timeout")
    which = {"id": [lesson], "turn": [turn], "word": ["--entity", "quixotesque"]}[by]
    machine.run("forget", "--yes", *which)
    for text in ("statement timeout", "quixotesque", "make export", "had no index"):
        assert machine.files_holding(text) == [], text
    assert machine.hand_in(line) == [None]


def test_an_edit_replaces_one_kind_of_trigger_and_leaves_no_trace_of_it(machine):
    [lesson] = machine.hand_in(LESSON)
    machine.run("edit", lesson, "--file", "db/export.sql", "--error", "")
    changed = {"files": ["db/export.sql"], "errors": []}
    assert shown(machine, lesson)["triggers"] == TRIGGERS | changed
    assert (bool(machine.read("db/export.sql")), machine.read("db/ledger.sql")) == (True, "")
    assert machine.files_holding("statement timeout") == []


@pytest.mark.parametrize("way", ["export", "sync"])
def test_it_reaches_another_store_whole_in_a_type_that_an_older_release_knows(machine, turn, way):
    [lesson] = machine.hand_in({**LESSON, "type": "status", "from": turn})
    machine.hand_in({"again": lesson})
    other, folder = {"MEMLITE_DB_PATH": machine.root / "other.db"}, machine.root / "target"
    folder.mkdir()
    if way == "export":
        (folder / "all.jsonl").write_text(machine.run("export").stdout)
        machine.run("import", folder / "all.jsonl", **other)
    else:
        machine.run("sync", folder)
        machine.run("sync", folder, **other)
    fields = ("fact_type", "triggers", "quote", "seen_again", "origin", "standing")
    here, there = shown(machine, lesson), shown(machine, lesson, **other)
    assert [there[name] for name in fields] == [here[name] for name in fields]
    assert (there["fact_type"], there["seen_again"]) == ("status", 1)
    assert LESSON["text"] in machine.bash("make", "Exit code 1\nstatement timeout", env=other)
    assert not any('"fact_type":"status"' in path.read_text() for path in folder.rglob("*.jsonl"))


def test_a_team_gets_a_lessons_triggers_but_no_evidence_and_nothing_tentative(machine, turn):
    machine.hand_in({**LESSON, "from": turn, "quote": "that was my own blunder"})
    transcript = machine.transcript().prompt("Commit it")
    transcript.bash('git commit -m "Partition the ledger by month"').say("Committed.")
    machine.run("import")
    assert any("Partition" in fact.response for fact in machine.facts())
    machine.run("sync", "--team", machine.root / "team")
    shared = "".join(path.read_text() for path in (machine.root / "team").rglob("*.jsonl"))
    found = [text in shared for text in ("statement timeout", "blunder", "Partition")]
    assert found == [True, False, False]


def test_the_same_file_twice_leaves_a_chain_of_replacements_as_it_was(machine, turn):
    [first] = machine.hand_in({"text": "Exports wait 30 seconds for the ledger.", "from": turn})
    second = {"text": "Exports stream from a replica.", "from": turn, "replaces": [first]}
    third = {
        "text": "A nightly job writes them.",
        "from": turn,
        "replaces": machine.hand_in(second),
    }
    [last] = machine.hand_in(third)
    machine.hand_in(second, third)
    assert [fact.id for fact in machine.facts() if fact.origin == "program"] == [last]


def test_an_edit_takes_a_word_and_prints_no_warning(machine):
    [lesson] = machine.hand_in(LESSON)
    assert machine.run("edit", lesson, "--word", "vat", "Round late.", cold=True).stderr == ""
    made = shown(machine, lesson)
    assert (made["triggers"]["words"], made["response"], made["quote"]) == (
        ["vat"],
        "Round late.",
        "",
    )


def test_what_is_edited_out_of_a_turn_leaves_its_lessons_evidence(machine, turn):
    machine.hand_in({**LESSON, "from": turn})
    machine.run("edit", turn, "It is quick now.")
    assert machine.files_holding("had no index") == []


def test_devices_agree_on_removed_triggers_and_on_sightings_made_apart(machine):
    other, folder = {"MEMLITE_DB_PATH": machine.root / "other.db"}, machine.root / "target"
    folder.mkdir()
    machine.remember(("Never edit `gen/api.go` by hand.", "Understood."))
    [rule] = machine.facts()
    [lesson] = machine.hand_in(LESSON)

    def sync():
        for device in ({}, other, {}, other):
            machine.run("sync", folder, **device)

    sync()
    assert rule.triggers.files == ["gen/api.go"]
    machine.run("edit", rule.id, "--file", "")
    for device in ({}, other):
        machine.hand_in({"again": lesson}, **device)
    sync()
    for device in ({}, other):
        assert shown(machine, rule.id, **device)["triggers"]["files"] == []
        assert shown(machine, lesson, **device)["seen_again"] == 2
