"""Work out which facts hold, by going through them in the order in which they were said.

The result depends on the facts alone, and not on their arrival, which differs between devices.
"""

from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import islice

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import kinds
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.memory.lifecycle import matters


def run(
    facts: Iterable[MemoryRecord], changed: Container[str], with_users_copy: Container[str] = ()
) -> list[MemoryRecord]:
    """Return copies of the facts, oldest first, with what each repeats or gives way to.

    Two facts are compared only if one of them has `changed`: the others are settled already.
    Those `with_users_copy` have a duplicate by the user's hand that is not among the facts.
    """
    copies = [_as_said(fact) for fact in sorted(facts, key=matters.order)]
    replay = _Replay(changed, with_users_copy)
    # What was rewound was never said, so it neither replaces nor repeats anything.
    for fact in (fact for fact in copies if fact.replaced_by != kinds.REWOUND):
        replay.take(fact)
    return copies


class _Replay:
    def __init__(self, changed: Container[str], with_users_copy: Container[str]) -> None:
        self._changed = changed
        self._with_users_copy = with_users_copy
        # By term, the current facts that have it, oldest first.
        self._holders: dict[str, dict[str, MemoryRecord]] = defaultdict(dict)
        self._duplicates: dict[str, list[MemoryRecord]] = defaultdict(list)

    def take(self, fact: MemoryRecord) -> None:
        # A tentative lesson can give way, but ends nothing itself.
        for other in [] if fact.is_tentative else self._neighbours(fact):
            if (verdict := matters.judge(other, fact)) and not self._overrules_user(verdict):
                self._carry_out(verdict)
                if verdict.loser is fact:
                    return
                for term in _terms(other):
                    del self._holders[term][other.id]
        if not fact.superseded_by:
            for term in _terms(fact):
                self._holders[term][fact.id] = fact

    def _overrules_user(self, verdict: matters.Verdict) -> bool:
        """Whether a model's fact would end the user's own, along with what that is folded into."""
        loser, winner, is_duplicate = verdict
        if is_duplicate or not winner.is_by_model:
            return False
        copies = self._duplicates.get(loser.id, [])
        return loser.id in self._with_users_copy or any(copy.is_by_hand for copy in copies)

    def _neighbours(self, fact: MemoryRecord) -> list[MemoryRecord]:
        found = {
            other.id: other
            for term in matters.leads(fact, lambda term: len(self._holders[term]))
            for other in islice(reversed(self._holders[term].values()), matters.MOST_PER_TERM)
            if fact.id in self._changed or other.id in self._changed
        }
        return sorted(found.values(), key=matters.order)

    def _carry_out(self, verdict: matters.Verdict) -> None:
        loser, winner, is_duplicate = verdict
        successor = winner.superseded_by if is_duplicate else winner.id
        for fact in (loser, *self._duplicates.pop(loser.id, [])):
            fact.superseded_by = fact.superseded_by or successor
            if is_duplicate:
                fact.duplicate_of = winner.id
                self._duplicates[winner.id].append(fact)


def _as_said(fact: MemoryRecord) -> MemoryRecord:
    """Copy a fact with nothing folded or superseded, except by the user's own word."""
    return fact.model_copy(update={"superseded_by": fact.replaced_by, "duplicate_of": None})


def _terms(fact: MemoryRecord) -> set[str]:
    return set(terms_of(" ".join(fact.texts)))
