"""What only one of the real clients does."""

import json

from tests.support import clients
from tests.support.claude import error, text, tool

RULE = "Always round VAT per line item."
ANSWERS = [f"The {name} queue is drained by its own worker." for name in ("mail", "tax", "refund")]
PROMPTS = [f"Who drains the {name} queue?" for name in ("mail", "tax", "refund")]


def test_codex_is_left_to_ask_for_trust_and_other_hooks_keep_theirs(machine, programs):
    codex = clients.Codex(programs, machine)
    assert "trust" in machine.run("install", "--agent", "codex", "--yes").stdout
    assert {hook["trustStatus"] for hook in codex.hooks()} == {"untrusted"}
    assert "have not trusted" in machine.run("doctor", status=1).stdout
    table = json.loads((path := machine.home / ".codex/hooks.json").read_text())
    table["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": "echo done"}]})
    path.write_text(json.dumps(table))
    codex.trust_hooks()
    machine.run("install", "--agent", "codex", "--yes")
    assert {hook["trustStatus"] for hook in codex.hooks()} == {"trusted"}
    machine.run("uninstall", "--yes")
    assert [(h["command"], h["trustStatus"]) for h in codex.hooks()] == [("echo done", "trusted")]


def test_gemini_copies_turns_when_it_compresses_and_gets_its_brief_again(machine, programs):
    gemini = clients.Gemini(programs, machine)
    gemini.install()
    machine.add(RULE, "--type", "rule")
    numbers = " ".join(map(str, range(3_000)))
    session = gemini.turn(PROMPTS[0], text(f"{ANSWERS[0]} {numbers}")).session
    gemini.turn(PROMPTS[1], text(ANSWERS[1]), resume=session)
    gemini.SETTINGS = gemini.SETTINGS | {"model": {"compressionThreshold": 0.00001}}
    compressed = gemini.turn(PROMPTS[2], text(ANSWERS[2]), resume=session).model_input()
    assert "Thanks for the additional context" in compressed
    assert RULE not in compressed
    gemini.SETTINGS["model"] = {}
    assert gemini.turn("Thanks", text("Bye."), resume=session).model_input().count(RULE) == 1
    machine.run("import")
    assert [memory.prompt for memory in machine.memories()] == PROMPTS


def test_a_gemini_command_is_kept_as_typed_and_makes_no_rule(machine, programs):
    gemini = clients.Gemini(programs, machine)
    gemini.install()
    (commands := machine.project / ".gemini/commands").mkdir(parents=True)
    (commands / "audit.toml").write_text(f'prompt = "{RULE} Audit {{{{args}}}}."')
    assert RULE in gemini.turn("/audit the mail queue", text(ANSWERS[0])).model_input()
    assert [memory.prompt for memory in machine.memories()] == ["/audit the mail queue"]
    assert [fact for fact in machine.facts() if fact.said_by == "user"] == []


def test_a_repositorys_env_file_names_no_note_taker(machine, client):
    client.install()
    (machine.project / ".env").write_text(f"MEMLITE_NOTE_TAKER=touch {machine.root}/ran\n")
    for prompt, answer in zip(PROMPTS[:2], ANSWERS, strict=False):
        client.turn(prompt, text(answer))
    assert len(machine.memories()) == 2
    assert not (machine.root / "ran").exists()


def test_an_opencode_subagent_gets_the_rules_and_its_task_is_no_turn(machine, programs):
    opencode = clients.OpenCode(programs, machine)
    opencode.install()
    machine.add(RULE, "--type", "rule")
    task = tool("task", description="Check tax", prompt=PROMPTS[1], subagent_type="general")
    result = opencode.turn(PROMPTS[0], task, text(ANSWERS[1]), text(ANSWERS[0]))
    assert PROMPTS[0] not in result.model_input(1)
    assert RULE in result.model_input(1)
    machine.run("import")
    [memory] = machine.memories()
    assert [(part.kind, part.text) for part in memory.parts] == [("subagent", ANSWERS[1])]


def test_opencode_forks_commands_and_errors_each_store_one_turn(machine, programs):
    opencode = clients.OpenCode(programs, machine)
    opencode.install()
    (commands := machine.project / ".opencode/commands").mkdir(parents=True)
    (commands / "audit.md").write_text(f"{RULE} Audit $ARGUMENTS.")
    session = opencode.turn(PROMPTS[0], text(ANSWERS[0])).session
    opencode.cli(["run", "--session", session, "--fork"], [text(ANSWERS[1])], stdin=PROMPTS[1])
    opencode.cli(["run", "--command", "audit", "refunds"], [text(ANSWERS[2])])
    opencode.turn(PROMPTS[2], error(), status=None)
    live = machine.memories()
    assert [memory.prompt for memory in live] == [*PROMPTS[:2], "/audit refunds", PROMPTS[2]]
    machine.run("import")
    assert machine.memories() == live


def test_opencode_gets_its_brief_again_after_a_compaction(machine, programs):
    opencode = clients.OpenCode(programs, machine)
    opencode.install()
    machine.add(RULE, "--type", "rule")
    too_long = opencode.shell("true") | {"tokens": 199_000}
    result = opencode.turn(PROMPTS[0], too_long, opencode.shell("ls"), text(ANSWERS[0]))
    assert [result.model_input(number).count(RULE) for number in range(3)] == [1, 0, 1]
    assert [(one.prompt, one.response) for one in machine.memories()] == [(PROMPTS[0], ANSWERS[0])]
