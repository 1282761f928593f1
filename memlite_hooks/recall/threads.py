"""Which candidates to show: one slot for one matter, led by how it ended."""

from __future__ import annotations

from memlite_hooks.recall import vectors
from memlite_hooks.store import lookup

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from memlite_hooks.recall.ranking import Candidate, Ranking

# Shares of the best score. The last word on the best one's matter need only be close, and so need
# a memory that is too brief to cost much. Any other has to be as good.
CLOSE, AS_GOOD = 0.79, 0.96
# One word more or less moves a brief memory's score a lot, so its thread reaches further.
CLOSE_IF_BRIEF = 0.55
MOST_CONSIDERED = 12
BRIEF_TERMS = 24
# Likenesses. Long exchanges share more words by chance than brief ones do.
SAME_MATTER, SAME_BRIEF_MATTER, SAME_STATEMENT = 1.5, 0.9, 1.4
SAME_TERMS = 0.9
NEGATIONS = frozenset("not no never don't dont doesn't stop stopped avoid without instead".split())
CHINESE_NEGATIONS = "不别別没沒勿禁"


def select(db: Connection, ranking: Ranking, limit: int) -> list[Candidate]:
    best = ranking.candidates[0]
    considered = ranking.candidates[: max(limit, MOST_CONSIDERED)]
    bar = {c: CLOSE_IF_BRIEF if _is_brief(best) and _is_brief(c) else CLOSE for c in considered}
    close = [c for c in considered if c.score >= bar[c] * best.score]
    vector = {c: lookup.vector(db, c.slot, ranking.dimensions) for c in close}

    def likeness(one: Candidate, other: Candidate) -> float:
        if any(vector[one]) and any(vector[other]):
            return ranking.likeness(vectors.cosine(vector[one], vector[other]))
        return SAME_MATTER * 2 * _overlap(one, other)

    same = SAME_BRIEF_MATTER if _is_brief(best) else SAME_MATTER
    thread = [
        c
        for c in close
        if c is best or (likeness(c, best) >= same and (c.matches or not best.matches))
    ]
    thread.sort(key=lambda candidate: (candidate.timestamp, candidate.slot), reverse=True)
    wanted = [c for c in thread if c is thread[0] or c is best or _is_brief(c)]
    wanted += [
        c
        for c in close
        if c not in thread and c.score >= (CLOSE if _is_brief(c) else AS_GOOD) * best.score
    ]
    chosen: list[Candidate] = []
    for candidate in wanted:
        repeats = (_repeats(db, candidate, shown, likeness(candidate, shown)) for shown in chosen)
        if len(chosen) < limit and not any(repeats):
            chosen.append(candidate)
    # A tight limit must not leave only later memories that matched less well.
    if limit > 1 and len(chosen) == limit and best in wanted[limit:] and best not in chosen:
        chosen[-1] = best
    return chosen


def _is_brief(candidate: Candidate) -> bool:
    return candidate.length <= BRIEF_TERMS


def _overlap(one: Candidate, other: Candidate) -> float:
    mine, theirs = set(one.terms.split()), set(other.terms.split())
    return len(mine & theirs) / max(1, len(mine | theirs))


def _repeats(db: Connection, one: Candidate, other: Candidate, likeness: float) -> bool:
    """Whether two memories say the same. Another number, name or a negation makes them differ."""
    reworded = _is_brief(one) and _is_brief(other) and likeness >= SAME_STATEMENT
    if not reworded and _overlap(one, other) < SAME_TERMS:
        return False
    mine, theirs = (". ".join(lookup.texts(db, c.slot)).replace("’", "'") for c in (one, other))
    return _is_negated(mine) == _is_negated(theirs) and not any(
        particular not in there.lower()
        for here, there in ((mine, theirs), (theirs, mine))
        for particular in _particulars(here)
    )


def _is_negated(text: str) -> bool:
    words = (word.strip(".,;:!?") for word in text.lower().split())
    return not NEGATIONS.isdisjoint(words) or any(mark in text for mark in CHINESE_NEGATIONS)


def _particulars(text: str) -> list[str]:
    """Numbers, identifiers, and capitalised words inside a sentence."""
    found = "".join(c if c.isdigit() else " " for c in text).split()
    words = text.split()
    for before, written in zip([".", *words], words, strict=False):
        word = written.strip(".,;:!?()\"'`*")
        named = word[1:2].isalpha() and word[0].isupper() and before[-1].isalpha()
        if word.isascii() and (named or any(mark in word for mark in "_./")):
            found.append(word.lower())
    return found
