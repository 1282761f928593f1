"""A rewind starts a new file for the session, whose header says how much of an older one stands."""

import glob
import os

from memlite_hooks.agents.events import as_object
from memlite_hooks.agents.log_reader import first_record
from memlite_hooks.agents.records import label
from memlite_hooks.base.jsonl import Record

ID_CHARS = 36


def session_of(path: str) -> str:
    """Read the id in a name that ends in SESSION.jsonl, or after a rewind SESSION_OWN.jsonl."""
    return os.path.basename(path).removesuffix(".jsonl").partition("_")[0][-ID_CHARS:]


def rewound_stretches(path: str, session: Record) -> list[tuple[str, int]]:
    """List the session's earlier files, each with the offset from which it no longer stands."""
    folder, name = os.path.split(os.path.abspath(path))
    if "_" not in name:
        return []
    pattern = f"rollout-*{glob.escape(session_of(path))}*.jsonl"
    # They lie in the folders of their days, or all in one.
    places = ([glob.escape(folder)], [glob.escape(folder), *[os.pardir] * 3, *"***"])
    found = {os.path.normpath(p) for at in places for p in glob.glob(os.path.join(*at, pattern))}
    earlier = {_own_id(one): one for one in found if os.path.basename(one) < name}
    stretches = []
    base = as_object(session.get("history_base"))
    while kept := earlier.pop(label(base, "thread_id"), None):
        if isinstance(end := base.get("end_byte_offset"), int) and 0 <= end < os.path.getsize(kept):
            stretches.append((kept, end))
        base = as_object(as_object(first_record(kept).get("payload")).get("history_base"))
    return [*stretches, *((whole, 0) for whole in earlier.values())]


def _own_id(path: str) -> str:
    return path.removesuffix(".jsonl")[-ID_CHARS:]
