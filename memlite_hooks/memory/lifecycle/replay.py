"""Settle a project's facts again in the order in which they were said.

Settling one at a time depends on the order of arrival, which differs between devices. This
depends on the facts alone, so devices that hold the same ones agree on which are current.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.memory.lifecycle import matters
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import connection, projects, upkeep


def where_changed(writer: Writer) -> None:
    """A digest of each project's facts is kept, so a run that was cut off is made up for."""
    db = writer.db
    settled = json.loads(connection.get_meta(db).get("replayed", "{}"))
    for project in projects.scope(db, None):
        if settled.get(str(project), "") == (digest := upkeep.digest_of_facts(db, project)):
            continue
        facts = upkeep.facts(db, project)
        replayed = _Replay(facts).facts
        with writer:
            # The comparing held no lock. If the worker has written since, the next run does it.
            if digest == upkeep.digest_of_facts(db, project):
                for fact in (fact for fact in facts if fact != replayed[fact.id]):
                    writer.save(replayed[fact.id])
                settled[str(project)] = upkeep.digest_of_facts(db, project)
                connection.set_meta(db, replayed=json.dumps(settled))


class _Replay:
    def __init__(self, stored: Sequence[MemoryRecord]) -> None:
        self.facts = {fact.id: _as_said(fact) for fact in sorted(stored, key=matters.order)}
        # By term, the current facts that have it, oldest first.
        self._holders: dict[str, dict[str, MemoryRecord]] = defaultdict(dict)
        self._duplicates: dict[str, list[MemoryRecord]] = defaultdict(list)
        for fact in self.facts.values():
            self._take(fact)

    def _take(self, fact: MemoryRecord) -> None:
        for other in self._neighbours(fact):
            if verdict := matters.judge(other, fact):
                self._carry_out(verdict)
                if verdict.loser is fact:
                    return
                for term in _terms(other):
                    del self._holders[term][other.id]
        for term in () if fact.superseded_by else _terms(fact):
            self._holders[term][fact.id] = fact

    def _neighbours(self, fact: MemoryRecord) -> list[MemoryRecord]:
        found = {
            other.id: other
            for term in matters.leads(fact, lambda term: len(self._holders[term]))
            for other in islice(reversed(self._holders[term].values()), matters.MOST_PER_TERM)
        }
        return sorted(found.values(), key=matters.order)

    def _carry_out(self, verdict: matters.Verdict) -> None:
        outcome, loser, winner = verdict
        losers = [loser, *self._duplicates.pop(loser.id, [])]
        for fact in losers:
            if outcome == matters.FOLDED:
                fact.duplicate_of = winner.id
            successor = winner.superseded_by if outcome == matters.FOLDED else winner.id
            fact.superseded_by = fact.superseded_by or successor
        if outcome == matters.FOLDED:
            self._duplicates[winner.id] += losers


def _as_said(fact: MemoryRecord) -> MemoryRecord:
    """Only what the user had supersede it stays."""
    return fact.model_copy(update={"superseded_by": fact.replaced_by, "duplicate_of": None})


def _terms(fact: MemoryRecord) -> set[str]:
    return set(terms_of(" ".join(fact.texts)))
