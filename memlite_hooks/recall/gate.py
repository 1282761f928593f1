"""Speak or stay silent. Ranks cannot tell, as something always comes first; evidence can."""

from __future__ import annotations

from math import log1p

from memlite_hooks.recall import fitted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.recall.ranking import Ranking

# A longer prompt is a plan or a paste, where a stray "did" means nothing.
CONVERSATIONAL_CHARS = 400
PAST_WORDS = frozenset(
    """
    did didn't was wasn't were had earlier previously again remember remind recall ago decided
    """.split()
)
PAST_PHRASES = (
    "last time",
    "have we",
    *"之前 上次 当时 當時 后来 後來 先前 以前 记得 記得 当初 當初 来着".split(),
)
# With this many memories, what a project has never seen begins to mean "a new subject".
EXPERIENCE = 25
FEWEST_TERMS = 3
# In a project about one thing, being like every memory must not outweigh a full match.
MOST_TYPICAL = 0.8


def features(ranking: Ranking) -> dict[str, float]:
    query, best = ranking.query, ranking.candidates[0]
    experience = query.memories / (query.memories + EXPERIENCE)
    meaning = sum(query.meaning.values()) or 1
    matched = sum(weight for term, weight in query.meaning.items() if term in best.matches)
    unseen = sum(weight for term, weight in query.meaning.items() if term not in query.holders)
    long = len(query.text) > CONVERSATIONAL_CHARS
    # Where the model does not know the language, the keywords speak for it.
    likeness = query.covered * best.signals["vector"] + (1 - query.covered) * matched / meaning
    return {
        "coverage": matched / meaning,
        "likeness": likeness,
        "passage": log1p(best.signals["passage"]),
        "one_stray_word": float(len(best.matches) < 2 and matched < meaning / 2),
        "long_prompt": float(long),
        "experience": experience,
        "unseen_words": experience * unseen / meaning,
        "like_everything": experience * min(MOST_TYPICAL, ranking.likeness(ranking.scan.typical)),
        "terse_prompt": experience * (query.subject_terms < FEWEST_TERMS),
        "asks_about_past": experience * (not long and _asks_about_past(query.text)),
    }


def _asks_about_past(text: str) -> bool:
    text = text.lower().replace("’", "'")
    words = [word.strip(",.?!") for word in text.split()]
    return not PAST_WORDS.isdisjoint(words) or any(phrase in text for phrase in PAST_PHRASES)


def confidence(ranking: Ranking) -> float:
    """Above zero, the best memory is worth showing."""
    if not ranking.query.subject_terms:
        return float("-inf")
    values = features(ranking)
    return fitted.GATE_BIAS + sum(weight * values[name] for name, weight in fitted.GATE.items())
