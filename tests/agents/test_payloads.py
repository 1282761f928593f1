"""The hook, called as other agents than Claude Code call it."""

import json
import time
from datetime import UTC, datetime
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.agents import registry
from memlite_hooks.base.text.ids import short_id
from tests.support import recordings
from tests.support.machine import ANSWER, QUESTION
from tests.support.recordings import hook

RULE = "Always round VAT per line item."


def moment(seconds_from_now=0):
    return datetime.fromtimestamp(time.time() + seconds_from_now, UTC).isoformat()


def message(kind, name, text, seconds_from_now=0):
    content = [{"text": text}] if kind == "user" else text
    return {"id": name, "type": kind, "timestamp": moment(seconds_from_now), "content": content}


@pytest.fixture
def chat(machine):
    path = machine.home / ".gemini/tmp/shop/chats/session-s1.jsonl"
    path.parent.mkdir(parents=True)
    recordings.append(path, {"sessionId": "s1", "projectHash": "", "startTime": moment(-60)})
    return path


@pytest.fixture
def gemini(machine, chat):
    return lambda event, **fields: hook(
        machine, "gemini", event, transcript_path=chat, timestamp=moment(), **fields
    )


@pytest.mark.parametrize("flag", ["codex", ""])
def test_codex_is_known_with_or_without_its_name_on_the_line(machine, flag):
    path = recordings.codex(machine)
    turn = "01a2ae30-165c-7221-870c-3b7f27198ca6"
    codex = partial(hook, machine, flag, transcript_path=path)
    codex("SessionStart", source="startup")
    codex("UserPromptSubmit", prompt=recordings.PROMPT, turn_id=turn)
    codex("Stop", last_assistant_message="The total was a constant. I fixed it.", turn_id=turn)
    machine.run("import")
    [memory] = machine.memories()
    assert (memory.id, memory.agent, memory.response) == (
        short_id(turn),
        "codex",
        recordings.ANSWER,
    )
    assert machine.log() == ""


def test_each_file_of_a_patch_calls_up_its_lessons(machine):
    machine.add("Rates in tax.py are whole percents.", "--file", "src/tax.py")
    patch = "*** Begin Patch\n*** Add File: a.py\n+x\n*** Update File: src/tax.py\n*** End Patch"
    call = {"tool_name": "apply_patch", "tool_input": {"command": patch}}
    assert "whole percents" in hook(machine, "codex", "PostToolUse", **call)
    assert "whole percents" in hook(machine, "opencode", "action", "s2", patchText=patch)


@pytest.mark.parametrize(
    ("agent", "asked", "answered", "field"),
    [
        ("codex", "UserPromptSubmit", "Stop", "last_assistant_message"),
        ("gemini", "BeforeAgent", "AfterAgent", "prompt_response"),
        ("opencode", "prompt", "answer", "answer"),
    ],
)
def test_a_turn_with_no_transcript_is_stored_from_its_hooks(machine, agent, asked, answered, field):
    hook(machine, agent, asked, prompt=QUESTION, turn_id="t1")
    hook(machine, agent, answered, turn_id="t1", **{field: ANSWER})
    [memory] = machine.memories()
    assert (memory.agent, memory.prompt, memory.response) == (agent, QUESTION, ANSWER)


def test_gemini_turns_that_repeat_their_words_in_a_backlog_are_each_stored_once(
    machine, chat, gemini
):
    with machine.keep_workers_out():
        for number in range(3):
            gemini("BeforeAgent", prompt=QUESTION)
            answer = f"{ANSWER} That was try {number}."
            recordings.append(chat, message("user", f"u{number}", QUESTION))
            recordings.append(chat, message("gemini", f"a{number}", answer))
            gemini("AfterAgent", prompt=QUESTION, prompt_response=f"Let me look. \n{answer}")
    gemini("SessionEnd")
    stored = [(memory.id, memory.response[-6:]) for memory in machine.memories()]
    assert stored == [(short_id(f"u{number}"), f"try {number}.") for number in range(3)]


@pytest.mark.parametrize("delay", [0, 20])
def test_only_the_gemini_turn_for_which_memlite_was_off_stays_out(machine, chat, gemini, delay):
    def add_turn(number, seconds):
        recordings.append(chat, message("user", f"u{number}", QUESTION, seconds))
        recordings.append(chat, message("gemini", f"a{number}", ANSWER, seconds))

    add_turn(1, -1)
    gemini("BeforeAgent", prompt=QUESTION, env={"MEMLITE_ENABLED": "0"})
    for number, seconds in ((2, delay), (3, delay + 1)):
        add_turn(number, seconds)
        gemini("SessionStart", source="resume")
        machine.settle()
    machine.run("import")
    assert [memory.id for memory in machine.memories()] == [short_id("u1"), short_id("u3")]


def test_codex_is_given_the_brief_again_after_a_rewind(machine):
    machine.add(RULE, "--type", "rule")
    codex = partial(hook, machine, "codex", transcript_path="first.jsonl", prompt="Hello")
    assert RULE in codex("SessionStart", source="startup")
    assert codex("UserPromptSubmit", turn_id="t1") == ""
    assert RULE in codex("UserPromptSubmit", turn_id="t2", transcript_path="rewound.jsonl")


def test_what_gemini_drops_with_a_cancelled_prompt_is_given_again(machine, chat, gemini):
    machine.add(RULE, "--type", "rule")
    machine.remember((QUESTION, ANSWER), branch="other")
    assert gemini("SessionStart", source="clear") == ""
    first = gemini("BeforeAgent", prompt=QUESTION)
    assert (first.count(RULE), "ledger query" in first) == (1, True)
    recordings.append(chat, {"$patch": {"removeIds": ["u1"]}})
    assert gemini("BeforeAgent", prompt=QUESTION) == first
    assert gemini("BeforeAgent", prompt=QUESTION) == ""


def test_a_lesson_is_not_spent_on_a_gemini_error_that_would_not_show_it(machine, gemini):
    machine.add("Rates in tax.py are whole percents.", "--file", "tax.py")
    read = partial(gemini, "AfterTool", tool_name="read_file", tool_input={"file_path": "tax.py"})
    assert read(tool_response={"error": {"type": "file_not_found"}}) == ""
    assert "whole percents" in read(tool_response={"llmContent": "RATE = 20"})


@pytest.mark.parametrize(
    ("agent", "start", "files", "left_out"),
    [
        ("codex", "SessionStart", {"AGENTS.md": RULE}, True),
        ("codex", "SessionStart", {"../home/.codex/AGENTS.md": RULE}, True),
        ("codex", "SessionStart", {"AGENTS.md": RULE, "AGENTS.override.md": "Be brief."}, False),
        ("codex", "SessionStart", {"AGENTS.md": "@CLAUDE.md", "CLAUDE.md": RULE}, False),
        ("gemini", "SessionStart", {"GEMINI.md": "@rules.md", "rules.md": RULE}, True),
        ("gemini", "SessionStart", {"AGENTS.md": RULE, "CLAUDE.md": RULE}, False),
        (
            "gemini",
            "SessionStart",
            {
                "AGENTS.md": RULE,
                ".gemini/settings.json": '{"context": {"fileName": "AGENTS.md"}} //',
            },
            True,
        ),
        ("opencode", "start", {"CLAUDE.md": RULE}, True),
        ("opencode", "start", {"AGENTS.md": "Be brief.", "CLAUDE.md": RULE}, False),
    ],
)
def test_the_brief_leaves_out_only_what_that_agent_loads(machine, agent, start, files, left_out):
    for name, text in files.items():
        (machine.project / name).parent.mkdir(parents=True, exist_ok=True)
        (machine.project / name).write_text(text)
    machine.add(RULE, "--type", "rule")
    machine.add("Never force-push to main.", "--type", "rule")
    brief = hook(machine, agent, start, source="startup")
    brief = brief or hook(machine, agent, "BeforeAgent", prompt="Hello")
    assert ("force-push" in brief, RULE not in brief) == (True, left_out)


CURSOR = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.20.17"}
GUESTS = [
    ({**CURSOR, "session_id": None}, {}, ("sessionStart", "beforeSubmitPrompt", "stop")),
    (CURSOR, {}, ("SessionStart", "UserPromptSubmit", "Stop")),
    ({}, {"CURSOR_VERSION": "3.20.17"}, ("SessionStart", "UserPromptSubmit", "Stop")),
    ({"timestamp": "2026-12-25T17:21:14.800Z"}, {}, ("SessionStart", "UserPromptSubmit", "Stop")),
]


@pytest.mark.parametrize(("fields", "env", "events"), GUESTS)
def test_cursor_and_copilot_get_nothing_and_leave_nothing(machine, fields, env, events):
    machine.remember((QUESTION, ANSWER))
    before = sorted(machine.folder.rglob("*"))
    for event in events:
        payload = machine.payload(event, prompt=QUESTION, source="startup", **fields)
        done = machine.run("hook", stdin=payload, **env)
        assert done.stdout + done.stderr == ""
    assert sorted(machine.folder.rglob("*")) == before


def test_claude_code_is_still_served_when_cursor_has_started_it(machine):
    machine.remember((QUESTION, ANSWER), branch="")
    env = {"CURSOR_VERSION": "3.20.17", "CLAUDE_CODE_ENTRYPOINT": "cli"}
    assert "ledger query" in machine.start(env=env) + machine.ask(QUESTION, env=env)


def test_an_unknown_agent_is_logged(machine):
    assert hook(machine, "cursor", "Stop") == ""
    assert "Use one of: claude-code, codex, gemini, opencode" in machine.log()


NAMES = """cwd transcript_path prompt source turn_id tool_name tool_input tool_response timestamp
    prompt_response last_assistant_message command output exit filePath patchText client_pid"""
WORDS = st.sampled_from(["Bash", "apply_patch", "run_shell_command", "command", "llmContent", "\0"])
VALUES = st.recursive(
    st.none() | st.integers() | WORDS | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@given(st.sampled_from(list(recordings.BY_AGENT)), st.data())
def test_no_value_in_a_payload_breaks_its_adapter(name, data):
    agent = registry.named(name)
    fields = data.draw(st.dictionaries(st.sampled_from(NAMES.split()), VALUES))
    fields |= {"session_id": "s", "hook_event_name": data.draw(st.sampled_from(list(agent.events)))}
    event = agent.event(fields)
    assert json.loads(json.dumps(event.for_spool()))["agent"] == name
    assert isinstance(agent.own_words(event.prompt), str)
