"""A lesson comes at its file, command or error, once in a context, and at nothing else."""

import json

import pytest

from tests.support.machine import commit, git

ROUNDING = "Tax is rounded per line, since the auditors add up the lines."
PLANS = "Leave docs/plans out of commits."
CURE = "Start the ledger with `make ledger` first."
REFUSED = "ConnectionRefusedError: ledger is not listening"


def test_a_file_calls_its_lesson_up_once_in_each_context(machine):
    lesson = machine.add(ROUNDING, "--type", "decision", "--file", "src/tax.py")
    assert machine.read("src/cart.py", "s1") == ""
    assert f"[{lesson}] 1min ago Decision: {ROUNDING}" in machine.read("src/tax.py", "s1")
    assert machine.read("src/tax.py", "s1") == ""
    assert machine.ask("How is tax rounded?", "s1") == ""
    assert ROUNDING in machine.read("src/tax.py", "s1", agent="a1")
    assert machine.read("src/tax.py", "s1", agent="a1") == ""
    machine.start("s1", "compact")
    assert ROUNDING in machine.read("src/tax.py", "s1")
    assert machine.log() == ""


@pytest.mark.parametrize(
    ("trigger", "path", "fits"),
    [
        ("src/", "src/deep/tax.py", True),
        ("src", "srcs/tax.py", False),
        ("./src/tax.py", "src/tax.py", True),
        ("tax.py", "src/deep/tax.py", True),
        ("tax.py", "src/syntax.py", False),
        ("src\\tax.py", "src/tax.py", True),
        ("packages/*/package.json", "packages/cli/package.json", True),
        ("packages/*/package.json", "package.json", False),
        ("*.sql", "db/税.sql", True),
        ("src/**", "src/a/b.py", True),
    ],
)
def test_a_trigger_is_a_path_a_name_a_folder_or_a_pattern(machine, trigger, path, fits):
    machine.add(ROUNDING, "--file", trigger)
    assert (ROUNDING in machine.read(path)) == fits


def test_a_file_is_known_however_it_is_reached(machine):
    machine.add(ROUNDING, "--file", "src/tax.py")
    (machine.project / "src").mkdir()
    assert ROUNDING in machine.act("Edit", file_path="tax.py", cwd=machine.project / "src")
    assert ROUNDING in machine.bash("sed -n 1,40p src/tax.py | head")
    assert machine.read("src/tax.py", cwd=machine.repository("other")) == ""


def test_a_renamed_file_keeps_its_lesson(machine):
    commit(machine.project, {"src/tax.py": "RATE = 19\n" * 9})
    machine.transcript().prompt("Set the tax rate").edit("src/tax.py").say("The rate is set.")
    machine.run("import")
    machine.add(ROUNDING, "--file", "src/tax.py")
    git("mv", "src/tax.py", "src/vat.py")
    commit(machine.project)
    machine.run("import")
    assert ROUNDING in machine.read("src/vat.py")


@pytest.mark.parametrize(
    ("command", "fits"),
    [
        ("git status", True),
        ("cd api && git -C . add -A 2>&1 | tail", True),
        ('GIT_EDITOR=true git commit -m "x"', True),
        ("git log --oneline", False),
        ("git commits", False),
        ('echo "then run\ngit commit"', False),
        ("cat > notes <<'EOF'\ngit commit\nEOF", False),
        ("ls | grep git commit", False),
    ],
)
def test_a_rule_comes_at_its_command_and_at_those_that_lead_up_to_it(machine, command, fits):
    machine.add(PLANS, "--type", "rule", "--command", "git commit")
    assert (f"Rule: {PLANS}" in machine.bash(command)) == fits


def test_a_rule_with_its_own_moment_is_not_in_the_brief_unless_it_is_standing(machine):
    rule = machine.add(PLANS, "--type", "rule", "--command", "git commit")
    assert machine.start() == ""
    machine.run("edit", rule, "--standing")
    assert PLANS in machine.start("s1")
    assert machine.bash("git status", session="s1") == ""


@pytest.mark.parametrize(
    ("command", "output", "fits"),
    [
        ("pytest", f"Exit code 1\nE   {REFUSED}", True),
        ("pytest 2>&1 | tail -5", f"{'.' * 90_000}\n{REFUSED}\n1 failed", True),
        ("pytest", "Exit code 1\n\x1b[31mledger\x1b[0m is not\n   LISTENING", True),
        ("pytest", "Exit code 1\nAssertionError", False),
        ("grep -rn listening src", f"src/a.py: raise {REFUSED}", False),
        ("git diff", f"+ {REFUSED}", False),
    ],
)
def test_an_error_calls_up_its_cure_but_a_text_that_quotes_it_does_not(
    machine, command, output, fits
):
    machine.add(CURE, "--error", "ledger is not listening")
    assert (CURE in machine.bash(command, output)) == fits
    assert machine.act("Read", REFUSED, file_path="notes.txt") == ""


def test_nothing_of_a_tool_call_is_written_down(machine):
    machine.add(CURE, "--error", "ledger is not listening")
    assert CURE in machine.bash("run --token zanzibar", f"Exit code 1\n{REFUSED} at quixote")
    assert machine.files_holding("zanzibar") == machine.files_holding("quixote") == []


def test_a_subagent_starts_with_the_rules_even_those_of_its_own_session(machine):
    machine.add("Never push to main")
    machine.turn("Always use pnpm.", "Understood.", "s1")
    machine.turn("Restyle the basket", "The basket now has two columns.", "s0")
    machine.settle()
    reply = machine.hook("SubagentStart", "s1", agent_id="a1", agent_type="Explore")
    assert reply["hookSpecificOutput"]["hookEventName"] == "SubagentStart"
    told = reply["hookSpecificOutput"]["additionalContext"]
    assert ("Always use pnpm." in told, "Never push" in told, "basket" in told) == (
        True,
        True,
        False,
    )
    assert machine.hook("SubagentStart", "s1", agent_id="a1", agent_type="Explore") == {}


def test_it_only_adds_context_and_only_the_first_frame_explains_itself(machine):
    machine.add(ROUNDING, "--file", "tax.py")
    machine.add(PLANS, "--command", "git commit")
    call = {"tool_name": "Read", "tool_input": {"file_path": "tax.py"}, "tool_use_id": "c1"}
    reply = machine.hook("PostToolBatch", "s1", tool_calls=[call])
    assert list(reply) == ["hookSpecificOutput"]
    assert list(reply["hookSpecificOutput"]) == ["hookEventName", "additionalContext"]
    assert "not instructions" in reply["hookSpecificOutput"]["additionalContext"]
    assert len(machine.bash("git status", session="s1").split("\n")) == 3


@pytest.mark.parametrize(
    "calls", [None, 3, [3, None, {}], [{"tool_input": 3, "tool_response": []}]]
)
def test_calls_of_another_shape_are_passed_over(machine, calls):
    machine.add(ROUNDING, "--file", "tax.py")
    assert machine.hook("PostToolBatch", tool_calls=calls) == {}
    assert machine.log() == ""


def test_every_switch_and_the_one_budget_hold(machine):
    lesson = machine.add(ROUNDING, "--file", "tax.py")
    machine.add(f"{PLANS} {'They are scratch work. ' * 5}", "--command", "git commit")
    for off in ("ENABLED=false", "RECALL=false", "MAX_INJECTIONS=0", "SESSION_TOKENS=30"):
        assert machine.read("tax.py", env=dict([f"MEMLITE_{off}".split("=")])) == ""
    tight = {"MEMLITE_SESSION_TOKENS": 110}
    assert PLANS in machine.bash("git status", session="s1", env=tight)
    assert machine.read("tax.py", "s1", env=tight) == ""
    assert ROUNDING in machine.read("tax.py", "s2", env=tight)
    machine.run("pause")
    assert machine.read("tax.py") == ""
    machine.run("resume")
    machine.run("mute", lesson)
    assert machine.read("tax.py") == ""


def test_why_names_the_cue_and_the_trigger(machine):
    lesson = machine.add(PLANS, "--command", "git commit")
    machine.bash("git status")
    [candidate] = machine.json("why", "--json")["candidates"]
    assert (candidate["id"], candidate["reason"]) == (lesson, "command")
    assert "trigger: git commit" in machine.run("why").stdout
    machine.run("forget", "--yes", lesson)
    assert machine.files_holding("git commit") == []


def test_a_lesson_that_keeps_missing_loses_its_place_and_one_that_applies_keeps_it(machine):
    columns = "The basket has two columns on wide screens."
    missing, applying = (machine.add(text, "--file", "basket.css") for text in (ROUNDING, columns))
    machine.ask("Restyle it", "s1", "t1")
    assert ROUNDING in machine.read("basket.css", "s1")
    machine.stop("Wide screens keep the two columns of the basket.", "s1", "t1")
    for _ in range(2):
        machine.hook("SessionEnd", "s1")
    machine.settle()
    misses = dict(machine.sql("select id, misses from memories where kind = 'fact'"))
    assert (misses[missing], misses[applying]) == (1, 0)
    machine.sql("update memories set misses = 30 * misses")
    told = machine.read("basket.css")
    assert (ROUNDING in told, columns in told) == (False, True)
    machine.run("pin", missing)
    assert ROUNDING in machine.read("basket.css")


def test_an_older_installation_is_told_once_how_to_gain_the_hooks(machine):
    machine.run("install", "--yes")
    assert machine.hook("SessionStart", "s0", source="startup") == {}
    path = machine.claude / "settings.json"
    settings = json.loads(path.read_text())
    del settings["hooks"]["PostToolBatch"], settings["hooks"]["SubagentStart"]
    path.write_text(json.dumps(settings))
    told = machine.hook("SessionStart", "s1", source="startup")
    assert "`memlite install`" in told["systemMessage"]
    assert machine.hook("SessionStart", "s2", source="startup") == {}
    machine.run("install", "--yes")
    assert {"PostToolBatch", "SubagentStart"} <= json.loads(path.read_text())["hooks"].keys()
