"""`scripts/make-environment`, with stand-ins for a Python that cannot work and one that can."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "scripts" / "make-environment"


@pytest.fixture
def tools(tmp_path):
    folder = tmp_path / "tools"
    folder.mkdir()
    too_new = folder / "python3"
    pretend = "import sys; sys.version_info = (3, 15); exec(sys.argv[1])"
    too_new.write_text(f"#!/bin/sh\nexec '{sys.executable}' -c '{pretend}' \"$2\"\n")
    too_new.chmod(0o755)
    os.symlink("/bin/cat", folder / "cat")
    return folder


def make(tools):
    command = [SCRIPT, tools.parent / "made", "--help"]
    env = {"PATH": str(tools), "HOME": os.environ["HOME"]}
    return subprocess.run(command, env=env, capture_output=True, text=True)


def test_with_no_python_that_can_work_it_says_how_to_get_one(tools):
    done = make(tools)
    assert done.returncode == 1
    assert "Python 3.11 to 3.14" in done.stderr and "uv python install" in done.stderr
    assert not (tools.parent / "made").exists()


def test_it_passes_over_a_python_that_is_too_new(tools):
    os.symlink(os.path.realpath(sys.executable), tools / "python3.12")
    assert make(tools).returncode == 0
    assert (tools.parent / "made" / "pyvenv.cfg").exists()
