"""The error log. It holds causes and code locations, never a user's text."""

import os
import sys
import time

from memlite_hooks.base import files
from memlite_hooks.base.errors import MemliteError
from memlite_hooks.base.paths import rotated

ROTATE_AT_BYTES = 256_000
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def describe(error: BaseException) -> str:
    """Name an error. Most messages may quote the data that caused them, so they are left out."""
    if isinstance(error, MemliteError):
        return str(error)
    name = type(error).__name__
    if isinstance(error, OSError) and error.errno:
        return f"{name}: {os.strerror(error.errno)}"
    if isinstance(error, ImportError) and error.name:
        return f"{name}: {error.name}"
    code = getattr(error, "sqlite_errorname", None)
    return f"{name}: {code}" if code else name


def failure(path: str, doing: str, error: BaseException) -> None:
    frames = []
    trace = None if isinstance(error, MemliteError) else error.__traceback__
    while trace:
        frames.append(f"{os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}")
        trace = trace.tb_next
    location = f" ({' > '.join(frames[-5:])})" if frames else ""
    write(path, f"{doing}: {describe(error)}{location}")


def recent(path: str) -> list[str]:
    """Read the last week's lines."""
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            lines = file.read().splitlines()
    except OSError:
        return []
    since = time.strftime(TIME_FORMAT, time.gmtime(time.time() - 7 * 86_400))
    return [line for line in lines if line >= since]


def write(path: str, message: str) -> None:
    line = f"{time.strftime(TIME_FORMAT, time.gmtime())} {' '.join(message.split())}\n"
    try:
        with open(files.open_private(path, os.O_WRONLY | os.O_APPEND), "ab") as file:
            file.write(line.encode(errors="replace"))
            full = file.tell() > ROTATE_AT_BYTES
        if full:
            os.replace(path, rotated(path))
    except OSError:
        # The client keeps a hook's stderr in its debug output, and the model never sees it.
        try:
            sys.stderr.write(f"memlite: {line}")
        except (OSError, ValueError, AttributeError):
            pass
