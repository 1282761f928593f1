"""The pinned releases of the real clients. One that is on PATH is never used."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from memlite_hooks.base import files
from tests.support import claude
from tests.support.machine import unavailable, wait_until

AGENTS = Path(__file__).parents[1] / "agents"


def install(folder, scratch):
    """Install what the folder's package.json pins, and name the folder of the programs."""
    if sys.platform != "linux" or not (npm := shutil.which("npm")):
        unavailable("the real-client tests need Linux, and Node.js with npm")
    try:
        claude.unshare()
    except claude.Unavailable as reason:
        unavailable(str(reason))
    pinned = json.loads((folder / "package.json").read_text())["dependencies"]
    modules, locks = folder / "node_modules", []
    path = str(modules / ".installing")
    wait_until(lambda: locks.append(files.try_lock(path)) or locks[-1] is not None, 600)
    with open(locks[-1]):
        packages = {name: files.read_json(modules / name / "package.json") for name in pinned}
        if {name: package.get("version") for name, package in packages.items()} != pinned:
            command = [npm, "install", "--no-package-lock", "--no-audit", "--no-fund"]
            homes = ("CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
            env = os.environ | dict.fromkeys(homes, str(scratch))
            subprocess.run(command, cwd=folder, env=env, check=True)
    return modules / ".bin"


def claude_code(scratch):
    return install(AGENTS / "claude_code" / "client", scratch) / "claude"
