"""The daily tidy-up. It deletes nothing, unless the user has set a retention period."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from sqlite3 import Connection
from typing import TypeVar

from memlite_hooks.base.batches import batched
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text import claims
from memlite_hooks.distill import drafts
from memlite_hooks.memory import indexing
from memlite_hooks.memory.lifecycle import facts, naming, recurrence, requests
from memlite_hooks.memory.reports import injections
from memlite_hooks.memory.writing import Writer
from memlite_hooks.recall import strength
from memlite_hooks.recall.strength import DAY_MS
from memlite_hooks.store import connection, lookup, memories, projects, repair, upkeep, usage

T = TypeVar("T")
# A session cannot be resumed after this long, so its injections cannot be counted twice.
INJECTION_DAYS = 31
# Changes to a transaction, so that the worker never waits long for the lock.
BATCH = 500


@dataclass
class Report:
    folded: int = 0
    promoted: int = 0
    retired: int = 0
    reduced: int = 0


def is_due(db: Connection, now: int) -> bool:
    """Whether the last run was a day ago, or lies a day ahead of a clock that was set back."""
    return abs(now - int(connection.get_meta(db).get("consolidated_at", 0))) >= DAY_MS


def run(db: Connection, settings: Settings, now: int, *, dry_run: bool = False) -> Report:
    writer, report = Writer(db, settings), Report()

    def apply(items: Iterable[T], change: Callable[[Writer, T], bool]) -> int:
        waiting, changed = list(items), 0
        if dry_run:
            return len(waiting)
        for batch in batched(waiting, BATCH):
            with writer:
                changed += sum(change(writer, item) for item in batch)
        return changed

    if not dry_run:
        # Set first, so that a run which fails is not tried again after every session.
        connection.set_meta(db, consolidated_at=now)
        indexing.refresh(db, writer.model_name)
        naming.refresh(db, settings)
        usage.drop_injections(db, now - INJECTION_DAYS * DAY_MS)
    for project in projects.scope(db, None):
        for find in (recurrence.recurring_facts, requests.repeated):
            unused = (one for one in find(db, project) if facts.is_unused(db, one.memory.id))
            report.promoted += apply(unused, _promote)
        groups = recurrence.duplicate_exchanges(db, project)
        pairs = ((old.id, newest.id) for *older, newest in groups for old in older)
        report.folded += apply(pairs, _fold)
    report.retired = apply(_outdated(db), _retire)
    if settings.retention_days:
        report.reduced = apply(_expired(db, settings.retention_days, now), _reduce)
    if report.reduced and not dry_run:
        repair.compact_index(db)
        injections.purge(db, settings)
    return report


def retire_outdated(writer: Writer) -> None:
    """Retire now what the daily run would. No sync carries that, as each device can work it out."""
    if outdated := list(_outdated(writer.db)):
        with writer:
            for ids in outdated:
                _retire(writer, ids)


def _promote(writer: Writer, draft: drafts.Draft) -> bool:
    source = memories.with_id(writer.db, draft.memory.source)
    if source is None or not facts.is_unused(writer.db, draft.memory.id):
        return False
    writer.insert(draft, projects.back_shelf(projects.project_of(source.slot)))
    facts.settle(writer, [draft.memory.id])
    return True


def _fold(writer: Writer, ids: tuple[str, str]) -> bool:
    duplicate, head = (memories.with_id(writer.db, memory_id) for memory_id in ids)
    if duplicate and head:
        facts.fold(writer, duplicate, head)
    return bool(duplicate and head)


def _outdated(db: Connection) -> Iterator[tuple[str, str]]:
    """Yield each exchange that says only superseded facts, with what replaced the first."""
    for slot in upkeep.sources_of_superseded(db):
        episode = memories.at_slot(db, slot)
        stale = memories.pointing_at(db, "source", episode.id)
        said = " ".join(fact.response for fact in stale)
        if not episode.pinned and claims.says_only(episode.all_text, said):
            yield episode.id, str(stale[0].superseded_by)


def _retire(writer: Writer, ids: tuple[str, str]) -> bool:
    memories.supersede(writer.db, *ids)
    return True


def _expired(db: Connection, days: int, now: int) -> Iterator[str]:
    for memory_id, *curve in upkeep.with_text_before(db, now - days * DAY_MS):
        faded = strength.at(now, *curve) < strength.FADED
        if faded and not lookup.has_lasting_fact(db, memory_id):
            yield memory_id


def _reduce(writer: Writer, memory_id: str) -> bool:
    episode = memories.with_id(writer.db, memory_id)
    if episode is None or episode.pinned:
        return False
    # Tentative lessons are the exchange's own sentences, and go with its text, unless they recur.
    drawn = memories.pointing_at(writer.db, "source", episode.id)
    passing = (fact for fact in drawn if fact.is_tentative and not fact.seen_again)
    facts.settle(writer, facts.withdraw(writer, passing))
    facts.bring_forward(writer, episode)
    writer.revise(episode)  # so that the text leaves a sync target too
    episode.in_reply_to = episode.prompt = episode.response = ""
    episode.quotes, episode.parts, episode.files_read = None, [], []
    episode.card_only = True
    writer.save(episode)
    return True
