"""Run a client and its scripted model in a network namespace that holds only loopback."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support import claude, mock_models

SECONDS = 150


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str
    requests: list

    @property
    def events(self):
        return [json.loads(line) for line in self.stdout.splitlines() if line.startswith("{")]

    def model_input(self, index=-1):
        """All the text of one request."""
        assert self.requests, f"no model request; exit {self.returncode}: {self.stderr[-500:]}"
        return "\n".join(_texts(self.requests[index]))


def run(command, script, *, cwd, env, stdin="", until=""):
    """Run the command. Its stdin stays open until it has printed `until`."""
    job = {"command": command, "script": script, "cwd": cwd, "env": env}
    inner = subprocess.run(
        [*claude.unshare(), sys.executable, "-E", "-m", __name__],
        input=json.dumps(job | {"stdin": stdin, "until": until}, default=str),
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[2],
    )
    assert inner.returncode == 0, inner.stderr
    return Result(**json.loads(inner.stdout))


def _texts(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, list | dict):
        for item in node.values() if isinstance(node, dict) else node:
            yield from _texts(item)


def _inside(command, script, cwd, env, stdin, until):
    claude.loopback_up()
    requests = mock_models.serve(script)
    give_up = time.monotonic() + SECONDS
    # Files, not pipes: a hook's detached child may keep them open after the client has gone.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:

        def printed(file):
            return os.pread(file.fileno(), 2**24, 0).decode(errors="replace")

        streams = {"stdin": subprocess.PIPE, "stdout": output, "stderr": errors}
        process = subprocess.Popen(command, cwd=cwd, env=env, start_new_session=True, **streams)
        with process.stdin:
            process.stdin.write(stdin.encode())
            process.stdin.flush()
            while until not in printed(output) and time.monotonic() < give_up:
                time.sleep(0.05)
        try:
            process.wait(max(0.01, give_up - time.monotonic()))
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
        return vars(Result(process.wait(), printed(output), printed(errors), requests))


if __name__ == "__main__":
    json.dump(_inside(**json.load(sys.stdin)), sys.stdout)
