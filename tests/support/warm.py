"""Run a command in a process of its own that is forked with its imports and model loaded.

Those are most of a command's time. Hooks, the worker and the servers always start cold.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import forkserver
from pathlib import Path

import pytest

IS_AVAILABLE = sys.platform == "linux"
# Python and the libraries read these only as they start.
START_UP_VARIABLES = ("PYTHON", "LC_", "LANG", "HF_")


def start():
    multiprocessing.set_forkserver_preload(["tests.support.preloaded"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
        forkserver.ensure_running()


def can_run(arguments, env):
    is_hook = arguments[:1] == ["hook"]
    return IS_AVAILABLE and not is_hook and not any(n.startswith(START_UP_VARIABLES) for n in env)


def run(command, *, input, cwd, env, timeout):
    """As `subprocess.run`, with the output captured."""
    start()
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("in", "out", "err")]
        for stream, data in zip(streams, (input, b"", b""), strict=True):
            stream.write_bytes(data)
        context = multiprocessing.get_context("forkserver")
        process = context.Process(target=_main, args=(command, cwd, env, streams))
        process.start()
        process.join(timeout)
        if process.exitcode is None:
            process.kill()
            raise subprocess.TimeoutExpired(command, timeout)
        printed = [stream.read_bytes() for stream in streams[1:]]
    return subprocess.CompletedProcess(command, process.exitcode, *printed)


def _main(command, cwd, env, streams):
    from memlite_hooks.__main__ import main

    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    os.chdir(cwd)
    for number, stream in enumerate(streams):
        os.dup2(os.open(stream, os.O_RDWR), number)
    sys.argv, sys.stdin = command, open(0)  # noqa: SIM115
    main()
