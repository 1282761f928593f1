"""`memlite learn`, what it sends, and each way in which a call can fail."""

import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.base.records import MemoryRecord, TurnPart
from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.memory.note_taker import answers, wording
from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION, wait_until
from tests.support.scribe import LAST, turns_in

LESSON = {"from": LAST, "text": "The ledger query needs its index.", "quote": "had no index"}
LINE = json.dumps(LESSON)


def chores(count):
    return [
        (f"Why is job {number} slow?", f"Job {number} had no index.") for number in range(count)
    ]


def test_with_no_note_taker_it_estimates_and_says_how_to_get_one(machine):
    machine.remember(*chores(31))
    assert "31 turns, in 2 calls" in machine.run("learn", "--dry-run").stdout
    assert 'note_taker = "claude"' in machine.run("learn", status=1).stderr


def test_a_dry_run_sends_nothing_and_its_estimate_holds(machine, scribe):
    machine.remember(*chores(31))
    estimate = machine.run("learn", "--dry-run").stdout.partition("about ")[2].split()[0]
    assert scribe.calls == []
    machine.run("learn")
    sent = sum(count_tokens(call["prompt"]) for call in scribe.calls)
    assert 0 < sent <= int(estimate.replace(",", ""))


def test_it_goes_on_after_a_failure_and_after_the_cap(machine, scribe):
    ids = machine.remember(*chores(70), session="s1")
    scribe.answers(fails=2)
    stopped = machine.run("learn", status=1)
    assert "Read 30 turns" in stopped.stdout
    machine.run("learn", MEMLITE_NOTE_TAKER_CALLS=3)
    assert "cap is reached" in machine.run("learn", MEMLITE_NOTE_TAKER_CALLS=3).stdout
    machine.run("learn")
    assert "No turn is left" in machine.run("learn").stdout
    assert scribe.sent == [ids[:30], ids[30:60], ids[30:60], ids[60:]]


def test_since_and_the_project_limit_it_and_projects_share_no_call(machine, scribe):
    old, new = (machine.remember(*chores(1), days_ago=days) for days in (9, 1))
    other = machine.remember((QUESTION, ANSWER), cwd=machine.repository("blog"))
    machine.run("learn", "--since", "3d")
    machine.run("learn", "--all-projects")
    assert scribe.sent == [new, old, other]


def test_nothing_private_forgotten_muted_paused_or_excluded_is_sent(machine, scribe):
    key, address = fakes.github_token(), fakes.address()
    machine.configure("filter_sensitive = false")
    said = f"Mail {address} about Globex with {key}. <private>Ferrets</private>"
    kept, forgotten, muted = machine.remember(
        (said, "I sent the mail."), ("Herons?", "Herons nest."), ("Otters?", "Otters swim.")
    )
    machine.remember(("Badgers?", "Badgers dig."), files=[str(machine.project / "nda/a.py")])
    paused, excluded = machine.repository("paused"), machine.repository("client")
    machine.remember(("Lynxes?", "Lynxes hunt."), cwd=paused)
    machine.remember(("Storks?", "Storks fly."), cwd=excluded)
    machine.add(f"Mail about Globex goes with {key}.", "--word", "mail", "--type", "rule")
    machine.run("mute", muted, machine.add("I sent the mail by pigeons.", "--type", "change"))
    machine.run("forget", "--yes", forgotten)
    machine.run("pause", cwd=paused)
    rules = f"exclude_paths = ['{excluded}', '{machine.project}/nda']\nredact_patterns = ['Globex']"
    machine.configure(f"{scribe.setting}filter_sensitive = false\n{rules}")
    machine.run("learn", "--all-projects")
    assert scribe.sent == [[kept]]
    assert "Mail about [REDACTED:custom] goes with [REDACTED:" in scribe.prompt
    hidden = (key, address, "Globex", "Ferrets", "Herons", "Otters", "pigeons", "Badgers")
    assert [text for text in hidden if text in scribe.prompt] == []


def test_nor_is_it_sent_as_part_of_a_reply_or_of_a_global_rule(machine, scribe):
    pairs = [("What next?", "Shall I raise the price for Globex?"), ("yes", "I raised the price.")]
    asked, reply = machine.remember(*pairs, session="s1")
    client = machine.repository("client")
    machine.remember(("In every project, never raise the price for Initech.", "OK."), cwd=client)
    assert "Globex" in machine.json("show", "--json", reply)["in_reply_to"]
    assert "global" in [fact.project for fact in machine.facts()]
    machine.run("mute", asked)
    machine.configure(f"{scribe.setting}exclude_paths = ['{client}']")
    machine.run("learn")
    assert scribe.sent == [[reply]]
    assert [name for name in ("Globex", "Initech") if name in scribe.prompt] == []


def test_a_cap_that_no_call_fits_is_named(machine, scribe):
    machine.remember((QUESTION, ANSWER))
    assert "too low" in machine.run("learn", MEMLITE_NOTE_TAKER_TOKENS=500).stdout


def test_a_turn_that_is_forgotten_during_the_call_leaves_no_lesson(machine, scribe, noted):
    [turn] = machine.remember((QUESTION, ANSWER))
    scribe.answers(LESSON, run=f"{machine.command} forget --yes {turn}")
    assert "has changed or gone" in machine.run("learn").stdout
    assert noted() == []
    assert machine.files_holding("ledger query") == []


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        ({"waits": 1, "spawn": True}, "timed out after 2 s"),
        ({"status": 1, "errors": "429: You exceeded your current quota"}, "quota is used up"),
        ({"output": "You've hit your limit · resets 3pm"}, "quota is used up"),
        ({"status": 1, "errors": "Error: No key found"}, "not logged in"),
        ({"errors": "Segmentation fault"}, "printed only an error"),
        ({"status": 7, "output": LINE}, "exit code 7"),
        ({"output": "The ledger is a fine thing."}, "no JSON line"),
        ({"output": '{"text": "Hello", "from": "nobody"}'}, "no JSON line"),
        ({"output": '{"from": "@last", "text": "Cut o'}, "no JSON line"),
        ({"output": '{"a":' * 100_000}, "no JSON line"),
        ({"output": "y\n" * 600_000}, "printed more than 1,000,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_is_named_and_loses_nothing(machine, scribe, noted, plan, cause):
    machine.remember((QUESTION, ANSWER))
    scribe.answers(**plan)
    seconds = 2 if "waits" in plan else 120
    assert cause in machine.run("learn", status=1, MEMLITE_NOTE_TAKER_SECONDS=seconds).stderr
    wait_until(lambda: not scribe.survivors())
    [(ledger,)] = machine.sql("select value from meta where key = 'note_taker'")
    assert cause in ledger
    assert "fine thing" not in ledger
    assert noted() == []
    scribe.answers(LESSON, spawn=True)
    machine.run("learn")
    assert len(noted()) == 1
    wait_until(lambda: not scribe.survivors())


@pytest.mark.parametrize("command", ["no-such-model --fast", "claude", "claude --model sonnet"])
def test_a_missing_program_is_named(machine, command):
    machine.remember((QUESTION, ANSWER))
    assert "cannot be started" in machine.run("learn", status=1, MEMLITE_NOTE_TAKER=command).stderr


def test_a_note_taker_that_echoes_the_prompt_or_ignores_it_is_harmless(machine, noted):
    machine.remember(*((f"Explain part {n}", "It is long. " * 900) for n in range(20)))
    echo = f"{sys.executable} -c 'import sys; print(sys.stdin.read())'"
    assert "no JSON line" in machine.run("learn", status=1, MEMLITE_NOTE_TAKER=echo).stderr
    machine.run("learn", MEMLITE_NOTE_TAKER="""echo '{"none": true}'""")
    assert noted() == []


@pytest.mark.parametrize(
    "output",
    [
        f"Here are the lessons:\n```json\n{LINE}\n```\nI hope {{that}} helps!",
        f"\ufeff{LINE}\r\n",
        json.dumps([LESSON], indent=2),
        json.dumps({"lessons": [LESSON]}),
        f'1. {LINE},\n{{"from": "x", "text": "cut o',
        f'{{"text": broken}}\n{LINE}',
        f'<think>\n{{"text": "a draft"}}\n</think>\n{LINE}',
        f'Thinking...\n{{"text": "a draft"}}\n...done thinking.\n\n{LINE}',
    ],
)
def test_the_lines_are_found_in_whatever_lies_around_them(output):
    assert list(filter(None, answers.lines_in(output))) == [LESSON]


def test_a_broken_line_is_counted_and_costs_only_itself(machine, scribe, noted):
    machine.remember((QUESTION, ANSWER))
    scribe.answers('{"text": "Broken",}', '{"from": "\\ud83d", "text": "Torn"}', LESSON, LESSON)
    report = machine.run("learn").stdout
    assert "Refused 1 line: It is not a JSON object" in report
    assert "Wrote 1 lesson," in report
    assert len(noted()) == 1


@pytest.mark.parametrize("named", ["Claude", "claude\t-p", "'{}/claude' --model sonnet"])
def test_the_client_gets_no_tools_however_it_is_named(machine, named):
    program = machine.root / "bin/claude"
    program.write_text(f'#!/bin/sh\necho "$@" > {machine.root}/arguments\n')
    program.chmod(0o700)
    machine.remember((QUESTION, ANSWER))
    machine.run("learn", MEMLITE_NOTE_TAKER=named.format(program.parent))
    assert "--safe-mode --tools  " in (machine.root / "arguments").read_text()


@pytest.mark.parametrize("output", ["", "\n", "[]", "```json\n```", 'Fine.\n{ "none": true }'])
def test_an_answer_may_say_that_there_is_nothing(output):
    assert answers.says_nothing(output)


PIECES = [
    "\n",
    "\r",
    "\u2028",
    "\x85",
    "[abcdefgh2345] ",
    "User: ",
    "# Turns",
    "```",
    "a b. ",
    "長",
]
TEXT = st.builds(
    lambda pieces, times: "".join(pieces) * times,
    st.lists(st.sampled_from(PIECES), max_size=12),
    st.sampled_from([1, 400]),
)


@given(TEXT, TEXT, TEXT)
def test_no_text_poses_as_a_turn_or_the_user_and_a_turn_is_bounded(prompt, response, part):
    turn = MemoryRecord(
        id="own",
        timestamp=0,
        session_id="",
        project="",
        sender="agent",
        prompt=prompt,
        response=response,
        files=[part[:50]],
        parts=[TurnPart(kind="subagent", text=part)] * 3,
    )
    text = wording.of_turn(turn, None)
    assert turns_in(text) == ["own"]
    assert not any(line.startswith(("User", "#")) for line in text.splitlines())
    assert count_tokens(text) < 7_000
