"""Find the lessons that a prompt's words call up, and keep track of the session's topic."""

from collections.abc import Mapping, Sequence
from math import log1p, sqrt

from memlite_hooks.base.text.routine import ROUTINE
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.recall import gate, vectors
from memlite_hooks.recall.lessons.choosing import Chooser
from memlite_hooks.recall.lessons.lesson import Lesson
from memlite_hooks.recall.query import Query
from memlite_hooks.recall.ranking import Ranking
from memlite_hooks.store import lessons, lookup
from memlite_hooks.store.connection import Connection

# The prompt's rarest terms are looked up, each for its newest lessons, and the best go on.
MOST_TERMS, MOST_PER_TERM, MOST_BY_TERMS = 24, 60, 20
# So do the lessons of the best exchanges, and those that the last prompts matched well.
MOST_SOURCES, GOOD_SOURCE, STILL_ON_TOPIC = 6, 0.3, 0.3
# What is left of an earlier prompt's matches after one more, and how many are kept.
FADING, TOPIC_SIZE = 0.75, 100
# The gate's confidence is held within this, as small talk has none at all.
MOST_CONFIDENCE = 6.0


def called_up(chooser: Chooser, ranking: Ranking, confidence: float) -> list[Lesson]:
    """List the candidates, and bring the session's topic up to date with them."""
    db, query, session = chooser.db, ranking.query, chooser.session
    by_terms = with_terms(db, chooser.scope, query.weights)
    best = sorted(by_terms, key=by_terms.__getitem__, reverse=True)[:MOST_BY_TERMS]
    sources = [candidate.id for candidate in ranking.candidates[:MOST_SOURCES]]
    earlier = [name for name, share in session.topic.items() if share >= STILL_ON_TOPIC]
    slots = {*best, *lessons.drawn_from(db, sources), *lessons.slots_of(db, earlier)}
    slots.update(candidate.slot for candidate in ranking.candidates if candidate.fact_type)
    found = [Lesson(row, "prompt") for row in lessons.at_slots(db, slots)]
    terms = lessons.terms(db, [lesson.slot for lesson in found])
    found = [one for one in found if gate.is_on_subject(query, terms.get(one.slot, ""))]
    shares = _shares(ranking)
    for lesson in found:
        lesson.fit = _fit(db, lesson, set(terms.get(lesson.slot, "").split()), ranking)
        lesson.fit["source_match"] = shares.get(lesson.source or lesson.id, 0.0)
        lesson.fit["confidence"] = max(-MOST_CONFIDENCE, min(MOST_CONFIDENCE, confidence))
    top = max((lesson.fit["match"] for lesson in found), default=0) or 1
    for lesson in found:
        lesson.fit["of_best"] = lesson.fit["match"] / top
        shares[lesson.id] = min(1.0, lesson.fit["match"])
    session.topic = _merged(session.topic, shares)
    return [lesson for lesson in found if _has_evidence(lesson, session.turns)]


def _has_evidence(lesson: Lesson, turns: int) -> bool:
    """Whether more speaks for it than being recent, and one stray word."""
    fit = lesson.fit
    is_from_a_match = fit["confidence"] > 0 and fit["source_match"] > GOOD_SOURCE and lesson.source
    return bool(fit["words"] or is_from_a_match or fit["terms"] >= log1p(1 if turns else 2))


def with_terms(
    db: Connection, scope: Sequence[int], weights: Mapping[str, float]
) -> dict[int, float]:
    """Add up, for each fact that holds some of the weightiest terms, the weights of those."""
    rarest = sorted(weights, key=weights.__getitem__, reverse=True)[: 2 * MOST_TERMS]
    evidence: dict[int, float] = {}
    for shelf in lessons.shelves_with_facts(db, scope):
        held = lookup.term_counts(db, [shelf], rarest)
        for term in [term for term in rarest if term in held][:MOST_TERMS]:
            for slot in lessons.with_term(db, shelf, term, MOST_PER_TERM):
                evidence[slot] = evidence.get(slot, 0) + weights[term]
    return evidence


def _fit(db: Connection, lesson: Lesson, terms: set[str], ranking: Ranking) -> dict[str, float]:
    query = ranking.query
    matched = terms & query.weights.keys()
    weight = sum(query.weights[term] for term in matched)
    phrases = [set(terms_of(phrase)) for phrase in lesson.triggers.get("words", ())]
    named = [phrase for phrase in phrases if phrase and phrase <= matched]
    if named:
        lesson.trigger = lesson.triggers["words"][phrases.index(named[0])]
    return {
        "match": weight / (_length(query) * sqrt(log1p(len(terms)))),
        "mass": log1p(weight),
        "terms": log1p(len(matched - ROUTINE)),
        "words": log1p(len(named)),
        "likeness": _likeness(db, lesson, ranking),
    }


def _length(query: Query) -> float:
    return sqrt(1 + sum(weight * weight for weight in query.weights.values()))


def _likeness(db: Connection, lesson: Lesson, ranking: Ranking) -> float:
    query = ranking.query
    if not query.vector:
        return 0.0
    vector = lookup.vector(db, lesson.slot, len(query.vector))
    cosine = vectors.cosine(query.vector, vector) if any(vector) else 0.0
    return query.covered * max(0.0, ranking.scan.likeness(cosine))


def _shares(ranking: Ranking) -> dict[str, float]:
    """Rate each exchange that matched, and its session, from 0 to 1."""
    shares: dict[str, float] = {}
    for candidate in reversed(ranking.candidates):
        of_best = candidate.score / (ranking.candidates[0].score or 1)
        strength = min(1.0, ranking.candidates[0].signals["keywords"] / _length(ranking.query))
        shares[candidate.id] = shares[candidate.session_id] = of_best**2 * sqrt(strength)
    return shares


def _merged(old: Mapping[str, float], new: Mapping[str, float]) -> dict[str, float]:
    both = {name: max(FADING * old.get(name, 0), new.get(name, 0)) for name in (*old, *new) if name}
    best = sorted(both, key=both.__getitem__, reverse=True)[:TOPIC_SIZE]
    return {name: round(both[name], 2) for name in best if both[name] >= 0.01}
