"""Which candidates to show: one slot for one matter, led by how it ended."""

from __future__ import annotations

from memlite_hooks.base.text import layout
from memlite_hooks.base.text.routine import ROUTINE
from memlite_hooks.recall import vectors
from memlite_hooks.recall.ranking import Candidate, Ranking
from memlite_hooks.store import lookup
from memlite_hooks.store.connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Reason = Literal[
        "best", "later", "newer", "thread", "as good", "earlier", "weaker", "repeat", "limit"
    ]

# Shares of the best score. The last word on the best one's matter need only be close, and so need
# a memory that is too brief to cost much. Any other has to be as good.
CLOSE, AS_GOOD = 0.79, 0.96
# A question matches best where its matter first came up, and the answer may have changed since. So
# it is also shown newer memories with this share of the best score, up to this many in all.
NEWER, MOST_FOR_A_QUESTION = 0.7, 4
# Likenesses. Long exchanges share more words by chance than brief ones do.
SAME_MATTER, SAME_BRIEF_MATTER, SAME_STATEMENT = 1.5, 0.9, 1.4
# Enough for a change of mind that also shares one of the prompt's terms.
REVISED_TERM = 0.5
NEVER = float("inf")
SAME_TERMS = 0.9
NEGATIONS = frozenset("not no never don't dont doesn't stop stopped avoid without instead".split())
CHINESE_NEGATIONS = "不别別没沒勿禁"


class Matters:
    """Compares the candidates of one ranking with each other."""

    def __init__(self, db: Connection, ranking: Ranking) -> None:
        self.db = db
        self.ranking = ranking
        self._vectors: dict[Candidate, bytes] = {}

    def likeness(self, *pair: Candidate) -> float:
        width = self.ranking.scan.dimensions
        for candidate in set(pair) - self._vectors.keys():
            self._vectors[candidate] = lookup.vector(self.db, candidate.slot, width)
        one, other = map(self._vectors.__getitem__, pair)
        if any(one) and any(other):
            return self.ranking.scan.likeness(vectors.cosine(one, other))
        return SAME_MATTER * 2 * _overlap(*pair)

    def continues(self, candidate: Candidate, best: Candidate) -> bool:
        """Whether a candidate is about the best one's matter."""
        if _is_change_of_mind(candidate, best):
            shares_a_term = not candidate.matches.keys().isdisjoint(best.matches.keys() - ROUTINE)
            bar = REVISED_TERM if shares_a_term else SAME_BRIEF_MATTER
        elif best.is_brief and candidate.is_brief:
            # "Worker 7's port" reads like "worker 3's port", but lacks what the prompt singles out.
            weights = self.ranking.query.weights
            matched, wanted = (sum(map(weights.__getitem__, c.matches)) for c in (candidate, best))
            bar = SAME_BRIEF_MATTER if matched >= CLOSE * wanted and matched else NEVER
        else:
            bar = SAME_MATTER if candidate.score >= CLOSE * best.score else NEVER
        return bar != NEVER and self.likeness(candidate, best) >= bar

    def repeats(self, one: Candidate, other: Candidate) -> bool:
        """Whether two memories say the same, down to their numbers, names and negations."""
        reworded = one.is_brief and other.is_brief and self.likeness(one, other) >= SAME_STATEMENT
        if not reworded and _overlap(one, other) < SAME_TERMS:
            return False
        texts = [". ".join(lookup.texts(self.db, c.slot)) for c in (one, other)]
        mine, theirs = (text.replace("’", "'") for text in texts)
        if _is_negated(mine) != _is_negated(theirs):
            return False
        return _particulars_recur(mine, theirs) and _particulars_recur(theirs, mine)


def select(
    db: Connection, ranking: Ranking, limit: int, *, is_question: bool
) -> tuple[list[Candidate], dict[str, Reason]]:
    """Choose the candidates to show. Also return, by id, why each was chosen or not."""
    best = ranking.candidates[0]
    matters = Matters(db, ranking)
    thread = [c for c in ranking.candidates if c is best or matters.continues(c, best)]
    thread.sort(key=lambda candidate: (candidate.timestamp, candidate.slot), reverse=True)
    wanted = [c for c in thread if c is thread[0] or c is best or c.is_brief]
    for candidate in ranking.candidates:
        bar = CLOSE if candidate.is_brief else AS_GOOD
        if candidate not in thread and candidate.score >= bar * best.score:
            wanted.append(candidate)
    maybe_later = _maybe_later(ranking, wanted) if is_question else []
    if maybe_later:
        wanted = sorted([*wanted, *maybe_later], key=lambda c: (c.timestamp, c.slot), reverse=True)
    chosen: list[Candidate] = []
    for candidate in wanted:
        if len(chosen) < limit and not any(matters.repeats(candidate, shown) for shown in chosen):
            chosen.append(candidate)
    # A tight limit must not leave only later memories that matched less well.
    if len(chosen) == limit > 1 and best in wanted[wanted.index(chosen[-1]) + 1 :]:
        chosen[-1] = best
    reasons: dict[str, Reason] = dict.fromkeys((c.id for c in ranking.candidates), "weaker")
    reasons |= {c.id: "earlier" for c in thread}
    reasons |= {c.id: "repeat" if len(chosen) < limit else "limit" for c in wanted}
    for candidate in chosen:
        if candidate is best:
            reasons[candidate.id] = "best"
        elif candidate in maybe_later:
            reasons[candidate.id] = "newer"
        elif candidate in thread:
            reasons[candidate.id] = "later" if candidate.timestamp > best.timestamp else "thread"
        else:
            reasons[candidate.id] = "as good"
    return chosen, reasons


def _maybe_later(ranking: Ranking, wanted: list[Candidate]) -> list[Candidate]:
    """Find newer memories that match nearly as well."""
    best = ranking.candidates[0]
    newer = (c for c in ranking.candidates if c.timestamp > best.timestamp and c not in wanted)
    # The brief ones have been compared with the best already.
    close = [c for c in newer if c.score >= NEWER * best.score and not c.is_brief]
    return close[: max(0, MOST_FOR_A_QUESTION - len(wanted))]


def _is_change_of_mind(candidate: Candidate, best: Candidate) -> bool:
    """Whether it is a later remark like "it is now 9100", which repeats little and scores low."""
    later = (candidate.timestamp, candidate.slot) > (best.timestamp, best.slot)
    flags = (flag for *_, flag in layout.PASSAGE.iter_unpack(candidate.passages))
    return later and candidate.is_brief and any(flag & layout.REVISES for flag in flags)


def _overlap(one: Candidate, other: Candidate) -> float:
    mine, theirs = set(one.terms.split()), set(other.terms.split())
    return len(mine & theirs) / max(1, len(mine | theirs))


def _is_negated(text: str) -> bool:
    words = (word.strip(".,;:!?") for word in text.lower().split())
    return not NEGATIONS.isdisjoint(words) or any(mark in text for mark in CHINESE_NEGATIONS)


def _particulars_recur(text: str, other: str) -> bool:
    """Whether `other` has a text's numbers, identifiers and mid-sentence capitalised words."""
    found = "".join(c if c.isdigit() else " " for c in text).split()
    words = text.split()
    for before, written in zip([".", *words], words, strict=False):
        word = written.strip(".,;:!?()\"'`*")
        named = word[1:2].isalpha() and word[0].isupper() and before[-1].isalpha()
        if word.isascii() and (named or any(mark in word for mark in "_./")):
            found.append(word.lower())
    return all(particular in other.lower() for particular in found)
