"""Run another program within limits, and leave none of its processes behind."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, NamedTuple

from memlite_hooks.base import limits

POLL_SECONDS = 0.05


class Ended(NamedTuple):
    """`status` is None if it was stopped, for its time or for the size of its output."""

    status: int | None
    output: str
    errors: str
    is_too_long: bool


def run(
    command: str | list[str], given: str, environment: Mapping[str, str], seconds: float
) -> Ended:
    """Run a shell's command line or a list of arguments, in an empty folder."""
    # Unlike pipes, files never block either side, whatever a child of the program holds open.
    with (
        tempfile.TemporaryDirectory(prefix="memlite-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as stdin,
        tempfile.TemporaryFile() as stdout,
        tempfile.TemporaryFile() as stderr,
    ):
        stdin.write(given.encode())
        stdin.seek(0)
        process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            cwd=folder,
            env=environment,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        give_up = time.monotonic() + seconds
        with process, _ending_with_us(process.pid):
            while process.poll() is None and time.monotonic() < give_up:
                if _is_too_long(stdout, stderr):
                    break
                time.sleep(POLL_SECONDS)
            status = process.poll()
        is_too_long = _is_too_long(stdout, stderr)
        return Ended(None if is_too_long else status, _read(stdout), _read(stderr), is_too_long)


@contextmanager
def _ending_with_us(leader: int) -> Iterator[None]:
    """End a process and its children when the block ends, or when this process is killed."""
    if sys.platform == "win32":
        try:
            yield
        finally:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(leader)], capture_output=True)
    else:
        # `read` returns once our end of the pipe is closed, however that comes about.
        watchdog = ["/bin/sh", "-c", f"read _; kill -s KILL -- -{leader}"]
        with subprocess.Popen(
            watchdog, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
        ):
            yield


def _is_too_long(*outputs: IO[bytes]) -> bool:
    return any(os.fstat(file.fileno()).st_size > limits.NOTE_TAKER_BYTES for file in outputs)


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(limits.NOTE_TAKER_BYTES).decode("utf-8-sig", "replace")
