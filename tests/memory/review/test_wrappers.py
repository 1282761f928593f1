"""Text that repeats around prompts."""

import pytest

PREAMBLE = (
    "You are working inside Workbench, an app that runs several agents at once for the user.\n"
    "Workspace: {name}\n"
    "Always keep scratch files in the bench folder, which is wiped when the workspace is archived."
)
FOOTER = (
    "Sent from Workbench. Replies are shown in a narrow panel, so tables and long code blocks are "
    "rendered poorly and links open in an external browser window."
)
OWN_RULES = (
    "Always run the linter before you finish and never push to the main branch.\n"
    "Never add a dependency without asking, and always write a test for each fix."
)
TRACE = (
    "Traceback (most recent call last):\n  in the handler of the checkout page of the web shop\n"
    "KeyError: the voucher code is not in the table of all the codes that are known"
)
WORK = {
    "oslo": ("Why does the voucher form reject lowercase codes?", "It now folds their case."),
    "lima": ("Make the avatar upload accept WebP", "The upload now accepts WebP."),
    "bern": ("Add paging to the orders list", "The orders list now pages by cursor."),
}


def store(machine, form, names=WORK):
    for name in names:
        prompt, answer = WORK[name]
        machine.transcript(name).turn(form.format(name=name, prompt=prompt), answer)
    machine.run("import")


@pytest.mark.parametrize(
    "form",
    [
        f"{PREAMBLE}\n\n{{prompt}}",
        f"{{prompt}}\n\n{FOOTER}",
        f"<bench>\n{PREAMBLE}\n</bench>\n{{prompt}}\n{FOOTER}",
    ],
    ids=["before", "after", "around"],
)
def test_a_hosts_text_leaves_prompts_rules_and_queries_at_its_third_session(machine, form):
    store(machine, form, ["oslo", "lima"])
    assert all("Workbench" in memory.prompt for memory in machine.memories())
    store(machine, form, ["bern"])
    assert {memory.prompt for memory in machine.memories()} == {
        prompt for prompt, _ in WORK.values()
    }
    assert all("Workbench" in memory.parts[0].text for memory in machine.memories())
    assert machine.facts() == []
    assert "Skipped 3: already stored" in machine.run("import").stdout
    wrapped = form.format(name="rome", prompt="Does the voucher form reject lowercase codes?")
    assert "folds their case" in machine.ask(wrapped)
    machine.turn(form.format(name="rome", prompt="Add a logo"), "The logo is added.")
    assert machine.memories()[-1].prompt == "Add a logo"
    assert machine.index_agrees()


@pytest.mark.parametrize(
    "repeated", [OWN_RULES, TRACE, f"I am short of time today. {FOOTER}"], ids=range(3)
)
def test_what_the_user_repeats_stays_theirs(machine, repeated):
    store(machine, f"{repeated}\n\n{{prompt}}")
    assert all(memory.prompt.startswith(repeated) for memory in machine.memories())
