"""A scripted note-taker. Run as a program, it records its call and does as its plan says."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
from pathlib import Path

# In an answer, this stands for the id of the last turn that was sent.
LAST = "@last"


class Scribe:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.command = shlex.join([sys.executable, "-I", "-S", __file__, str(folder)])
        self.answers()

    @property
    def setting(self):
        return f"note_taker = {json.dumps(self.command)}\n"

    def answers(self, *lines, **plan):
        """The plan may have a `status`, `errors`, a child to `spawn`, a command to `run` first, and
        the number of the call that `fails` or that `waits` to be released."""
        texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
        (self.folder / "plan").write_text(json.dumps({"output": "\n".join(texts), **plan}))

    def release(self):
        (self.folder / "go").touch()

    @property
    def calls(self):
        return [json.loads(path.read_text()) for path in sorted(self.folder.glob("*.call"))]

    @property
    def sent(self):
        """The ids of each call's turns."""
        return [turns_in(call["prompt"]) for call in self.calls]

    @property
    def prompt(self):
        return self.calls[-1]["prompt"]

    def survivors(self):
        """Its processes that still run."""
        stats = (Path(f"/proc/{pid}/stat") for call in self.calls for pid in call["pids"])
        return [stat.parent.name for stat in stats if _is_running(stat)]


def turns_in(prompt):
    return re.findall(r"(?m)^\[([\w-]+)\]", prompt)


def _is_running(stat):
    try:
        return ") Z " not in stat.read_text()
    except OSError:
        return False


def main(folder):
    plan, prompt = json.loads((folder / "plan").read_text()), sys.stdin.buffer.read().decode()
    number, pids = len(list(folder.glob("*.call"))) + 1, [os.getpid()]
    if plan.get("spawn"):
        pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]).pid)
    call = {"prompt": prompt, "pids": pids, "variables": dict(os.environ), "files": os.listdir()}
    (folder / "new").write_text(json.dumps(call))
    (folder / "new").rename(folder / f"{number:04}.call")
    if plan.get("run"):
        subprocess.run(plan["run"], shell=True, check=True, stdout=subprocess.DEVNULL)
    while plan.get("waits") == number and not (folder / "go").exists():
        time.sleep(0.02)
    sys.stdout.buffer.write(plan["output"].replace(LAST, turns_in(prompt)[-1]).encode())
    sys.stderr.write(plan.get("errors", ""))
    sys.exit(1 if plan.get("fails") == number else plan.get("status", 0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
