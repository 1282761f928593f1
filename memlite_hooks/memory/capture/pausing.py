"""Pause and resume, and decide whether a turn was made while memlite was off."""

import os
from contextlib import closing
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.base import files
from memlite_hooks.base.project import Project
from memlite_hooks.base.records import Exchange
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.outcomes import Outcome
from memlite_hooks.store import connection, exclusions, writable
from memlite_hooks.store.exclusions import Reason
from memlite_hooks.store.sidecars import held, switches

# A client that gives no prompt id is matched by time: its record and our hook lie this close.
MARK_SLACK_MS = 3_000


def pause(settings: Settings, project: Project | None, now: int) -> None:
    scopes = switches.scopes_of(project) if project else [switches.EVERYWHERE]
    switches.save_open_pauses(settings, dict.fromkeys(scopes, now) | switches.open_pauses(settings))


def resume(settings: Settings, project: Project | None, now: int) -> bool:
    """End a project's pause, or every pause. Returns whether there was one."""
    pauses = switches.open_pauses(settings)
    ending = [s for s in pauses if project is None or s in switches.scopes_of(project)]
    if ending:
        with closing(writable.open_writer(settings.db_path)) as db, connection.Transaction(db):
            for scope in ending:
                started = pauses.pop(scope)
                exclusions.add_pause(db, scope, started, max(started, now))
        switches.save_open_pauses(settings, pauses)
    return bool(ending)


def record_skip_marks(db: Connection, settings: Settings, now: int) -> None:
    """Move the hooks' marks into the store. Turns that were held may need one first."""
    held.release()
    if not (marks := switches.skip_marks(settings)):
        return
    with connection.Transaction(db):
        for mark in marks:
            name, _, time = os.path.basename(mark).partition("-")
            if time.isdecimal():
                start, end = int(time) - MARK_SLACK_MS, int(time) + MARK_SLACK_MS
                exclusions.add_pause(db, f"session:{name}", start, end)
            else:
                exclusions.add_tombstone(db, name, Reason.PAUSED, now)
    for mark in marks:
        files.remove(mark)


def _around_its_hook(exchange: Exchange) -> tuple[int, int]:
    """Give the bounds within which a mark, with its slack, is of this turn's prompt."""
    if not exchange.asked_since:
        return exchange.timestamp, exchange.timestamp
    # The hook ran between the two times, so no slack is needed, and a neighbour's mark must miss.
    return exchange.asked_since + 1 + MARK_SLACK_MS, exchange.timestamp - MARK_SLACK_MS


class Barriers(NamedTuple):
    """Everything that keeps an exchange out. It only reads, so a dry run can use it."""

    db: Connection
    settings: Settings
    pauses: dict[str, int]
    marked: set[str]

    @classmethod
    def now(cls, db: Connection, settings: Settings) -> "Barriers":
        marked = set(map(os.path.basename, switches.skip_marks(settings)))
        return cls(db, settings, switches.open_pauses(settings), marked)

    def are_any(self) -> bool:
        """Whether any folder is excluded, or any project has ever been paused."""
        return bool(self.settings.exclude_paths or self.pauses) or exclusions.has_pauses(self.db)

    def reason(self, exchange: Exchange, project: Project) -> Outcome | None:
        if switches.is_excluded(self.settings, project, exchange.cwd):
            return Outcome.EXCLUDED
        start, end = exchange.timestamp, max(exchange.timestamp, exchange.ended_at)
        since = switches.paused_since(self.pauses, project) if self.pauses else None
        session = switches.session_scope(exchange.session_id)
        if (
            exchange.id in self.marked
            or (since is not None and end >= since)
            or exclusions.was_paused(self.db, [session], *_around_its_hook(exchange))
            or exclusions.was_paused(self.db, switches.scopes_over(project), start, end)
        ):
            return Outcome.PAUSED
        reason = exclusions.tombstone_reason(self.db, exchange.id)
        return Outcome(reason) if reason else None
