"""When the worker calls the note-taker. Nothing runs between events, so each event looks."""

from collections import defaultdict
from itertools import pairwise
from sqlite3 import Connection

from memlite_hooks.base import clock, config, log
from memlite_hooks.base.errors import NoteTakerError
from memlite_hooks.base.project import identify
from memlite_hooks.base.records import SpoolItem
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.note_taker import consent
from memlite_hooks.memory.note_taker.ledger import MOST_TRIES, Ledger
from memlite_hooks.store import connection, noting, projects

# From one prompt to the next. A single turn can take much of this.
LONG_PAUSE_MS = 3_600_000


def enrol(db: Connection, item: SpoolItem, settings: Settings) -> None:
    """Put the turns of an event's session in line for its note-taker."""
    if source := consent.source_of(item, consent.planted_in(item, settings)):
        is_over = item.kind in ("end", "compaction")
        with connection.Transaction(db):
            noting.enrol(db, item.session_id, is_over=is_over, by_variable=source == "variable")


def run(db: Connection, item: SpoolItem, settings: Settings) -> None:
    """Make the calls that are due. A failure ends the run, and a later event tries again."""
    try:
        while _make_next_call(db, item, settings):
            pass
    except NoteTakerError as error:
        log.failure(settings.paths.log, "worker", error)


def _make_next_call(db: Connection, item: SpoolItem, given: Settings) -> bool:
    planted = consent.planted_in(item, given)
    choice = consent.of_user(given.db_path, item.launch_folder or item.cwd, planted)
    settings, ledger = choice.settings, Ledger.load(db)
    if not settings.enabled or ledger.must_wait(settings) or not ledger.has_room(settings, 0):
        return False
    for project, due in _due(_waiting_for(db, item, planted, settings)).items():
        if not ledger.has_earned(len(due)):
            continue
        from memlite_hooks.memory.note_taker import calls, requests  # slow, and seldom needed

        if excluded := requests.excluded(db, settings, project, due):
            noting.drop_marks(db, excluded)
            return True
        if not (batch := next(requests.batches(db, settings, project, due), None)):
            continue
        if (earlier := ledger.earlier_try(settings, batch.ids)) and earlier.tries >= MOST_TRIES:
            noting.mark(db, set(earlier.turns).intersection(due), noting.GIVEN_UP)
            return True
        if ledger.has_room(settings, batch.tokens):
            before = ledger.total.calls
            calls.make(db, choice, batch, ledger)
            return ledger.total.calls > before
    return False


def _waiting_for(
    db: Connection, item: SpoolItem, planted: set[str], settings: Settings
) -> list[noting.Waiting]:
    """List the turns that wait for this worker's note-taker.

    One worker serves every session. A variable may keep one project on a local model, so it
    speaks only for that project, and those turns never go to the config file's note-taker.
    """
    source = consent.source_of(item, planted) if settings.note_taker else None
    if source == "file" and settings.note_taker == config.load_leniently({}).note_taker:
        return [turn for turn in noting.waiting(db) if not turn.by_variable]
    if source == "variable" and settings.note_taker_id == item.note_taker:
        here = projects.reach(db, identify(item.cwd, item.launch_folder))
        waiting = (turn for turn in noting.waiting(db) if turn.by_variable)
        return [turn for turn in waiting if projects.project_of(turn.slot) in here]
    return []


def _due(waiting: list[noting.Waiting]) -> dict[int, list[str]]:
    """List by project the turns of sessions that have ended, been compacted or paused for long."""
    sessions: dict[str, list[noting.Waiting]] = defaultdict(list)
    for turn in waiting:
        sessions[turn.session_id].append(turn)
    due: dict[int, list[str]] = defaultdict(list)
    for turns in sessions.values():
        times = [*(turn.timestamp for turn in turns), clock.now()]
        pauses = [later - earlier >= LONG_PAUSE_MS for earlier, later in pairwise(times)]
        last = max((n for n, turn in enumerate(turns) if turn.is_over or pauses[n]), default=-1)
        for turn in turns[: last + 1]:
            due[projects.project_of(turn.slot)].append(turn.id)
    return due
