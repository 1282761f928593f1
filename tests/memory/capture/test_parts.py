"""What a turn holds besides its prose."""

import pytest

from memlite_hooks.agents.claude_code.transcript import Reader
from memlite_hooks.base import limits
from tests.support import fakes
from tests.support.machine import FIXTURES

PLAN = "# Refund plan\n\nRefunds go into an append-only table called refund_events."


def test_the_decisions_that_the_real_client_recorded():
    turn = next(Reader(str(FIXTURES / "transcripts" / "decisions.jsonl")).turns()).exchange()
    assert [(part.kind, part.about, part.text) for part in turn.parts] == [
        ("choice", "Which database should the cart use?", "Postgres: A server"),
        ("answer", "Which database should the tests use?", "Use DuckDB in tests"),
        ("refusal", "a plan", "No floats, use integer cents"),
        ("plan", "", "# Plan\nStore prices as integer cents."),
        ("refusal", "`npm install left-pad`", "Never use npm here, use pnpm"),
    ]
    assert turn.files == []


def test_each_part_is_recalled_under_its_own_label(machine):
    steps = {
        "Move the mailer": lambda t: t.dialog(
            "Which queue for the mailer?", ["Zeroq", "Beanstalk"], "Beanstalk"
        ),
        "Plan the refunds": lambda t: t.tool("ExitPlanMode", plan=PLAN),
        "Lower the batch": lambda t: t.bash(
            'git commit -m "The courier gateway drops big payloads"'
        ),
        "Build the docs": lambda t: t.bash("make docs", "error: bad locale", True).bash(
            "LC_ALL=C make docs"
        ),
        "Look into tax": lambda t: t.tool(
            "Agent", result="VAT rounding is in levy.py.", description="Tax"
        ),
    }
    for prompt, step in steps.items():
        step(machine.transcript(prompt).prompt(prompt)).say("That is in place.")
    machine.run("import")
    for prompt, line in {
        "Which queue does the mailer use?": "User chose: Beanstalk (asked: Which queue for the",
        "Which table did we plan for refunds?": "Approved plan: Refund plan; Refunds go into",
        "Does the courier gateway drop payloads?": "Commit: The courier gateway drops big payloads",
        "make docs: bad locale": "`make docs`, then worked as `LC_ALL=C make docs`.",
        "Where is the VAT rounding?": "Subagent: Tax: VAT rounding is in levy.py.",
    }.items():
        assert line in machine.ask(prompt)
    assert machine.files_holding("Zeroq") == []


def test_a_refusals_rule_is_in_the_brief_and_can_be_forgotten(machine):
    transcript = machine.transcript().prompt("Add an HTTP client for the courier's tracking API")
    transcript.refuse("pip install httpx", "Never use pipenv in this repo").say(
        "The client is added."
    )
    machine.run("import")
    assert "Rule: Never use pipenv in this repo" in machine.start()
    [rule] = machine.facts()
    machine.run("forget", rule.id, "--yes")
    machine.run("import")
    assert len(machine.memories()) == 1
    assert machine.files_holding("pipenv") == []


def test_no_part_keeps_a_secret_raw_output_or_an_excluded_path(machine):
    token, password = fakes.github_token(), "Zq" + "7vx!Lm29"
    machine.configure(f"exclude_paths = ['{machine.project / 'private'}']")
    transcript = machine.transcript().prompt("Set up the deploy")
    transcript.dialog("What is the database password?", ["Skip"], password)
    transcript.bash(
        f"deploy --as {token}", f"uploading zebrafjord\nerror: {token} has expired", True
    )
    transcript.edit("private/payroll.py").bash(f"deploy --as {token} --renew")
    transcript.bash(f'git commit -m "{"word " * 138}{token}"').refuse(
        f"curl {token}", f"Not {token}"
    )
    transcript.tool("ExitPlanMode", plan=f"# Deploy\n<private>quagga</private> Use {token}.")
    transcript.tool("Agent", result=f"It is {token}.", description=token)
    for path in ("private/payroll.py", "deploy.py", f"{token}.txt"):
        transcript.tool("Read", file_path=path, result="okapifjord")
    transcript.say("It is set up.")
    machine.run("import")
    [memory] = machine.memories()
    assert len(memory.parts) == 6
    assert memory.files_read == ["deploy.py", "[REDACTED:token].txt"]
    for text in (token[4:12], password, "zebrafjord", "okapifjord", "quagga", "private/payroll"):
        assert machine.files_holding(text) == [], text


def test_a_long_turn_keeps_its_decisions_within_the_bounds(machine):
    transcript = machine.transcript().prompt("Port the whole shop")
    for number in range(60):
        transcript.tool("Agent", result=f"Module {number} is ported. " * 200, description="Port")
        transcript.bash(f"make m{number}", f"error: module {number} " + "is odd " * 60, True)
        transcript.tool("Read", file_path=f"m{number}.py")
    transcript.refuse("rm -rf old", "Keep the old folder").say("It is ported.")
    machine.run("import")
    [memory] = machine.memories()
    assert (
        sum(len(text) for part in memory.parts for text in part.texts.values()) <= limits.PART_CHARS
    )
    assert "Keep the old folder" in [part.text for part in memory.parts]
    assert len(memory.files_read) == limits.FILES_READ


@pytest.mark.parametrize("how", ["entity", "pattern", "retention"])
def test_what_removes_text_reaches_the_parts_and_no_import_undoes_it(machine, how):
    transcript = machine.transcript().prompt(
        "Lower the batch size", timestamp="2020-01-01T00:00:00Z"
    )
    transcript.bash('git commit -m "Lower it" -m "globex drops big payloads"').say("It is now 200.")
    machine.run("import")
    assert machine.files_holding("globex")
    if how == "entity":
        machine.run("forget", "--entity", "globex", "--yes")
    elif how == "pattern":
        machine.configure("redact_patterns = ['globex']")
        machine.run("redact", "--stored")
    else:
        machine.configure("retention_days = 30")
        machine.run("consolidate")
        machine.run("vacuum")
    machine.run("import")
    assert [name for name in machine.files_holding("globex") if "config" not in name] == []
