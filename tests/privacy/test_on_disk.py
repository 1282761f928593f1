"""What ends up in the bytes of our folder."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from memlite_hooks.background import worker
from memlite_hooks.base import limits
from memlite_hooks.privacy import personal
from memlite_hooks.store.sidecars import spool
from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION

TOKEN, ADDRESS = fakes.github_token(), fakes.address()
MAILBOX = ADDRESS.partition("@")[0]


def test_fast_secrets_never_touch_the_disk_and_the_rest_go_with_the_worker(machine):
    text = f"{QUESTION} {TOKEN} {ADDRESS} <private>plumquince"
    with machine.keep_workers_out():
        machine.ask(text, "unanswered")
        machine.turn(text, text)
        machine.wait_for_workers()
        assert len(machine.files_holding(MAILBOX)) == 2
        assert machine.files_holding(TOKEN[4:]) == machine.files_holding("plumquince") == []
    machine.hook("SessionEnd")
    assert len(machine.memories()) == 1
    assert machine.files_holding(MAILBOX) == []


def test_waiting_text_is_redacted_even_if_the_store_is_unusable(machine):
    machine.folder.mkdir()
    machine.store.write_bytes(b"ruined" * 1000)
    machine.turn(f"{QUESTION} {ADDRESS}")
    machine.wait_for_workers()
    assert len(spool.items(machine.settings)) == 1
    assert machine.files_holding(f"{QUESTION} [REDACTED:email]")
    assert machine.files_holding(MAILBOX) == []


def test_a_token_in_a_command_branch_path_or_remote(machine):
    project = machine.repository("api", f"https://ci:{TOKEN}@example.org/team/api.git")
    transcript = machine.transcript(cwd=project).prompt(QUESTION, "t1", gitBranch=f"fix/{TOKEN}")
    transcript.tool("Bash", command=f"curl -H 'X: {TOKEN}'")
    transcript.tool("Write", file_path=str(project / f"{TOKEN}.txt")).say(ANSWER)
    machine.turn(turn="t1", cwd=project)
    [memory] = machine.memories()
    assert (memory.project, memory.branch) == ("api", "fix/[REDACTED:token]")
    assert machine.files_holding(TOKEN[4:]) == []


def test_if_a_layer_fails_the_text_is_not_stored(machine, monkeypatch):
    with machine.keep_workers_out():
        machine.transcript().turn(f"{QUESTION} {ADDRESS}", ANSWER, "t1")
        machine.turn(f"{QUESTION} {ADDRESS}", turn="t1")
        machine.wait_for_workers()
    assert machine.files_holding(MAILBOX) and machine.files_holding("invoice export")

    def broken():
        raise RuntimeError(ADDRESS)

    with monkeypatch.context() as patch:
        patch.setattr(personal, "_recognizers", broken)
        worker.run(machine.settings)
    assert machine.memories() == []
    assert machine.files_holding(MAILBOX) == machine.files_holding("invoice export") == []
    assert "Redaction failed" in machine.log()
    machine.hook("SessionEnd")
    assert [memory.prompt for memory in machine.memories()] == [f"{QUESTION} [REDACTED:email]"]


@pytest.mark.skipif(os.name != "posix", reason="POSIX permissions")
def test_everything_is_private_under_a_loose_umask(machine):
    previous = os.umask(0o022)
    try:
        machine.turn()
        machine.settle()
        machine.ask(QUESTION)
        machine.run("hook")
        machine.run("init")
    finally:
        os.umask(previous)
    paths = [machine.folder, *machine.folder.rglob("*")]
    assert len(paths) > 8
    assert {(path.is_dir(), path.stat().st_mode & 0o777) for path in paths} == {
        (True, 0o700),
        (False, 0o600),
    }


WATCHED = """
import os, runpy, sys
sys.addaudithook(lambda name, _: name.startswith("socket.") and os.write(2, f"<{name}>".encode()))
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def test_no_socket_is_opened(machine):
    text = f"{QUESTION} {TOKEN} {ADDRESS} +44 20 7946 0958 " + fakes.characters(40, 1, "abc123")
    online = {name: value for name, value in os.environ.items() if name != "HF_HUB_OFFLINE"}

    def socket_events(*arguments, stdin=""):
        command = [sys.executable, "-c", WATCHED, *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, text=True, env=online)
        assert done.returncode == 0, done.stderr
        return [part for part in done.stderr.split("<") if part.startswith("socket.")]

    with machine.keep_workers_out():
        for event in ("UserPromptSubmit", "Stop"):
            payload = machine.payload(event, prompt=text, last_assistant_message=text)
            assert socket_events("memlite_hooks", "hook", stdin=payload) == []
        machine.wait_for_workers()
    assert socket_events("memlite_hooks.background.worker", machine.store) == []
    machine.transcript("s2").turn(text, ANSWER)
    assert socket_events("memlite_hooks", "import") == []
    assert [memory.prompt.count("[REDACTED") for memory in machine.memories()] == [3, 3]
    (machine.project / "opener.py").write_text("import socket; socket.socket().close()")
    assert socket_events("opener")


def test_redact_filters_stdin(machine):
    assert (
        machine.run("redact", stdin=f"a {TOKEN}\r\nb {ADDRESS}\n").stdout
        == "a [REDACTED:token]\nb [REDACTED:email]\n"
    )
    assert (
        "over the limit"
        in machine.run("redact", stdin="x" * (limits.TEXT_CHARS + 1), status=1).stderr
    )


def test_redact_stored_leaves_no_byte_of_the_old_text(machine):
    pairs = [(f"Is zanzibarquux_{n} ready?", f"Yes, zanzibarquux_{n} shipped.") for n in range(30)]
    machine.remember(*pairs, (QUESTION, ANSWER))
    machine.ask("And zanzibarquux_99?")
    with closing(sqlite3.connect(machine.store)) as db:
        db.execute("vacuum into ?", [f"{machine.store}.backup-format-1"])
    machine.configure(r"redact_patterns = ['zanzibar\w+']")
    assert "Would change 30 of 32" in machine.run("redact", "--stored", "--dry-run").stdout
    assert "memories.db" in machine.files_holding("zanzibarquux")
    assert "Changed 30 of 32" in machine.run("redact", "--stored").stdout
    assert machine.files_holding("zanzibarquux") == []
    assert machine.memories()[0].prompt == "Is [REDACTED:custom] ready?"
    assert "is sound" in machine.run("doctor", status=1).stdout


def test_a_password_given_on_request_or_repeated_a_turn_later(machine):
    password = fakes.password()
    turns = [
        ("Connect to staging", "What is the database password?"),
        (password, "Connected, and the schema is current."),
        (f"The cache has REDIS_PASSWORD={fakes.password(1)}", "Noted for the cache."),
        ("What is left to do?", f"Rotate {fakes.password(1)} in the vault."),
    ]
    for number, pair in enumerate(turns):
        machine.transcript().turn(*pair, f"t{number}")
        machine.turn(*pair, turn=f"t{number}")
        machine.settle()
    assert len(machine.memories()) == 4
    assert machine.files_holding(password) == machine.files_holding(fakes.password(1)) == []
