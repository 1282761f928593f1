"""What was superseded is never shown as current: it is marked, and follows what replaced it."""

from collections.abc import Sequence

from memlite_hooks.base import clock
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.sizes import shorten
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.recall.query import Query
from memlite_hooks.recall.ranking import Candidate
from memlite_hooks.store import lookup
from memlite_hooks.store.connection import Connection

QUOTED_TOKENS = 14


def bring_in(
    db: Connection, query: Query, chosen: Sequence[Candidate], settings: Settings
) -> tuple[list[Candidate], dict[str, str]]:
    """Put successors before what they replace. Also return, by id, the labels of the outdated."""
    by_id = {candidate.id: candidate for candidate in chosen}
    shown: dict[str, Candidate] = {}
    labels: dict[str, str] = {}
    for candidate in chosen:
        if reverted_by := lookup.reverted_by(db, candidate.slot):
            # It stays, as its diagnosis may hold, and its fix should not be tried again.
            reversal = _current(db, reverted_by)
            labels[candidate.id] = _reverted(reversal)
            if reversal and not reversal.muted:
                shown.setdefault(reversal.id, by_id.get(reversal.id, reversal))
        # What is muted is left out of the excerpt, and so needs no label.
        muted = lookup.muted_facts(db, candidate.id)
        for text, successor_id in _superseded_in(db, candidate):
            successor = _current(db, successor_id)
            whole = candidate.is_brief or not text
            if text and text not in muted:
                labels[candidate.id] = labels.get(candidate.id, "") + _label(text, successor, whole)
            asked_about = whole or not query.weights.keys().isdisjoint(terms_of(text))
            if not successor or not asked_about:
                continue
            if successor.may_be_injected(settings.importance_threshold):
                # The exchange says more than the fact that quotes it.
                source = by_id.get(successor.source)
                if source and source.id != candidate.id and not source.superseded_by:
                    successor = source
                shown.setdefault(successor.id, by_id.get(successor.id, successor))
        if not candidate.superseded_by:
            shown.setdefault(candidate.id, candidate)
    return list(shown.values())[: settings.max_injections], labels


def label(db: Connection, candidate: Candidate) -> str:
    reverted_by = lookup.reverted_by(db, candidate.slot)
    undone = _reverted(_current(db, reverted_by)) if reverted_by else ""
    muted = lookup.muted_facts(db, candidate.id)
    return undone + "".join(
        _label(text, _current(db, successor), candidate.is_brief)
        for text, successor in _superseded_in(db, candidate)
        if text not in muted
    )


def _superseded_in(db: Connection, candidate: Candidate) -> list[tuple[str, str]]:
    """List each outdated statement with its successor's id. No text means the whole memory."""
    if candidate.superseded_by:
        return [("", candidate.superseded_by)]
    return lookup.superseded_facts(db, candidate.id)


def _current(db: Connection, memory_id: str) -> Candidate | None:
    slot = lookup.current_slot(db, memory_id)
    return None if slot is None else next(map(Candidate, lookup.candidates(db, [slot])), None)


def _reverted(reversal: Candidate | None) -> str:
    when = f"on {clock.local(reversal.timestamp)}" if reversal else "in git"
    return f"(a change made here was reverted {when}) "


def _label(text: str, successor: Candidate | None, whole: bool) -> str:
    when = f" on {clock.local(successor.timestamp)}" if successor else ""
    quoted = "" if whole else f': "{shorten(text, QUOTED_TOKENS)}"'
    return f"(superseded{when}{quoted}) "
