"""Importing what Codex, Gemini CLI and OpenCode have written."""

import json
import os
import sqlite3
import time
from contextlib import closing
from copy import deepcopy
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlite_hooks.agents import registry
from memlite_hooks.base import reflog
from memlite_hooks.base.text.ids import short_id
from tests.support import recordings
from tests.support.machine import commit, git
from tests.support.recordings import ANSWER, OPENCODE_SESSION, PROMPT

ERROR = "ModuleNotFoundError: No module named 'nope'"


def turns(agent, path):
    history = registry.named(agent).history
    return [
        turn for name in history.transcripts_in(path) for turn in history.transcript(name).turns()
    ]


def said(agent, path):
    return [(turn.prompts, turn.said_by("assistant")) for turn in turns(agent, path)]


def test_import_finds_every_agents_history_and_takes_nothing_else_from_its_folder(machine):
    for record in recordings.BY_AGENT.values():
        (record(machine).parent / "SKILL.md").write_text("# A skill\n\nAlways do this.\n")
    recordings.codex(machine, "subagent")
    assert machine.run("import").stdout == "Imported 3 exchanges from 3 transcripts.\n"
    memories = machine.memories()
    assert sorted(memory.agent for memory in memories) == list(recordings.BY_AGENT)
    for memory in memories:
        assert (memory.prompt, memory.response, memory.project) == (PROMPT, ANSWER, "shop")
        assert memory.files == ["src/cart.py", "src/new.py"]
        assert [part.text for part in memory.parts if part.kind == "failure"] == [ERROR]
    assert machine.files_holding("a note from") == []
    for folder in (".codex", ".gemini/tmp", ".local/share/opencode"):
        done = machine.run("import", machine.home / folder)
        assert (done.stdout.splitlines()[-1], done.stderr) == ("Skipped 1: already stored.", "")
    assert machine.memories("note") == []


@pytest.mark.parametrize("agent", recordings.BY_AGENT)
def test_a_file_is_known_by_its_content_and_a_session_by_its_id(machine, agent):
    path = recordings.BY_AGENT[agent](machine)
    [turn] = turns(agent, path)
    machine.run("summarize", "--session-id", turn.session_id[:12])
    [recovered] = machine.memories()
    machine.store = machine.root / "other.db"
    moved = path.rename(machine.root / "copy")
    machine.run("import", moved, MEMLITE_DB_PATH=machine.store)
    assert [(memory.id, memory.agent) for memory in machine.memories()] == [(recovered.id, agent)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["codex/tools.jsonl", "gemini/tools.jsonl", "opencode/tools.json"])
def test_a_file_saved_on_windows_reads_the_same(machine, name, encoding):
    path = machine.root / "saved.txt"
    path.write_text(recordings.text(machine, name), encoding, newline="\r\n")
    machine.run("import", path)
    assert [(memory.prompt, memory.response) for memory in machine.memories()] == [(PROMPT, ANSWER)]


def test_codex_has_messages_typed_midway_an_interruption_and_turns_of_its_own(machine):
    path = recordings.codex(machine, "interactive")
    assert said("codex", path)[1:] == [
        (
            ["What is the tax rate?", "And does it include VAT?"],
            ["The rate is 20, and it includes VAT."],
        ),
        (["Rewrite the cart"], []),
        (["Which unit?"], ["Still cents."]),
    ]
    assert {(turn.sender, turn.ended) for turn in turns("codex", path)} == {("user", True)}
    recordings.append(
        path, {"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}
    )
    machine.run("import")
    rewound = [memory.prompt for memory in machine.memories() if memory.state == "rewound"]
    assert rewound == ["Which unit?"]


@pytest.mark.parametrize("release", ["0.98.0", "0.130.0"])
def test_older_codex_releases_wrote_the_same_turn(machine, release):
    recordings.codex(machine, release)
    machine.run("import")
    [memory] = machine.memories()
    assert (memory.prompt, memory.response, memory.files) == (PROMPT, ANSWER, ["cart.py"])
    assert (memory.sender, [part.text for part in memory.parts]) == ("script", [ERROR])


def event(kind, turn, text="", **fields):
    item = {"type": kind, "content": [{"text": text}], **fields}
    payload = {"type": "item_completed", "turn_id": turn, "item": item}
    return {"timestamp": "2026-12-26T10:00:00Z", "type": "event_msg", "payload": payload}


def test_a_codex_review_is_one_turn_under_the_id_that_its_hook_saw(machine):
    path = recordings.codex(machine)
    recordings.append(
        path,
        event("EnteredReviewMode", "outer", user_facing_hint="current changes"),
        event("UserMessage", "inner", "Review the current code changes, and always list findings."),
        event("AgentMessage", "outer", "The rounding is wrong."),
    )
    _, review = turns("codex", path)
    again = registry.named("codex").history.transcript(str(path), review.offset).turns()
    for turn in (review, *again):
        assert (turn.key, turn.prompts) == ("inner", ["/review current changes"])
        assert turn.said_by("assistant") == ["The rounding is wrong."]


@pytest.mark.parametrize("standing", [0, 1, 3])
def test_a_codex_rewind_goes_on_in_a_new_file(machine, standing):
    path = recordings.codex(machine, "interactive")
    before = turns("codex", path)
    session = {"id": before[0].session_id, "cwd": before[0].cwd}
    if standing:
        cut = before[standing].offset
        session["history_base"] = {"thread_id": session["id"], "end_byte_offset": cut}
    (day := path.parent.with_name("26")).mkdir()
    recordings.append(
        day / f"rollout-2026-12-26T10-00-00-{session['id']}_{'1' * 36}.jsonl",
        {"type": "session_meta", "payload": session},
        event("UserMessage", "retried", "Rewrite the cart in cents"),
    )
    machine.run("import")
    rewound = {memory.id for memory in machine.memories() if memory.state == "rewound"}
    stored = {memory.id for memory in machine.memories()}
    assert rewound == {short_id(turn.key) for turn in before[standing:]} & stored != set()


def test_a_gemini_rewind_to_the_copy_of_a_prompt_takes_back_the_original(machine):
    path = recordings.gemini(machine, "interactive")
    recordings.append(
        path,
        {"id": "copy", "type": "user", "content": [{"text": "Which unit"}]},
        {"id": "copied", "type": "gemini", "content": [{"text": "Still cents."}]},
        {"$patch": {"removeIds": []}},
        {"$rewindTo": "copy"},
    )
    machine.run("import")
    assert [m.prompt for m in machine.memories() if m.state == "rewound"] == ["Which unit"]


def test_opencodes_undo_holds_with_no_further_prompt_until_a_redo(machine):
    path = recordings.opencode(machine)
    states = []
    for revert in (None, json.dumps({"messageID": recordings.OPENCODE_TURN}), None):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute("update session set revert = ?, time_updated = time_updated + 1", [revert])
        recordings.hook(machine, "opencode", "compaction", OPENCODE_SESSION)
        states += [memory.state for memory in machine.memories()]
    assert states == ["", "rewound", ""]


def test_the_editors_context_is_not_the_users_request():
    prompt = (
        "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nFix it"
    )
    assert registry.named("codex").own_words(prompt) == "Fix it"


def test_gemini_keeps_what_was_said_and_none_of_what_it_added(machine):
    path = recordings.gemini(machine, "interactive")
    assert said("gemini", path) == [
        (["Why cents"], ["Cents avoid rounding errors."]),
        (["What is the rate in @src/tax.py here"], ["The rate is 20."]),
        (["Rewrite the cart"], []),
        (["Which unit"], ["Still cents."]),
    ]
    assert said("gemini", recordings.gemini(machine, "resumed")) == [
        (["Why cents?"], ["No rounding."]),
        (["And tax?"], ["Half up."]),
    ]
    reader = registry.named("gemini").history.transcript(str(path), turns("gemini", path)[2].offset)
    second = turns("gemini", path)[1]
    recordings.append(path, {"$rewindTo": second.key})
    assert len(list(reader.turns())) == 2
    assert (len(reader.rewinds.standing), len(reader.rewinds.rewound)) == (1, 3)


def test_what_the_user_chose_in_a_dialog_is_kept(machine):
    options = [{"label": "Postgres", "description": "Has row locks"}, {"label": "Redis"}]
    asked = {"questions": [{"id": "q", "question": "Which store?", "options": options}]}
    call = {"type": "function_call", "name": "request_user_input", "arguments": json.dumps(asked)}
    answer = {"output": json.dumps({"answers": {"q": {"answers": ["Postgres"]}}})}
    codex = recordings.codex(machine, "interactive")
    recordings.append(
        codex,
        *({"type": "response_item", "payload": {"call_id": "c", **p}} for p in (call, answer)),
    )
    result = [{"functionResponse": {"response": {"output": '{"answers":{"0":"Postgres"}}'}}}]
    call = {"id": "c", "name": "ask_user", "args": asked, "status": "success", "result": result}
    gemini = recordings.gemini(machine)
    recordings.append(gemini, {"id": "m", "type": "gemini", "content": "", "toolCalls": [call]})
    state = {"status": "completed", "input": asked, "metadata": {"answers": [["Postgres"]]}}
    with closing(sqlite3.connect(opencode := recordings.opencode(machine))) as db, db:
        part = json.dumps({"type": "tool", "tool": "question", "state": state})
        db.execute("update part set data = ? where data like '%memory_search%'", [part])
    for agent, path in (("codex", codex), ("gemini", gemini), ("opencode", opencode)):
        choices = [part[2:4] for part in turns(agent, path)[-1].parts if part.kind == "choice"]
        assert choices == [("Postgres: Has row locks", "Which store?")], agent


@pytest.mark.parametrize("is_running", [False, True])
def test_opencodes_database_is_only_read_even_in_the_middle_of_a_write(machine, is_running):
    path = recordings.opencode(machine)
    with closing(sqlite3.connect(path, isolation_level=None)) as client:
        if is_running:
            client.execute("update part set data = replace(data, 'a constant', 'a literal')")
            client.execute("begin immediate")
            client.execute("delete from part")
        names = sorted(os.listdir(path.parent))
        files = [path.parent / name for name in names if not name.endswith("-shm")]
        before = [file.stat().st_mtime_ns for file in files]
        machine.run("import")
        assert sorted(os.listdir(path.parent)) == names
        assert [file.stat().st_mtime_ns for file in files] == before
    [memory] = machine.memories()
    assert ("a literal" if is_running else "a constant") in memory.response


def test_a_damaged_database_is_named_and_costs_no_other_history(machine):
    path = recordings.opencode(machine)
    path.write_bytes(path.read_bytes()[:300])
    recordings.codex(machine)
    assert f"{path}: the database cannot be read" in machine.run("import").stderr
    assert len(machine.memories()) == 1


def test_a_turn_that_opencode_has_undone_is_rewound_but_not_by_an_older_copy(machine):
    path = recordings.opencode(machine)
    (older := machine.root / "older.db").write_bytes(path.read_bytes())

    def add_turn(name, time, prompt):
        with closing(sqlite3.connect(path)) as db, db:
            for key, role, text in ((name, "user", prompt), (f"{name}a", "assistant", ANSWER)):
                data = {"role": role, "time": {"created": time, "completed": time}}
                row = (key, OPENCODE_SESSION, time, time, json.dumps(data))
                db.execute("insert into message values (?, ?, ?, ?, ?)", row)
                row = (key, *row[:4], json.dumps({"type": "text", "text": text}))
                db.execute("insert into part values (?, ?, ?, ?, ?, ?)", row)
            db.execute("delete from message where id like 'undone%' and time_created < ?", [time])
        machine.run("import")

    add_turn("undone", 1798218900000, "Store the totals as floats.")
    add_turn("retried", 1798218990000, "Store the totals as cents.")
    machine.run("import", older)
    assert [m.id for m in machine.memories() if m.state == "rewound"] == [short_id("undone")]


JUNK = st.sampled_from([None, True, -1, 2**70, 1.5, "", "\ud800\0", [], [None], [[]], {}, {"a": 1}])


def spoilt(node, draw):
    """Put junk in the place of one value somewhere inside."""
    if not node or not isinstance(node, dict | list) or draw(st.integers(0, 5)) == 0:
        return deepcopy(draw(JUNK))
    key = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
    node[key] = spoilt(node[key], draw)
    return node


@settings(max_examples=300)
@given(
    st.sampled_from(
        "codex/tools.jsonl codex/0.98.0.jsonl gemini/tools.jsonl opencode/tools.json".split()
    ),
    st.data(),
)
def test_no_value_in_a_transcript_breaks_its_reader(machine, name, data):
    records = list(map(json.loads, recordings.text(machine, name).splitlines()))
    for _ in range(8):
        place = data.draw(st.integers(0, len(records) - 1))
        records[place] = spoilt(records[place], data.draw)
    (path := machine.root / "spoilt").write_text("\n".join(map(json.dumps, records)))
    agent = name.partition("/")[0]
    for turn in turns(agent, path):
        assert turn.exchange().agent == agent


def test_a_turns_branch_comes_from_the_checkouts_own_record(machine, monkeypatch):
    start = int(time.time()) - 1_000
    for seconds, step in enumerate([None, ("-b", "tax"), ("--detach",), ("main",)]):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{start + 100 * seconds} +0000")
        git("checkout", "-q", *step) if step else commit(machine.project)
    branches = reflog.Branches(str(machine.project))
    found = [branches.at(1000 * (start + seconds)) for seconds in (-50, 50, 150, 250, 350, 2_000)]
    assert found == ["", "main", "tax", "", "main", "main"]


@pytest.mark.parametrize("name", ["codex/tools.jsonl", "gemini/tools.jsonl", "opencode/tools.json"])
@pytest.mark.parametrize("backwards", [False, True])
def test_a_file_whose_keys_were_sorted_is_still_known(machine, name, backwards):
    def in_order(pairs):
        return dict(sorted(pairs, reverse=backwards))

    text = (Path(__file__).parents[1] / "fixtures" / "agents" / name).read_text()
    records = text.splitlines() if name.endswith("l") else [text]
    copy = machine.root / f"copy{Path(name).suffix}"
    lines = (json.dumps(json.loads(one, object_pairs_hook=in_order)) for one in records)
    copy.write_text("".join(f"{line}\n" for line in lines))
    machine.run("import", copy)
    assert [memory.prompt for memory in machine.memories()] == [PROMPT]
