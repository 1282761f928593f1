"""A user's machine in a temporary folder, with memlite driven from outside."""

import json
import os
import sqlite3
import subprocess
import time
import uuid
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from memlite_hooks.background import worker
from memlite_hooks.base import config, files
from memlite_hooks.base.records import Exchange
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.memory.capture.exchanges import Ingester
from memlite_hooks.store import connection, repair, selection, writable
from memlite_hooks.store.sidecars import spool
from tests.support import warm
from tests.support.stores import open_store
from tests.support.transcripts import Transcript

FIXTURES = Path(__file__).parents[1] / "fixtures"
QUESTION = "Why does the invoice export time out?"
ANSWER = "The invoice export timed out because the ledger query had no index. I added one."


def wait_until(condition, seconds=120):
    give_up = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.03)


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True)


def commit(root, files=None, message=None):
    """Write the files, and commit all that has changed."""
    for name, text in (files or {}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    git("-C", root, "add", "--all")
    git("-C", root, "commit", "--allow-empty", "-m", message or str(uuid.uuid4()))


class Machine:
    def __init__(self, root, command):
        self.root = root
        self.command = str(command)
        self.home = root / "home"
        self.folder = self.home / ".memlite"
        self.store = self.folder / "memories.db"
        self.claude = self.home / ".claude"
        self.project = self.repository("shop")

    @property
    def settings(self):
        return Settings(db_path=str(self.store))

    def repository(self, name, remote=None):
        path = self.root / name
        git("init", "-q", "-b", "main", path)
        if remote:
            git("-C", path, "remote", "add", "origin", remote)
        return path

    def configure(self, text):
        self.folder.mkdir(mode=0o700, exist_ok=True)
        (self.folder / "config.toml").write_text(text)

    def run(self, *arguments, stdin=b"", cwd=None, status=0, cold=False, **env):
        arguments = list(map(str, arguments))
        run = partial(subprocess.run, capture_output=True)
        if not cold and warm.can_run(arguments, env):
            run = warm.run
        done = run(
            [self.command, *arguments],
            input=stdin if isinstance(stdin, bytes) else stdin.encode(),
            cwd=cwd or self.project,
            env=os.environ | {name: str(value) for name, value in env.items()},
            timeout=180,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert done.returncode == status, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, **options).stdout)

    def transcript(self, session="s1", cwd=None):
        return Transcript(self.transcript_path(session), session, cwd or self.project)

    def transcript_path(self, session):
        return self.claude / "projects" / "shop" / f"{session}.jsonl"

    def payload(self, event, session="s1", cwd=None, **fields):
        common = {"hook_event_name": event, "session_id": session, "cwd": str(cwd or self.project)}
        return json.dumps(common | {"transcript_path": str(self.transcript_path(session))} | fields)

    def hook(self, event, session="s1", cwd=None, env=None, **fields):
        payload = self.payload(event, session, cwd, **fields)
        printed = self.run("hook", stdin=payload, cwd=cwd, **(env or {})).stdout
        return json.loads(printed) if printed else {}

    def ask(self, prompt, session=None, turn=None, **options):
        """The context that the model would be given."""
        ids = {"session": session or str(uuid.uuid4()), "prompt_id": turn or str(uuid.uuid4())}
        reply = self.hook("UserPromptSubmit", prompt=prompt, **ids, **options)
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def act(self, tool, output="", session=None, agent=None, env=None, cwd=None, **arguments):
        """The context that the model would be given after one tool call."""
        call = {"tool_name": tool, "tool_input": arguments, "tool_response": output}
        fields = {"tool_calls": [call | {"tool_use_id": str(uuid.uuid4())}], "prompt_id": "t1"}
        fields |= {"agent_id": agent} if agent else {}
        reply = self.hook("PostToolBatch", session or str(uuid.uuid4()), cwd, env, **fields)
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def read(self, path, session=None, **options):
        return self.act("Read", "1\tpass", session, file_path=str(self.project / path), **options)

    def bash(self, command, output="", session=None, **options):
        return self.act("Bash", output, session, command=command, **options)

    def hand_in(self, *lines, **options):
        """The ids that `add --jsonl` gives these lines."""
        text = "".join(json.dumps(line) + "\n" for line in lines)
        return self.json("add", "--jsonl", "-", stdin=text, **options)

    def stop(self, answer, session="s1", turn="t1", **options):
        return self.hook("Stop", session, prompt_id=turn, last_assistant_message=answer, **options)

    def turn(self, prompt=QUESTION, answer=ANSWER, session="s1", turn=None, **options):
        turn = turn or str(uuid.uuid4())
        self.ask(prompt, session, turn, **options)
        self.stop(answer, session, turn, **options)

    def remember(self, *pairs, cwd=None, days_ago=0, session=None, **fields):
        """Store (prompt, response) pairs inside this process, which is quicker than hooks."""
        start = int((time.time() - days_ago * 86_400) * 1000) - len(pairs)
        exchanges = [
            Exchange(
                id=short_id(str(uuid.uuid4())),
                session_id=session or str(uuid.uuid4()),
                timestamp=start + number,
                cwd=str(cwd or self.project),
                prompt=prompt,
                response=response,
                source_size=len(prompt) + len(response),
                **fields,
            )
            for number, (prompt, response) in enumerate(pairs)
        ]
        settings = config.load()
        settings.db_path = str(self.store)
        with closing(open_store(settings)) as db:
            Ingester(db, settings).ingest(exchanges)
        return [exchange.id for exchange in exchanges]

    def facts(self):
        """The facts that still hold."""
        return [f for f in self.memories("fact") if not (f.superseded_by or f.duplicate_of)]

    def add(self, text, *flags, **options):
        return self.json("add", "--json", *flags, "--", text, **options)["id"]

    def start(self, session=None, source="startup", **options):
        """The brief that the model would be given."""
        reply = self.hook("SessionStart", session or str(uuid.uuid4()), source=source, **options)
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def index_agrees(self):
        with closing(writable.open_writer(str(self.store))) as db:
            return repair.index_agrees(db)

    def workers(self):
        """The ids of worker processes for stores on this machine. Always empty without /proc."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                command = (process / "cmdline").read_bytes()
            except OSError:
                continue
            if worker.__name__.encode() in command and f"{self.root}/".encode() in command:
                found.append(int(process.name))
        return found

    def wait_for_workers(self):
        wait_until(lambda: not self.workers())

    def settle(self):
        wait_until(lambda: not spool.items(self.settings))
        self.wait_for_workers()

    def keep_workers_out(self):
        """Hold the worker's lock until the returned file is closed."""
        self.wait_for_workers()
        return open(files.try_lock(self.settings.paths.worker_lock))

    def memories(self, kind="episode"):
        self.settle()
        if not (db := connection.open_reader(str(self.store))):
            return []
        with closing(db):
            return list(selection.oldest_first(db, selection.Filter(kind=kind)))

    def sql(self, query, *parameters):
        with closing(sqlite3.connect(self.store, isolation_level=None)) as db:
            return db.execute(query, parameters).fetchall()

    def search(self, query, *flags, **options):
        return [hit["id"] for hit in self.json("search", "--json", *flags, "--", query, **options)]

    def files_holding(self, text):
        """Our files with this text in them, in any case: the index keeps lower case."""
        paths = [path for path in self.folder.rglob("*") if path.is_file()]
        return [path.name for path in paths if text.lower().encode() in path.read_bytes().lower()]

    def log(self):
        path = self.folder / "memories.log"
        return path.read_text() if path.exists() else ""
