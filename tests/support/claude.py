"""Drive the real Claude Code client against a scripted model. Linux only.

Each run gets its own network namespace holding only loopback; the mock lives inside it.
The client's environment is built from nothing, and the client is never looked up on PATH.
Where no namespace can be made, run() raises Unavailable instead of running unconfined.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import queue
import re
import shutil
import signal
import socket
import struct
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Unavailable(RuntimeError):
    """The network namespace is missing; a test suite may skip on this."""


# A script is a list of replies. A reply is one block, a list of blocks, or an error().


def text(value):
    return {"type": "text", "text": value}


def tool(name, /, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def error(status=400, message="scripted failure", kind="invalid_request_error"):
    return {"type": "error", "status": status, "error": {"type": kind, "message": message}}


class MockModel(ThreadingHTTPServer):
    """Messages API on 127.0.0.1 that records every request.

    Requests that offer tools (the conversation, subagents, compaction) consume the script
    in order. Side requests such as titles, and anything past the script's end, get "ok".
    An error() that ends the script repeats, because the client retries even a 400.
    A note-taker's requests consume `notes` instead, in which @last is the last turn's id.
    """

    daemon_threads = True

    def __init__(self, replies=(), notes=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies = list(replies)
        self.notes = list(notes)
        self.requests = []
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(raw or b"{}")
        route = self.path.split("?")[0]
        scripted = route == "/v1/messages" and bool(body.get("tools"))
        turns = re.findall(r"\\n\[(\w{12})\] ", raw.decode()) if b"# Known lessons" in raw else []
        request = {"path": route, "time": time.time(), "scripted": scripted, "body": body}
        request |= {
            "key": self.headers["X-Api-Key"],
            "authorization": self.headers["Authorization"],
        }
        with self.server.lock:
            self.server.requests.append(request | {"is_note": bool(turns)})
            script = self.server.notes if turns else self.server.replies
            reply = script.pop(0) if (scripted or turns) and script else text("ok")
            if turns:
                reply = json.loads(json.dumps(reply).replace("@last", turns[-1]))
            if not script and isinstance(reply, dict) and reply["type"] == "error":
                script.append(reply)
        blocks = reply if isinstance(reply, list) else [reply]
        with contextlib.suppress(ConnectionError):  # an interrupted client hangs up
            if route == "/v1/messages/count_tokens":
                self._send(200, {"input_tokens": 100})
            elif route != "/v1/messages":
                self._send(404, {"type": "error", "error": {"type": "not_found_error"}})
            elif blocks[0]["type"] == "error":
                self._send(blocks[0]["status"], {"type": "error", "error": blocks[0]["error"]})
            else:
                self._answer(body, blocks)

    def _send(self, status, payload):
        data = json.dumps(payload).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def _event(self, kind, **fields):
        data = json.dumps({"type": kind, **fields})
        self.wfile.write(f"event: {kind}\ndata: {data}\n\n".encode())

    def _answer(self, request, blocks):
        blocks = [
            {"id": f"toolu_{uuid.uuid4().hex[:20]}", **b} if b["type"] == "tool_use" else b
            for b in blocks
        ]
        stop = "tool_use" if any(b["type"] == "tool_use" for b in blocks) else "end_turn"
        message = {
            "id": f"msg_{uuid.uuid4().hex[:20]}",
            "type": "message",
            "role": "assistant",
            "model": request.get("model"),
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {"input_tokens": 100, "output_tokens": 10},
        }
        if not request.get("stream"):
            self._send(200, {**message, "content": blocks, "stop_reason": stop})
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self._event("message_start", message=message)
        for index, block in enumerate(blocks):
            empty, deltas = _split_block(block)
            self._event("content_block_start", index=index, content_block=empty)
            for delta in deltas:
                self._event("content_block_delta", index=index, delta=delta)
            self._event("content_block_stop", index=index)
        self._event(
            "message_delta",
            delta={"stop_reason": stop, "stop_sequence": None},
            usage={"output_tokens": 10},
        )
        self._event("message_stop")


def _split_block(block):
    """Return a block's empty opening form and the deltas that fill it."""
    if block["type"] == "text":
        return text(""), [{"type": "text_delta", "text": block["text"]}]
    delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    return {**block, "input": {}}, [delta]


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str
    seconds: float
    timed_out: bool
    all_requests: list  # every POST the mock saw: path, time, scripted, body and more

    @property
    def requests(self):
        """Bodies of the conversation's model requests, oldest first."""
        return [r["body"] for r in self.all_requests if r["scripted"]]

    @property
    def events(self):
        """The client's stream-json output."""
        return [e for e in map(_parse, self.stdout.split("\n")) if e]

    @property
    def session_id(self):
        return next((e["session_id"] for e in reversed(self.events) if "session_id" in e), None)

    def model_input(self, index=-1):
        """All text in the messages of one request. Raises if the model was never called."""
        if not self.requests:
            raise AssertionError(f"no model request; exit {self.returncode}: {self.stderr[-500:]}")
        return "\n".join(_texts(self.requests[index]["messages"]))


def _parse(line):
    try:
        value = json.loads(line)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _texts(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, list):
        for item in node:
            yield from _texts(item)
    elif isinstance(node, dict):
        yield from _texts(node.get("text", node.get("content")))


def run(prompts, replies=(), *, args=(), **options):
    """Run one headless session and return a Result.

    prompts: a string, or a list of turns (each a string or a list of content blocks) sent
    one after another to the same process; "/compact" and "/clear" work as turns.
    args: extra client flags, e.g. ["--resume", id] or ["--allowedTools", "Bash"].
    options: see cli().
    """
    flags = ["-p", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    turns = [prompts] if isinstance(prompts, str) else list(prompts)
    return cli([*flags, *args], replies, turns=turns, **options)


def cli(
    args, replies=(), *, home, project, env=None, path=(), client, timeout=90, turns=(), notes=()
):
    """Run the client with exactly these arguments, e.g. ["plugin", "validate", "."].

    home: a scratch HOME (its .claude is the config dir). project: the working directory.
    env: extra variables. path: directories put in front of a minimal PATH.
    """
    home, project = Path(home).resolve(), Path(project).resolve()
    for folder in (home / ".claude", home / "tmp", project):
        folder.mkdir(parents=True, exist_ok=True)
    job = {
        "argv": [os.path.abspath(client), *map(str, args)],
        "cwd": str(project),
        "env": client_env(home, path, env),
        "turns": list(turns),
        "replies": list(replies),
        "notes": list(notes),
        "timeout": timeout,
    }
    inner = subprocess.run(
        [*unshare(), sys.executable, "-I", os.path.abspath(__file__)],
        input=json.dumps(job),
        capture_output=True,
        text=True,
        env={k: os.environ[k] for k in ("LD_LIBRARY_PATH",) if k in os.environ},
    )
    if inner.returncode:
        raise RuntimeError(f"harness failed inside the namespace:\n{inner.stderr}")
    return Result(**json.loads(inner.stdout))


def client_env(home, path=(), extra=None):
    scratch = str(Path(home, "tmp"))
    return {
        "HOME": str(home),
        "CLAUDE_CONFIG_DIR": str(Path(home, ".claude")),
        "TMPDIR": scratch,
        "CLAUDE_CODE_TMPDIR": scratch,
        "XDG_RUNTIME_DIR": scratch,
        "PATH": os.pathsep.join([*map(str, path), "/usr/bin", "/bin"]),
        "LANG": "C.UTF-8",
        "SHELL": "/bin/bash",
        "ANTHROPIC_API_KEY": "dummy-key-for-the-mock-model",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        # On a busy machine the first request would otherwise go out before the MCP server is up.
        "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "30000",
        "DISABLE_AUTOUPDATER": "1",
        **{key: str(value) for key, value in (extra or {}).items()},
    }


def unshare():
    program = shutil.which("unshare")
    if not program:
        raise Unavailable("unshare(1) not found")
    command = [program, "-n" if os.geteuid() == 0 else "-rn"]
    probe = subprocess.run([*command, "true"], capture_output=True, text=True)
    if probe.returncode:
        raise Unavailable(f"cannot create a network namespace: {probe.stderr.strip()}")
    return command


def loopback_up():
    """Do `ip link set lo up`, refusing to go on if any other interface is visible."""
    names = [name for _, name in socket.if_nameindex()]
    if names != ["lo"]:
        raise RuntimeError(f"expected only loopback, found {names}")
    set_flags, up_loopback_running = 0x8914, 0x49
    with socket.socket() as sock:
        fcntl.ioctl(sock, set_flags, struct.pack("16sH22x", b"lo", up_loopback_running))


def _inside(job):
    loopback_up()
    mock = MockModel(job["replies"], job["notes"])
    started = time.monotonic()
    lines, turn_ended = [], queue.Queue()
    with tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            job["argv"],
            cwd=job["cwd"],
            env={**job["env"], "ANTHROPIC_BASE_URL": mock.url},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )

        def read_output():
            for raw in process.stdout:
                lines.append(raw.decode("utf-8", "replace"))
                if (_parse(lines[-1]) or {}).get("type") == "result":
                    turn_ended.put(True)
            turn_ended.put(False)

        def remaining():
            return max(0.01, started + job["timeout"] - time.monotonic())

        reader = threading.Thread(target=read_output, daemon=True)
        reader.start()
        timed_out = False
        try:
            with contextlib.suppress(BrokenPipeError), process.stdin:
                for turn in job["turns"]:
                    message = {"type": "user", "message": {"role": "user", "content": turn}}
                    process.stdin.write(json.dumps(message).encode() + b"\n")
                    process.stdin.flush()
                    if not turn_ended.get(timeout=remaining()):
                        break
            process.wait(remaining())
        except (queue.Empty, subprocess.TimeoutExpired):
            timed_out = True
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        seconds = time.monotonic() - started
        reader.join(2)
        errors.seek(0)
        return {
            "returncode": process.returncode,
            "stdout": "".join(lines),
            "stderr": errors.read().decode("utf-8", "replace"),
            "seconds": seconds,
            "timed_out": timed_out,
            "all_requests": mock.requests,
        }


if __name__ == "__main__":
    json.dump(_inside(json.load(sys.stdin)), sys.stdout)
