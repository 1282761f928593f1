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


def test_no_part_keeps_a_secret_or_raw_output(machine):
    token, password = fakes.github_token(), "Zq" + "7vx!Lm29"
    transcript = machine.transcript().prompt("Set up the deploy")
    transcript.dialog("What is the database password?", ["Skip"], password)
    transcript.bash(
        f"deploy --as {token}", f"uploading zebrafjord\nerror: {token} has expired", True
    )
    transcript.bash(f"deploy --as {token} --renew")
    transcript.bash(f'git commit -m "{"word " * 138}{token}"').refuse(
        f"curl {token}", f"Not {token}"
    )
    transcript.tool("ExitPlanMode", plan=f"# Deploy\n<private>quagga</private> Use {token}.")
    transcript.tool("Agent", result=f"It is {token}.", description=token)
    for path in ("deploy.py", f"{token}.txt"):
        transcript.tool("Read", file_path=path, result="okapifjord")
    transcript.say("It is set up.")
    machine.run("import")
    [memory] = machine.memories()
    assert len(memory.parts) == 6
    assert memory.files_read == ["deploy.py", "[REDACTED:token].txt"]
    for text in (token[4:12], password, "zebrafjord", "okapifjord", "quagga"):
        assert machine.files_holding(text) == [], text


@pytest.mark.parametrize(
    "wrapped",
    ["The staging password is\n{}", "The staging password\nis {}", "Pass --password\n{} to it"],
)
def test_a_secret_that_a_line_break_parts_from_its_name_is_masked(machine, wrapped):
    secrets = [f"Zq7vx{number}Lm29" for number in range(3)]
    transcript = machine.transcript().prompt("Commit the deploy")
    transcript.bash(f'git commit -m "Set up staging\n\n{wrapped.format(secrets[0])}"')
    transcript.say(f"Committed, and {secrets[0]} works.").prompt("Ask me about it")
    transcript.dialog(wrapped.format(secrets[1]), ["Keep"], "Keep").say("Kept.")
    # This one is a secret only as its lines were written.
    transcript.prompt("Commit the settings")
    transcript.bash(f'git commit -m "Add settings\n\ndb:\n  password: {secrets[2]}"').say("Done.")
    machine.run("import")
    assert [len(memory.parts) for memory in machine.memories()] == [1, 1, 1]
    assert [secret for secret in secrets if machine.files_holding(secret)] == []


def test_a_secret_is_known_by_what_lay_around_the_line_that_is_kept(machine):
    secrets = [f"Zq7vx{number}Lm29" for number in range(3)]
    transcript = machine.transcript().prompt("Load the customers")
    transcript.bash(f"export DB_PASSWORD={secrets[0]}").bash(
        "load", f"error: bad {secrets[0]}", True
    )
    transcript.bash("dump", f"<private>\nerror: {secrets[1]}\n</private>\nerror: no disk", True)
    transcript.bash(f'printf "{secrets[2]}" | host env add NAME', "error: no login", True).say(
        "It failed."
    )
    machine.run("import")
    assert len(machine.memories()[0].parts) == 3
    assert [secret for secret in secrets if machine.files_holding(secret)] == []


@pytest.mark.parametrize("barrier", ["exclude", "pause"])
@pytest.mark.parametrize("command", ["cd ../payroll && git commit", "git -C {root} commit"])
def test_what_a_tool_did_where_memlite_is_off_is_not_kept(machine, barrier, command):
    payroll = machine.repository("payroll")
    if barrier == "pause":
        machine.run("pause", cwd=payroll)
    else:
        machine.configure(f"exclude_paths = ['{payroll}']")
    transcript = (
        machine.transcript().prompt("Commit the other one").dialog("Push it?", ["No"], "No")
    )
    transcript.bash(f'{command.format(root=payroll)} -m "Double the bonus"').say("It is committed.")
    machine.transcript("s2").prompt("Commit this").bash('git commit -m "Add a logo"').say("Done.")
    machine.run("import")
    assert sorted(part.text for m in machine.memories() for part in m.parts) == ["Add a logo", "No"]


def test_completing_a_turn_never_undoes_a_pattern_that_was_since_removed(machine):
    transcript = machine.transcript().turn("Bill globex monthly", "The billing is monthly.")
    machine.configure("redact_patterns = ['globex']")
    machine.run("import")
    machine.configure("")
    transcript.bash('git commit -m "Bill monthly"')
    machine.run("import")
    assert machine.files_holding("globex") == []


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
