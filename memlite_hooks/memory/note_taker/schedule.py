"""When the worker calls the note-taker. Nothing runs between events, so each event looks."""

from collections import defaultdict
from itertools import pairwise
from sqlite3 import Connection

from memlite_hooks.base import clock, log
from memlite_hooks.base.errors import NoteTakerError
from memlite_hooks.base.paths import StorePaths
from memlite_hooks.base.records import SpoolItem
from memlite_hooks.memory.note_taker import consent
from memlite_hooks.memory.note_taker.ledger import MOST_TRIES, Ledger
from memlite_hooks.store import connection, noting, projects

# From one prompt to the next. A single turn can take much of this.
LONG_PAUSE_MS = 3_600_000


def enrol(db: Connection, item: SpoolItem) -> None:
    """Put the turns of an event's session in line, if that session has a note-taker."""
    if item.takes_notes and not consent.is_only_the_repositorys(item.launch_folder or item.cwd):
        with connection.Transaction(db):
            noting.enrol(db, item.session_id, is_over=item.kind in ("end", "compaction"))


def run(db: Connection, db_path: str, folder: str) -> None:
    """Make the calls that are due. A failure ends the run, and a later event tries again."""
    try:
        while _make_next_call(db, consent.of_user(db_path, folder)):
            pass
    except NoteTakerError as error:
        log.failure(StorePaths(db_path).log, "worker", error)


def _make_next_call(db: Connection, choice: consent.Choice) -> bool:
    settings, ledger = choice.settings, Ledger.load(db)
    if not (settings.note_taker and settings.enabled) or ledger.must_wait(settings):
        return False
    for project, ids in _due(db).items():
        if not (ledger.has_earned(len(ids)) and ledger.has_room(settings, 0)):
            continue
        from memlite_hooks.memory.note_taker import calls, requests  # slow, and seldom needed

        batch = next(requests.batches(db, settings, project, ids), None)
        if batch and ledger.tries_of(settings, batch.ids[0]) >= MOST_TRIES:
            noting.mark(db, batch.ids, noting.GIVEN_UP)
            return True
        if batch and ledger.has_room(settings, batch.tokens):
            before = ledger.total.calls
            calls.make(db, choice, batch, ledger)
            return ledger.total.calls > before
    return False


def _due(db: Connection) -> dict[int, list[str]]:
    """List by project the turns of sessions that have ended, been compacted or paused for long."""
    sessions: dict[str, list[noting.Waiting]] = defaultdict(list)
    for turn in noting.waiting(db):
        sessions[turn.session_id].append(turn)
    due: dict[int, list[str]] = defaultdict(list)
    for turns in sessions.values():
        times = [*(turn.timestamp for turn in turns), clock.now()]
        pauses = [later - earlier >= LONG_PAUSE_MS for earlier, later in pairwise(times)]
        last = max((n for n, turn in enumerate(turns) if turn.is_over or pauses[n]), default=-1)
        for turn in turns[: last + 1]:
            due[projects.project_of(turn.slot)].append(turn.id)
    return due
