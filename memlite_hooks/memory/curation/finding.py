"""From the start of an id, as a person types it, to the memory that is meant."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from sqlite3 import Connection

from memlite_hooks.base.errors import InputError, StoreError
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.store import memories, sessions, usage, writable

# Counting a use is not worth a wait.
USE_WAIT_SECONDS = 0.5
SEARCH = "`memlite search`"


def memory(db: Connection | None, typed: str, lister: str = SEARCH) -> MemoryRecord:
    return every(db, [typed], lister)[0]


def every(db: Connection | None, typed: Sequence[str], lister: str = SEARCH) -> list[MemoryRecord]:
    """Find each memory, or raise an error that names every wrong id and the `lister` of ids."""
    found, problems = {}, []
    for prefix in (clean(text).strip("[], ").lower() for text in typed):
        matches = memories.with_id_prefix(db, prefix) if db and prefix else []
        if len(matches) == 1:
            found[matches[0].id] = matches[0]
        elif matches:
            options = ", ".join(match.id for match in matches)
            problems.append(f"Several ids start with {prefix!r}. Use one of: {options}.")
        else:
            problems.append(f"No memory has the id {prefix[:40]!r}. {lister} lists ids.")
    if problems:
        raise InputError("\n".join(problems))
    return list(found.values())


def session(db: Connection | None, typed: str, lister: str = "`memlite sessions`") -> str:
    prefix = clean(typed).strip("[] ")
    matches = sessions.with_id_prefix(db, prefix) if db and prefix else []
    if not matches:
        raise InputError(f"No session has the id {prefix[:60]!r}. {lister} lists ids.")
    if len(matches) > 1:
        options = ", ".join(matches)
        raise InputError(f"Several sessions start with {prefix!r}. Use one of: {options}.")
    return matches[0]


def memory_or_session(db: Connection | None, typed: str) -> MemoryRecord | str:
    """Find the memory, or else the id of the session, that starts with what was typed."""
    prefix = clean(typed).strip("[] ")
    in_sessions = sessions.with_id_prefix(db, prefix) if db and prefix else []
    in_memories = memories.with_id_prefix(db, prefix.lower()) if db and prefix else []
    if in_sessions and (not in_memories or in_sessions[0] == prefix):
        return session(db, typed)
    if not in_memories:
        raise InputError(
            f"No memory or session has the id {prefix[:60]!r}. "
            "`memlite search` and `memlite sessions` list ids."
        )
    return memory(db, typed)


def record_opened(settings: Settings, opened: Sequence[MemoryRecord], now: int) -> None:
    """Count a use of each memory. Failure is ignored, as reading must work on a locked store."""
    # A fact is recalled through its exchange, so that is used too.
    ids = [i for one in opened for i in (one.id, one.source) if i]
    with suppress(StoreError, sqlite3.Error):
        db = writable.open_writer(settings.db_path, USE_WAIT_SECONDS)
        with closing(db):
            usage.record_opened(db, ids, now)
