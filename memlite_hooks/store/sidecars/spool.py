"""The worker's queue, with a file for each job, so that a hook never waits for the store."""

import os
import sys
import time

from memlite_hooks.base import files
from memlite_hooks.base.files import Fields
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id

CAPTURE, REVIEW = "capture", "review"
# A worker of release 0.1.0 may outlive an upgrade, and drops an item that has no `event`.
EVENTS = {"answer": "Stop", "failure": "StopFailure", "end": "SessionEnd"}
MISSED = ".missed"
WORKER = "memlite_hooks.background.worker"


def items(settings: Settings, job: str = CAPTURE) -> list[str]:
    """List the files that wait for a job, the oldest event first."""
    return files.list_files(settings.paths.spool, ".json" if job == CAPTURE else f".{job}")


def set_aside_items(settings: Settings) -> list[str]:
    return files.list_files(settings.paths.set_aside, ".json")


def add(settings: Settings, item: Fields) -> None:
    """Queue an event for capture."""
    path = os.path.join(settings.paths.spool, f"{time.time_ns():020}-{os.getpid()}.json")
    # The transcript can replace an item that a power cut loses. Without one, this is all there is.
    only_copy = not os.path.exists(item.get("transcript", ""))
    fields = {**item, "settings": settings.for_capture(), "event": EVENTS.get(item["kind"], "")}
    fields.setdefault("note_taker", settings.note_taker_id)
    files.write_json(path, fields, durable=only_copy)


def note_missed(settings: Settings, agent: str, session_id: str) -> None:
    """Name a session whose event could not be queued. A full disk mostly has room for a name."""
    if session_id.replace("-", "").replace("_", "").isalnum():
        name = f"{short_id(session_id)}.{agent}.{session_id}{MISSED}"
        files.create_new(os.path.join(settings.paths.spool, name))


def missed(settings: Settings) -> list[tuple[str, str, str]]:
    """List each such file, with its agent and its session."""
    named = ((path, path.split(".")) for path in files.list_files(settings.paths.spool, MISSED))
    return [(path, words[-3], words[-2]) for path, words in named]


def add_job(settings: Settings, job: str, item: Fields, key: str = "") -> None:
    """Queue any other job. While one waits, another with the same `key` takes its place."""
    path = os.path.join(settings.paths.spool, f"{short_id(key)}.{job}")
    files.write_json(path, {**item, "settings": settings.for_capture()})


def start_worker(settings: Settings) -> None:
    """Start the worker detached, with closed streams, so the client cannot await or kill it."""
    # -P and -E keep the user's project, and its PYTHONPATH, from shadowing our imports.
    command = [sys.executable, "-E", "-P", "-m", WORKER, settings.db_path]
    if sys.platform == "linux":
        streams = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
        try:
            os.posix_spawn(sys.executable, command, os.environ, file_actions=streams, setsid=True)
            return
        except NotImplementedError:
            pass  # a Python built against an old C library
    _start_portably(command)


def _start_portably(command: list[str]) -> None:
    import subprocess

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    null = subprocess.DEVNULL
    subprocess.Popen(
        command, stdin=null, stdout=null, stderr=null, start_new_session=True, creationflags=flags
    )
