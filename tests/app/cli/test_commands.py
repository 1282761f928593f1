import re
from datetime import UTC, datetime
from pathlib import Path

from memlite_hooks.app.cli.main import cli
from tests.support.machine import ANSWER, QUESTION

REFERENCE = Path(__file__).parents[3] / "docs" / "commands.md"


def test_an_empty_store_says_what_to_do_and_reading_creates_nothing(machine):
    assert "memlite install" in machine.run("stats").stdout
    assert machine.json("stats", "--json")["memories"] == 0
    assert machine.search("anything") == []
    assert "exchange_core" not in machine.run("export").stdout
    assert "No memory has the id" in machine.run("show", "abc", status=1).stderr
    assert not machine.folder.exists()


def test_stats(machine):
    machine.remember((QUESTION, ANSWER * 20), (QUESTION, ANSWER), session="one", days_ago=3)
    machine.remember((QUESTION, ANSWER), cwd=machine.repository("other"))
    stats = machine.json("stats", "--json")
    assert [stats[key] for key in ("memories", "sessions", "projects", "pending")] == [
        6,
        2,
        2,
        0,
    ]
    assert stats["oldest"] < stats["newest"]
    assert stats["compression"] > 2
    assert stats["size_bytes"] == machine.store.stat().st_size
    assert re.search(
        r"Memories +4 from 1 session +6 from 2 sessions\n", machine.run("stats").stdout
    )


def test_show_takes_an_id_as_it_was_injected_or_its_start(machine):
    [memory_id] = machine.remember((QUESTION, f"\x1b]0;title\x07\x1b[31m{ANSWER}"))
    assert machine.run("show", f"[{memory_id}]").stdout.endswith(f"Response\n{ANSWER}\n")
    assert machine.json("show", memory_id[:5], "--json")["id"] == memory_id


def test_every_date_is_in_the_local_time_zone(machine):
    machine.transcript().turn(QUESTION, ANSWER, at=datetime(2026, 3, 2, 6, tzinfo=UTC))
    machine.run("import")
    for command in (
        ["stats"],
        ["search", "invoice"],
        ["hook", "--event=prompt", f"--query={QUESTION}"],
    ):
        assert "2026-03-01" in machine.run(*command, TZ="PST8").stdout


def test_every_command_has_an_example_and_every_flag_is_documented(machine):
    reference = REFERENCE.read_text("utf-8")
    for name, command in cli.commands.items():
        assert f"  memlite {name}" in machine.run(name, "--help").stdout
        section = reference.partition(f"\n## {name}\n")[2].partition("\n## ")[0]
        assert f"memlite {name}" in section
        for flag in (
            flag for parameter in command.params for flag in parameter.opts if "--" in flag
        ):
            assert re.search(rf"{flag}(?![\w-])", section), (name, flag)
