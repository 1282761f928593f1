import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from memlite_hooks.base import files
from tests.support import claude
from tests.support.machine import unavailable, wait_until

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    """The pinned release, from npm. A `claude` on PATH is never used."""
    if sys.platform != "linux" or not (npm := shutil.which("npm")):
        unavailable("the real-client tests need Linux, and Node.js with npm")
    try:
        claude.unshare()
    except claude.Unavailable as reason:
        unavailable(str(reason))
    package = HERE / "node_modules/@anthropic-ai/claude-code/package.json"
    [pinned] = json.loads((HERE / "package.json").read_text())["dependencies"].values()
    locks = []
    path = str(HERE / "node_modules/.installing")
    wait_until(lambda: locks.append(files.try_lock(path)) or locks[-1] is not None, 600)
    with open(locks[-1]):
        if not package.exists() or json.loads(package.read_text())["version"] != pinned:
            command = [npm, "install", "--no-package-lock", "--no-audit", "--no-fund"]
            scratch = {"CLAUDE_CONFIG_DIR": str(tmp_path_factory.mktemp("npm"))}
            subprocess.run(command, cwd=HERE, env=os.environ | scratch, check=True)
    return HERE / "node_modules/.bin/claude"


@pytest.fixture
def session(client, machine, rule_cache):
    def run(prompts, replies, *args):
        options = {"home": machine.home, "project": machine.project, "client": client}
        result = claude.run(
            prompts, replies, args=args, env={"KF_RULE_CACHE_DIR": rule_cache}, **options
        )
        assert result.returncode == 0, result.stderr
        machine.settle()
        return result

    return run
