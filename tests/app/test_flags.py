import pytest

from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION


@pytest.mark.parametrize(
    ("store", "ask"),
    [("response", "prompt"), ("assistant-response-complete", "user-prompt-submit")],
)
def test_a_script_reads_its_own_write(machine, store, ask):
    assert (
        machine.run("hook", f"--event={store}", "--prompt", QUESTION, f"--response={ANSWER}").stdout
        == ""
    )
    printed = machine.run("hook", "--event", ask, f"--query={QUESTION}").stdout
    assert printed.startswith("<memlite-notes>\n")
    assert "ledger query had no index" in printed
    assert machine.run("hook", f"--event={ask}", "--query=good morning").stdout == ""


def test_json_has_the_typescript_shape(machine):
    prompt = f"--prompt={QUESTION} {fakes.github_token()}"
    saved = machine.json("hook", "--event=response", prompt, f"--response={ANSWER}", "--json")
    assert saved == {
        "injectedContent": [],
        "stats": {"memoriesRetrieved": 0, "memoriesSaved": 1, "filtered": 1},
    }
    found = machine.json("hook", "--event=prompt", f"--query={QUESTION}", "--json")
    assert found["stats"] == {"memoriesRetrieved": 1, "memoriesSaved": 0, "filtered": 0}
    assert found["injectedContent"][0].startswith(f"[{machine.memories()[0].id}] ")


def test_disabled_does_nothing(machine):
    flags = ["--event=response", f"--prompt={QUESTION}", f"--response={ANSWER}", "--json"]
    assert machine.json("hook", *flags, MEMLITE_ENABLED="no")["stats"]["memoriesSaved"] == 0
    assert not machine.folder.exists()


def test_a_script_is_told_when_its_write_failed(machine):
    flags = ["--event=response", f"--prompt={QUESTION}", f"--response={ANSWER}"]
    assert "no model at /nowhere" in machine.run("hook", *flags, MEMLITE_MODEL="/nowhere").stderr
