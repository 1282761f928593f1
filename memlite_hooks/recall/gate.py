"""Speak or stay silent. Ranks cannot tell, as something always comes first; evidence can."""

from math import log1p

from memlite_hooks.recall import fitted, strength
from memlite_hooks.recall.query import Query
from memlite_hooks.recall.ranking import Candidate, Ranking
from memlite_hooks.store import lookup
from memlite_hooks.store.connection import Connection

# A longer prompt is a plan or a paste, where a stray "did" means nothing.
CONVERSATIONAL_CHARS = 400
PAST_WORDS = frozenset(
    """
    did didn't was wasn't were had earlier previously again remember remind recall ago decided
    """.split()
)
CHINESE_PAST = "之前 上次 当时 當時 后来 後來 先前 以前 记得 記得 当初 當初 去年 来着".split()
PAST_PHRASES = ("last time", "have we", "last year", *CHINESE_PAST)
QUESTION_OPENINGS = ("what", "why", "how", "which", "where", "when", "who", "is ", "does ")
# With this many memories, what a project has never seen begins to mean "a new subject".
EXPERIENCE = 25
FEWEST_TERMS = 3
# In a project about one thing, being like every memory must not outweigh a full match.
MOST_TYPICAL = 0.8
# The confidence that a memory needs on top, once it has faded to nothing.
FADED_MARGIN = 1.0


def features(ranking: Ranking) -> dict[str, float]:
    query, best = ranking.query, ranking.candidates[0]
    experience = query.memories / (query.memories + EXPERIENCE)
    meaning = sum(query.meaning.values()) or 1
    matched = sum(weight for term, weight in query.meaning.items() if term in best.matches)
    unseen = sum(weight for term, weight in query.meaning.items() if term not in query.holders)
    typical = ranking.scan.likeness(ranking.scan.typical)
    # Where the model does not know the language, the keywords speak for it.
    likeness = query.covered * best.signals["vector"] + (1 - query.covered) * matched / meaning
    return {
        "coverage": matched / meaning,
        "likeness": likeness,
        "passage": log1p(best.signals["passage"]),
        "one_stray_word": float(len(best.matches) < 2 and matched < meaning / 2),
        "long_prompt": float(len(query.text) > CONVERSATIONAL_CHARS),
        "experience": experience,
        "unseen_words": experience * unseen / meaning,
        "like_everything": experience * min(MOST_TYPICAL, typical),
        "terse_prompt": experience if query.subject_terms < FEWEST_TERMS else 0.0,
        "asks_about_past": experience if _asks_about_past(query.text) else 0.0,
    }


def contributions(ranking: Ranking) -> dict[str, float]:
    """Work out what each piece of evidence adds to the confidence."""
    values = features(ranking)
    parts = {name: round(weight * values[name], 2) for name, weight in fitted.GATE.items()}
    return {name: part for name, part in parts.items() if part} | {"bias": fitted.GATE_BIAS}


def quality(ranking: Ranking) -> float:
    """Rate how well the best memory matches, from 0 to 1."""
    values = features(ranking)
    return (values["coverage"] + min(1.0, values["likeness"])) / 2


def _asks_about_past(text: str) -> bool:
    if len(text) > CONVERSATIONAL_CHARS:
        return False
    text = text.lower().replace("’", "'")
    words = [word.strip(",.?!") for word in text.split()]
    return not PAST_WORDS.isdisjoint(words) or any(phrase in text for phrase in PAST_PHRASES)


def is_on_subject(query: Query, terms: str, passages: bytes = b"") -> bool:
    """Whether more than small words tie a memory to a prompt, where no list has left those out."""
    if not query.telling:
        return True
    from memlite_hooks.recall import foreign

    return foreign.is_about(query.telling, terms, passages)


def is_a_question(text: str) -> bool:
    is_asking = "?" in text or "？" in text or text.lower().startswith(QUESTION_OPENINGS)
    return _asks_about_past(text) or (is_asking and len(text) <= CONVERSATIONAL_CHARS)


def confidence(ranking: Ranking) -> float:
    """Weigh the evidence. Above zero, the best memory is worth showing."""
    if not ranking.query.subject_terms:
        return float("-inf")
    values = features(ranking)
    return fitted.GATE_BIAS + sum(weight * values[name] for name, weight in fitted.GATE.items())


def fading(db: Connection, ranking: Ranking, candidate: Candidate, now: int) -> float:
    """Give the extra confidence that a faded memory needs. A question about the past waives it."""
    last_use = max(candidate.timestamp, candidate.last_accessed or 0)
    curve = (candidate.importance, candidate.decay_rate, candidate.access_count, last_use)
    shortfall = 1 - strength.at(now, *curve) / strength.FADED
    if shortfall <= 0 or strength.lasts(candidate.fact_type, candidate.pinned):
        return 0.0
    if _asks_about_past(ranking.query.text) or lookup.has_lasting_fact(db, candidate.id):
        return 0.0
    return FADED_MARGIN * shortfall
