import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.agents.claude_code.prompts import own_words
from memlite_hooks.agents.claude_code.transcript import Reader
from memlite_hooks.base import limits
from tests.support.machine import ANSWER, FIXTURES, QUESTION


def read(path):
    reader = Reader(str(path))
    return [turn.exchange() for turn in reader.turns() if turn.has_content], len(reader.bad_lines)


def recorded(name):
    return read(FIXTURES / "transcripts" / f"{name}.jsonl")[0]


def test_a_terminal_session():
    turns = recorded("interactive")
    assert [turn.prompt[:30] for turn in turns] == [
        "Why do we store prices as inte",
        "Explain the checkout flow.",
        "Run the slow tests.\n\nAlso use ",
        "```\nlog line 0\nlog line 1\nlog ",
        "Summarise @README.md please",
        "",
        "Now add VAT.",
        "Try again.",
    ]
    assert [turns[1].response, turns[6].response] == ["Checkout starts in the cart", ""]
    assert b"MEMCTX" in (FIXTURES / "transcripts" / "interactive.jsonl").read_bytes()
    assert not any("MEMCTX" in turn.prompt + turn.response for turn in turns)


def test_tools_images_commands_and_background_agents():
    edit, image, command, _, notified = recorded("tools")
    assert edit.files == ["/home/dev/shop/src/cart.py"]
    assert edit.response.endswith("Added total() to src/cart.py.\n\nIt sums integer cents.")
    assert image.prompt == "What colour is this button?"
    assert command.prompt == "/audit src/cart.py"
    assert (notified.prompt, notified.response) == ("", "The search finished: it is in src/tax.py.")


def test_a_fork_shares_ids_with_its_parent_and_compaction_is_no_turn():
    parent, fork = recorded("resume_compact"), recorded("fork")
    assert [turn.response for turn in parent] == ["SQLite is enough.", "Use WAL.", "Yes, nightly."]
    assert [turn.id in {p.id for p in parent} for turn in fork] == [True, False]


def test_an_edit_that_failed_is_not_listed(machine):
    transcript = machine.transcript().prompt(QUESTION).tool("Edit", failed=True, file_path="/a.py")
    transcript.tool("Read", file_path="/b.py").tool("Write", file_path="/c.py").say(ANSWER)
    assert read(transcript.path)[0][0].files == ["/c.py"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: b"\xfe\xff" + text.encode("utf-16-be"),
        lambda text: b"\0" * 4_096 + text.encode(),
        lambda text: text.replace("\n", "\n\n").rstrip().encode(),
        lambda text: text.replace("\\u2028", "\u2028").encode(),
    ],
    ids=["bom", "crlf", "utf-16", "big-endian", "power cut", "blank lines", "raw line separator"],
)
def test_a_file_as_editors_save_it_reads_the_same(machine, save):
    path = machine.transcript().turn("one\u2028two 缓存", ANSWER).turn(QUESTION, ANSWER).path
    clean = read(path)
    path.write_bytes(save(path.read_text()))
    assert read(path) == clean
    assert len(clean[0]) == 2


def test_a_bad_line_costs_only_itself(machine, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARS", 300_000)
    transcript = machine.transcript().turn(QUESTION, ANSWER).add("progress", "x" * 3_000_000)
    with transcript.path.open("a") as file:
        file.write("[" * 200_000 + "\nnot json\n")
    with transcript.turn("And refunds?", ANSWER).path.open("a") as file:
        file.write('{"type": "user", "mess')
    turns, bad_lines = read(transcript.path)
    assert ([turn.prompt for turn in turns], bad_lines) == ([QUESTION, "And refunds?"], 4)


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("<task-notification>\n<result>x</result>\n</task-notification>", ""),
        ("<system-reminder>x</system-reminder>\nFix it", "Fix it"),
        ("Why do I see <task-notification> tags?", None),
        ("<task-notification> is a tag that I keep seeing", None),
        ("Is <memlite-notes> yours?", None),
        ("See\n<memlite-notes>\n[abc] old\n</memlite-notes>\nand fix it", "See\n\nand fix it"),
    ],
)
def test_only_a_persons_words_are_a_prompt(written, words):
    assert own_words(written) == (written if words is None else words)


KEYS = (
    "type uuid promptId message content text cwd timestamp attachment prompt name input file_path"
)
WORDS = "user assistant attachment text tool_use tool_result Edit queued_command 9999-12-31T23:59Z"
values = st.recursive(
    st.none()
    | st.integers()
    | st.sampled_from(WORDS.split())
    | st.text(st.characters(), max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=5)
    ),
    max_leaves=12,
)
records = st.fixed_dictionaries(
    {
        "type": st.sampled_from(WORDS.split()[:3]),
        "message": st.fixed_dictionaries({"content": values}),
    },
    optional=dict.fromkeys(
        ["uuid", "promptId", "cwd", "timestamp", "attachment", "origin"], values
    ),
)


@given(st.lists(records.map(json.dumps).map(str.encode) | st.binary(max_size=20), max_size=6))
def test_junk_before_a_turn_never_hides_it(machine, lines):
    transcript = machine.transcript()
    transcript.path.write_bytes(b"{}\n\n" + b"\n".join(lines) + b"\n")
    last = read(transcript.turn(QUESTION, ANSWER).path)[0][-1]
    assert (last.prompt, last.response) == (QUESTION, ANSWER)


def test_an_answer_whose_prompt_is_torn_or_untyped_never_joins_the_turn_before(machine):
    transcript = machine.transcript().turn(QUESTION, ANSWER)
    transcript.prompt("Scheduled check", isMeta=True).say("The nightly build is green.")
    with transcript.path.open("a") as file:
        file.write('{"type": "user", "mess\n')
    turns, _ = read(transcript.say("An answer to a lost prompt.").path)
    assert [(t.prompt, t.response) for t in turns] == [
        (QUESTION, ANSWER),
        ("", "The nightly build is green."),
    ]
