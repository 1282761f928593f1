"""The lessons that the model in a session saves."""

import os

import pytest

from tests.support.servers import connect

pytestmark = pytest.mark.anyio
SAID = "hm, those plan files are scratch, they have no business in a PR"
RULE = {"text": "Leave plan files out of PRs.", "obs_type": "rule", "quote": SAID}
# The test is the server's parent, as the client is.
AS_THIS_CLIENT = {"CLAUDE_PID": os.getpid()}


async def test_the_instructions_say_when_to_save_and_to_search(machine):
    async with connect(machine) as tools:
        instructions = tools.client.instructions
    assert "save_memory" in instructions
    assert "search" in instructions
    assert len(instructions) < 800


async def test_a_saved_lesson_comes_at_its_triggers(machine):
    triggers = {"files": ["db/ledger.sql"], "commands": ["make export"], "errors": ["ledger busy"]}
    text = "Build the index before an export."
    async with connect(machine) as tools:
        await tools.text("save_memory", text=text, words=["quarter end"], **triggers)
        assert "at least 4" in await tools.text("save_memory", fails=True, text=text, errors=["x"])
    assert text in machine.read("db/ledger.sql")
    assert text in machine.bash("make export")
    assert text in machine.bash("./run", "Exit code 1\nledger busy")
    assert text in machine.ask("Get ready for quarter end")
    assert machine.read("README.md") == ""


@pytest.mark.parametrize("where", ["prompt", "earlier turn", "refusal"])
async def test_a_rule_that_quotes_this_sessions_user_is_theirs(machine, where):
    if where == "earlier turn":
        machine.remember((SAID, "Understood."), session="s1")
    machine.ask(SAID if where == "prompt" else "Go on", "s1", "t1", env=AS_THIS_CLIENT)
    machine.ask("Restyle the basket", "beside it")
    if where == "refusal":
        machine.transcript().prompt("Go on", "t1").refuse("git add .", SAID)
    async with connect(machine) as tools:
        saved = await tools.json("save_memory", **RULE)
    assert saved["said_by"] == "user"
    assert f"Rule: {RULE['text']}" in machine.start()
    assert machine.json("show", "--json", saved["id"])["quote"] == SAID


@pytest.mark.parametrize(
    "case", ["no quote", "invented", "other session", "old session", "script", "private", "answer"]
)
async def test_any_other_rule_is_the_assistants_own_note(machine, case):
    machine.remember((SAID, "Understood."), session="old" if case == "old session" else "far")
    machine.remember(("Any thoughts?", SAID if case == "answer" else "None."), session="s1")
    prompts = {"no quote": SAID, "script": SAID, "private": f"Look. <private>{SAID}</private>"}
    sender = {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"} if case == "script" else {}
    machine.ask(prompts.get(case, "Go on"), "s1", env=AS_THIS_CLIENT | sender)
    if case == "other session":
        machine.ask(SAID, "beside it")
    quote = {"no quote": "", "invented": "leave plan files out"}.get(case, SAID)
    async with connect(machine) as tools:
        arguments = RULE | {"quote": quote, "standing": True, "commands": ["gh pr"]}
        assert "your own note" in await tools.text("save_memory", **arguments)
    [rule] = [fact for fact in machine.facts() if fact.origin == "model"]
    assert (rule.said_by, rule.is_standing, rule.quote) == ("assistant", False, "")
    assert RULE["text"] not in machine.start()
    assert f"Assistant's own note: {RULE['text']}" in machine.bash("gh pr create")


@pytest.mark.parametrize("kind", ["decision", "rule"])
async def test_a_quotation_does_not_let_it_override_what_the_user_wrote(machine, kind):
    own = machine.add("The API port is 8000.", "--type", "decision")
    machine.ask("look at the api port", "s1")
    async with connect(machine) as tools:
        await tools.text(
            "save_memory", text="The API port is 9000.", obs_type=kind, quote="api port"
        )
    assert own in [fact.id for fact in machine.facts()]


async def test_forgetting_the_turn_forgets_the_rule_that_quotes_it(machine):
    machine.ask(SAID, "s1", "t1")
    async with connect(machine) as tools:
        assert (await tools.json("save_memory", **RULE))["said_by"] == "user"
    machine.stop("Understood.", "s1", "t1")
    machine.run("forget", "--yes", machine.memories()[0].id)
    assert machine.files_holding("plan files") == []
