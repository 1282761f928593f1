"""Sessions of the real Codex, Gemini CLI and OpenCode, put where each would keep them."""

import json
import sqlite3
from contextlib import closing

from tests.support.machine import FIXTURES

RECORDED_IN = "/home/user/shop"
PROMPT = "Why is the cart total wrong?"
ANSWER = "Let me look.\n\nThe total was a constant. I fixed it."
OPENCODE_SESSION = "ses_d51ce1beaffehO3y94Hs6SdtLy"
OPENCODE_TURN = "msg_2ae31e581001oMq20TT1oZGxCR"


def text(machine, name):
    written = (FIXTURES / "agents" / name).read_text("utf-8")
    return written.replace(RECORDED_IN, str(machine.project))


def codex(machine, name="tools"):
    written = text(machine, f"codex/{name}.jsonl")
    session = json.loads(written.partition("\n")[0])["payload"]["id"]
    name = f"rollout-2026-12-25T17-00-00-{session}.jsonl"
    return _put(machine.home / f".codex/sessions/2026/12/25/{name}", written)


def gemini(machine, name="tools"):
    written = text(machine, f"gemini/{name}.jsonl")
    session = json.loads(written.partition("\n")[0])["sessionId"]
    _put(machine.home / ".gemini/tmp/shop/.project_root", str(machine.project))
    return _put(machine.home / f".gemini/tmp/shop/chats/session-{session[:8]}.jsonl", written)


def opencode(machine):
    path = _put(machine.home / ".local/share/opencode/opencode.db", "")
    with closing(sqlite3.connect(path)) as db:
        db.execute("pragma journal_mode = wal")
        db.executescript(text(machine, "opencode/tools.sql"))
    return path


def append(path, *records):
    with path.open("a") as file:
        file.writelines(json.dumps(record, separators=(",", ":")) + "\n" for record in records)


def hook(machine, agent, event, session="s1", env=None, **fields):
    """The context that the model would be given. With no `agent`, the line names none."""
    common = {"hook_event_name": event, "session_id": session, "cwd": str(machine.project)}
    flags = ["--agent", agent] if agent else []
    payload = json.dumps(common | fields, default=str)
    printed = machine.run("hook", *flags, stdin=payload, **(env or {})).stdout
    return json.loads(printed or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def _put(path, written):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(written, "utf-8")
    return path


BY_AGENT = {"codex": codex, "gemini": gemini, "opencode": opencode}
