import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.agents import events, registry
from memlite_hooks.agents.claude_code.hook_events import EVENTS
from memlite_hooks.base import limits, log
from memlite_hooks.base.errors import InputError
from memlite_hooks.memory.capture import leftovers
from memlite_hooks.store.sidecars import spool, waiting
from tests.support import fakes
from tests.support.machine import ANSWER, FIXTURES, QUESTION

KINDS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolBatch": "action",
    "SubagentStart": "subagent",
    "Stop": "answer",
    "StopFailure": "failure",
    "PreCompact": "compaction",
    "SessionEnd": "end",
}
ONLY_GIVING = ("action", "subagent")
SLOW = set("dataclasses typing subprocess pathlib tomllib hashlib logging argparse".split())


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [
        (b"", "empty"),
        (b'{"session_id": ', "not JSON"),
        (b"\xff\x00\xfe", "not JSON"),
        (b"[" * 200_000, "nested too deeply"),
        (b"[1]", "not a JSON object"),
        (b'{"hook_event_name": "Stop", "conversation_id": "x"}', "no session_id"),
        (b'{"hook_event_name": "Teleport", "session_id": "x"}', "the event is none of"),
        (b" " * (limits.PAYLOAD_BYTES + 1), "over the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_logged_and_nothing_is_printed(machine, stdin, cause):
    done = machine.run("hook", stdin=stdin)
    assert (done.stdout, done.stderr) == ("", "")
    assert cause in machine.log()


@pytest.mark.parametrize("flags", [["--nope"], ["--event=nope"], ["--event"], ["stray"]])
def test_unknown_flags_are_logged(machine, flags):
    assert machine.run("hook", *flags).stdout == ""
    assert "--event=prompt" in machine.log()


@pytest.mark.parametrize("event", EVENTS)
def test_a_data_folder_that_cannot_be_made(machine, event):
    machine.folder.write_text("in the way")
    done = machine.run("hook", stdin=machine.payload(event, prompt=QUESTION))
    assert ("could not save this turn" in done.stdout) == bool(done.stdout) == (event == "Stop")
    assert done.stderr.startswith("memlite: ") == (KINDS[event] not in ONLY_GIVING)


@pytest.mark.parametrize("path", sorted((FIXTURES / "payloads").iterdir()), ids=lambda p: p.stem)
def test_a_recorded_payload_is_handled_if_its_event_is_one_of_ours(machine, path):
    fields = json.loads(path.read_bytes())
    with machine.keep_workers_out():
        assert machine.run("hook", stdin=path.read_bytes()).stdout == ""
        machine.wait_for_workers()
    settings = machine.settings
    queued = leftovers.read_items([*spool.items(settings), *waiting.every(settings)])
    found = [(item.kind, item.session_id, item.turn) for _, item in queued]
    kind = KINDS.get(fields["hook_event_name"])
    is_queued = kind and kind not in ONLY_GIVING and "task_notification" not in path.name
    assert found == (
        [(kind, fields["session_id"], fields.get("prompt_id", ""))] if is_queued else []
    )
    assert machine.log() == "" if kind else "the event is none of" in machine.log()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
def test_a_hook_gives_up_on_input_that_never_ends(machine):
    with subprocess.Popen([machine.command, "hook"], stdin=subprocess.PIPE) as hook:
        assert hook.wait(60) == 0
    assert "OutOfTime" in machine.log()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer signal")
def test_text_that_cannot_be_masked_in_time_is_not_kept(machine):
    machine.configure("redact_patterns = ['(A+)+B']")
    machine.ask("A" * 60 + " walrus")
    assert "OutOfTime" in machine.log()
    assert machine.files_holding("walrus") == []


def test_hooks_import_nothing_heavy(machine):
    machine.configure("notify = true\nexclude_paths = ['/x']\nredact_patterns = ['ACME-[0-9]+']")
    machine.remember(("Always use pnpm.", "Understood."), (QUESTION, ANSWER))
    machine.transcript("parent").turn(QUESTION, ANSWER)
    (machine.project / "CLAUDE.md").write_text("Always use tabs.")
    secrets = f" DB_PASSWORD={fakes.password()} {fakes.github_token()} 缓存"
    fields = {"prompt": QUESTION + secrets, "last_assistant_message": ANSWER + secrets}
    payloads = [machine.payload(event, **fields) for event in EVENTS]
    for source in ("startup", "resume", "clear", "compact", "fork"):
        payloads.append(machine.payload("SessionStart", source, source=source))
    imported = set()
    with machine.keep_workers_out():
        for payload in payloads:
            done = machine.run("hook", stdin=payload, PYTHONPROFILEIMPORTTIME=1)
            # Whatever `site` loads is the interpreter's doing.
            lines = done.stderr.partition("| site\n")[2].splitlines()
            imported |= {line.rpartition("|")[2].strip() for line in lines}
        machine.wait_for_workers()
    assert machine.log() == ""
    reached = (
        "recall.brief recall.instructions recall.injection agents.claude_code.forks privacy.fast"
    )
    assert {f"memlite_hooks.{name}" for name in reached.split()} <= imported
    libraries = {name.partition(".")[0] for name in imported}
    assert libraries & SLOW == set()
    assert libraries - sys.stdlib_module_names == {"simsimd", "memlite_hooks"}


def test_hooks_return_while_another_writer_holds_the_lock(machine):
    machine.remember((QUESTION, ANSWER))
    with closing(sqlite3.connect(machine.store, isolation_level=None)) as other:
        other.execute("begin exclusive")
        assert "ledger query" in machine.ask(QUESTION)
        machine.turn("Which queue do refunds use?", "Refunds use the slow queue.")
        assert machine.json("stats", "--json")["pending"] == 1
    assert len(machine.memories()) == 2
    assert "OutOfTime" not in machine.log()


@pytest.mark.parametrize(
    "env", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}]
)
def test_broken_characters_and_narrow_locales(machine, env):
    machine.turn(
        "Translate the greeting banner \ud83d\0 привет →", "The banner says привет → мир.", env=env
    )
    torn = machine.payload("UserPromptSubmit", "s2", prompt="greeting banner привет @@").encode()
    [memory] = machine.memories()
    assert memory.prompt == "Translate the greeting banner  привет →"
    reply = machine.json("hook", stdin=torn.replace(b"@@", b"\xff\xc3"), **env)
    assert "привет → мир" in reply["hookSpecificOutput"]["additionalContext"]
    assert (
        "привет → мир"
        in machine.run("hook", "--event=prompt", "--query=banner привет", **env).stdout
    )
    assert "привет → мир" in machine.run("show", memory.id, **env).stdout


def test_a_bad_setting_is_logged_and_the_default_is_used(machine):
    machine.remember((QUESTION, ANSWER))
    assert "ledger query" in machine.ask(QUESTION, env={"MEMLITE_MAX_INJECTIONS": "many"})
    assert "MEMLITE_MAX_INJECTIONS is 'many'" in machine.log()


def test_the_log_rotates_and_quotes_no_error_message(machine):
    path = machine.settings.paths.log
    for _ in range(3):
        log.write(path, "x" * log.ROTATE_AT_BYTES)
    log.failure(path, "hook", KeyError(fakes.password()))
    assert sorted(os.listdir(machine.folder)) == ["memories.log", "memories.log.1"]
    assert machine.log().endswith("hook: KeyError\n")


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters(), max_size=20),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=6,
)
FIELDS = "session_id hook_event_name prompt prompt_id cwd transcript_path last_assistant_message"
plausible = st.fixed_dictionaries(
    {"session_id": st.just("s"), "hook_event_name": st.sampled_from(list(EVENTS))}
)
payloads = st.builds(
    lambda base, junk: json.dumps(base | junk).encode(),
    plausible,
    st.dictionaries(st.sampled_from(FIELDS.split()), anything),
)


def assert_usable(event):
    assert event.session_id
    assert os.path.isabs(event.cwd)
    assert json.dumps(event.for_spool(), ensure_ascii=False).encode()


@given(st.binary() | payloads)
def test_any_payload_parses_or_is_refused(data):
    with suppress(InputError):
        assert_usable(registry.DEFAULT.event(events.parse(data)))


@given(plausible, st.dictionaries(st.sampled_from(FIELDS.split()[2:]), anything))
def test_a_payload_with_a_session_and_an_event_is_never_refused(base, junk):
    event = registry.DEFAULT.event(events.parse(json.dumps(base | junk).encode()))
    assert (event.session_id, event.kind) == ("s", KINDS[base["hook_event_name"]])
    assert_usable(event)
