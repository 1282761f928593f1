"""Stored text stays text, and what is hidden or muted stays away from the model."""

import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.agents.claude_code.folders import slug_of
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.recall import frame
from tests.support.machine import ANSWER, QUESTION

RULE = "Never commit generated protobuf stubs."
PIECES = st.sampled_from(
    ["<", "/", " ", "\n", "&lt;", ">", "memlite-notes", "MEMLITE-", "NOTES", "\u200b", "\U000e0041"]
)


@given(st.lists(PIECES).map("".join), st.lists(PIECES).map("".join))
def test_no_text_or_later_label_closes_the_frame(text, label):
    line = frame.Line("a" * 12, 0, text)
    line.text = label + line.text
    inside = frame.render([line], is_first=False).split("\n")[1:-1]
    assert len(inside) == 1
    squeezed = inside[0].lower().replace(" ", "").replace("&lt;", "<")
    assert "</memlite-notes" not in squeezed


def test_no_format_character_or_selector_survives_inside_a_word():
    every = map(chr, range(sys.maxunicode + 1))
    unseen = [c for c in every if "VARIATION SELECTOR" in unicodedata.name(c, "")]
    unseen += [*map(chr, range(0xE0000, 0xE0080)), *"\u200c\u200d\u2060\u061c\u3164\xad"]
    assert {clean(f"to{character}tal") for character in unseen} == {"total"}


@pytest.mark.parametrize(
    "text", ["👩\u200d💻", "❤\ufe0f\u200d🔥", "1\ufe0f\u20e3", "می\u200cخواهم"]
)
def test_what_shapes_emoji_and_letters_stays(text):
    assert clean(text) == text


def test_hidden_text_that_an_older_release_stored_is_not_given(machine):
    machine.remember((QUESTION, ANSWER))
    machine.sql(
        "update memories set response = replace(response, 'had no', ?)", "ha\U000e0041\u200fno"
    )
    told = machine.ask(QUESTION)
    assert ("ledger query" in told, told.isascii()) == (True, True)


def test_a_muted_fact_is_not_quoted_as_superseded(machine):
    prompt = f"{QUESTION} We decided to use quokkatime for date handling."
    machine.remember((prompt, f"{ANSWER} " + " ".join(f"Table {n} was fine." for n in range(9))))
    [old] = [fact.id for fact in machine.facts() if "quokkatime" in fact.response]
    machine.hand_in({"text": "Dates are handled with dayjs.", "replaces": [old]})
    assert "superseded" in machine.ask(QUESTION)
    machine.run("mute", old)
    told = machine.ask(QUESTION) + machine.start()
    assert ("ledger query" in told, "quokkatime" in told) == (True, False)


@pytest.mark.parametrize(
    ("files", "is_loaded"),
    [
        ({".claude/rules/api.md": RULE}, True),
        ({".claude/rules/api.md": f'---\npaths:\n  - "api/**"\n---\n{RULE}'}, False),
        ({"AGENTS.md": RULE}, True),
        ({"AGENTS.md": RULE, "CLAUDE.md": "A shop."}, False),
        ({"MEMORY": RULE}, True),
        ({"MEMORY": "- A note\n" * 200 + f"{RULE}\n"}, False),
        ({"MEMORY": RULE, ".claude/settings.json": '{"autoMemoryEnabled": false}'}, False),
    ],
)
def test_the_brief_leaves_a_rule_out_only_if_claude_code_loads_it(machine, files, is_loaded):
    index = machine.claude / "projects" / slug_of(str(machine.project)) / "memory/MEMORY.md"
    for name, text in files.items():
        path = index if name == "MEMORY" else machine.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    machine.add(RULE, "--type", "rule")
    assert (RULE in machine.start()) != is_loaded
