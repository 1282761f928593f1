"""The whole loop in the real Codex, Gemini CLI and OpenCode, against a scripted model."""

import json
import sys

from tests.support import claude, fakes
from tests.support.claude import text
from tests.support.machine import commit, git

OFF = {"MEMLITE_ENABLED": "0"}
FIX = "Webhooks were delivered twice because the retry ran before the ack. I moved the ack first."


def test_a_turn_is_stored_once_recalled_in_two_agents_and_imported(machine, client, claude_code):
    commit(
        machine.project, {"build.sh": '[ "$MODE" ] || { echo "error: MODE is not set"; exit 1; }'}
    )
    client.install()
    machine.run("install", "--yes")
    key = fakes.github_token()
    prompt = f"Webhooks get delivered twice. My key is {key} if you need it."
    first = client.turn(
        prompt,
        [text("Let me look at the handler."), client.read("build.sh")],
        client.write("hooks.py", "ack()"),
        client.shell("sh build.sh"),
        client.shell("MODE=dev sh build.sh"),
        text(FIX),
    )
    [memory] = machine.memories()
    assert (memory.agent, memory.session_id, memory.branch) == (client.name, first.session, "main")
    assert memory.response == f"Let me look at the handler.\n\n{FIX}"
    assert (memory.files, memory.files_read) == (["hooks.py"], ["build.sh"])
    [failure] = memory.parts
    assert (failure.text, failure.cure) == ("error: MODE is not set", "MODE=dev sh build.sh")

    # On another branch the brief has no last turn, so only a prompt can bring it.
    git("checkout", "-q", "-b", "second")
    question = "Why were webhooks delivered twice?"
    place = {"home": machine.home, "project": machine.project, "client": claude_code}
    other = claude.run(question, [text("As noted.")], env={"MEMLITE_CAPTURE": 0}, **place)
    again = client.turn(question, text("It is in my notes, and I have nothing to add to them."))
    for told in (again.model_input(), other.model_input()):
        [line] = [line for line in told.splitlines() if line.startswith(f"[{memory.id}]")]
        assert "the retry ran before the ack" in line
        assert f"{client.speaker}: " in line
        assert "Claude" not in line
    live = machine.memories()
    assert [one.prompt for one in live[1:]] == [question]

    assert "Imported 0 exchanges from 2 " in machine.run("import", "--agent", client.name).stdout
    assert machine.memories() == live
    assert machine.files_holding(key[4:]) == []
    assert machine.log() == ""
    assert "PROBLEM" not in machine.run("doctor").stdout

    machine.store = machine.root / "empty" / "memories.db"
    machine.run("import", "--agent", client.name, MEMLITE_DB_PATH=machine.store)
    same = {"id", "agent", "sender", "prompt", "response", "files", "parts", "branch", "timestamp"}
    imported = [one.model_dump(include=same) for one in machine.memories()]
    assert imported == [one.model_dump(include=same) for one in live]


def test_the_brief_and_lessons_arrive_once_and_the_server_answers(machine, client):
    (machine.project / client.instructions).write_text("- Always use pnpm.\n")
    (machine.project / "tax.py").write_text("RATE = 20\n")
    client.install()
    for rule in ("Always use pnpm.", "Always round VAT per line item."):
        machine.add(rule, "--type", "rule")
    machine.add("Rates in tax.py are whole percents.", "--file", "tax.py")
    machine.add("Start the database with make db first.", "--error", "connection refused")
    saved = "Refunds go through the slow queue, as the bank limits their rate."
    first = client.turn(
        "Good morning",
        client.read("tax.py"),
        client.shell("sh -c 'echo connection refused; exit 1'"),
        client.mcp("search", query="VAT"),
        client.mcp("save_memory", text=saved, obs_type="decision"),
        text("Hello."),
    )
    opening, after_read, after_error, after_search = map(first.model_input, range(4))
    assert "Rule: Always round VAT per line item." in opening
    assert "Rule: Always use pnpm." not in opening
    assert ("whole percents" in opening, "whole percents" in after_read) == (False, True)
    assert ("make db first" in after_read, "make db first" in after_error) == (False, True)
    assert "No more results." in after_search
    assert [fact.agent for fact in machine.facts() if fact.response == saved] == [client.name]

    resumed = client.turn("Good evening", client.read("tax.py"), text("Bye."), resume=first.session)
    told = resumed.model_input()
    assert "Good morning" in told
    assert told.count("Rule: Always round VAT") == 1
    assert told.count("whole percents") == first.model_input().count("whole percents")
    assert all("memlite-notes" not in memory.all_text for memory in machine.memories())
    assert machine.log() == ""


def test_a_turn_made_while_memlite_is_off_stays_out_of_an_import(machine, client):
    client.install()
    client.turn("What did the auditor say about the Zurich account?", text(FIX), env=OFF)
    assert "1: made while memlite was paused" in machine.run("import").stdout
    assert machine.memories() == []


def test_the_agent_works_on_when_memlite_has_been_removed(machine, client, monkeypatch):
    machine.run("install", "--agent", client.name, "--yes")
    for folder in (".codex", ".gemini", ".config"):
        for path in (path for path in (machine.home / folder).rglob("*") if path.is_file()):
            path.write_text(path.read_text().replace(json.dumps(sys.executable)[1:-1], "/gone/py"))
    if client.name == "codex":
        monkeypatch.setattr(client, "WITH_SERVER", ())
        client.trust_hooks()
    result = client.turn("Good morning", client.shell("expr 4200 + 42"), text("Hello."))
    assert len(result.requests) == 2
    assert "4242" in result.model_input()
    assert "/gone/py, which no longer exists" in machine.run("doctor", status=1).stdout
