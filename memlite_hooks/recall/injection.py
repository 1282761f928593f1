"""Which memories the prompt hook shows the model, and why."""

from __future__ import annotations

from memlite_hooks.base import clock
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.recall import (
    caveats,
    follow_ups,
    frame,
    gate,
    lines,
    periods,
    query,
    successors,
    threads,
    wrappers,
)
from memlite_hooks.recall.lessons import at_prompt
from memlite_hooks.recall.lessons.choosing import Chooser
from memlite_hooks.recall.lessons.lesson import Lesson
from memlite_hooks.recall.ranking import Candidate, Ranking
from memlite_hooks.recall.ranking import rank as rank_query
from memlite_hooks.recall.session import Session
from memlite_hooks.store import lookup, projects
from memlite_hooks.store.connection import Connection, has_lessons

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Silence = Literal[
        "nothing", "small talk", "weak", "under way", "nearly spent", "held back", "budget"
    ]
    Verdict = Literal["injected", "lessons", "by time", "failed", Silence]
    Dropped = Literal["muted", "importance", "gate", "faded", "superseded", "held", "room"]
    Reason = Literal["successor", Dropped, threads.Reason]

CANDIDATES = 24
# Once most of a session's budget is spent, a match needs this much more of the gate's confidence.
STRONGEST = 1.5
# After a session's first prompt it needs this much more: most are then about that session's work.
UNDER_WAY = 1.2
MOST_LESSONS, CLOSE_MATCH = 4, 0.3
SAID_BY_ANOTHER = ("repeat", "earlier", "superseded", "faded")
# Excerpts get this share of `prompt_tokens`, and this much more for each point by which the gate is
# passed. A question that opens a session may have them all.
LEAST_SHARE, SHARE_PER_POINT, SMALLEST_ROOM = 0.25, 0.25, 150
# Beside excerpts, lessons have at most this share of the room.
LESSONS_SHARE = 0.4


class Decision:
    """What to inject, with a verdict and each memory's reason, which `reports.why` words."""

    def __init__(self, verdict: Verdict = "nothing") -> None:
        self.verdict = verdict
        self.lines: list[frame.Line] = []
        self.ranking: Ranking | None = None
        self.confidence = 0.0
        self.reasons: dict[str, Reason] = {}
        self.lessons: list[Lesson] = []

    def keep(self, before: list[Candidate], after: list[Candidate], why: Reason) -> list[Candidate]:
        """Return `after`, and note why the others dropped out at this step."""
        self.reasons |= {candidate.id: why for candidate in before if candidate not in after}
        return after


def rank(
    db: Connection,
    prompt: str,
    project: Project,
    settings: Settings,
    session: Session | None = None,
    deadline: float = float("inf"),
) -> Ranking:
    shelves = [projects.front_shelf(number) for number in projects.reach(db, project)]
    own_words, _ = wrappers.strip(db, prompt)
    if session:
        own_words = follow_ups.with_topic(db, own_words, session.id)
    return rank_query(
        db,
        query.read(db, own_words, shelves),
        shelves,
        max(CANDIDATES, 2 * settings.max_injections),
        fusion=settings.fusion,
        allowed=lambda candidate: candidate.may_be_injected(settings.importance_threshold),
        skip=lookup.session_slots(db, session.id, session.since) if session and session.id else (),
        deadline=deadline,
    )


def decide(
    db: Connection,
    prompt: str,
    project: Project,
    settings: Settings,
    audience: frame.Audience,
    session: Session | None = None,
    deadline: float = float("inf"),
) -> Decision:
    """Choose lessons first, and then excerpts. The session's topic is brought up to date."""
    session = session or Session()
    budget = session.room(settings, settings.prompt_tokens)
    if budget <= frame.FRAME_TOKENS:
        return Decision("budget")
    decision = Decision()
    chooser = Chooser(db, project, settings, session)
    if by_time := periods.answer(chooser, prompt, budget):
        decision.verdict, decision.lessons = "by time", chooser.chosen
        decision.lines = frame.within(by_time, budget, audience.injection_units)
        return decision
    decision.ranking = ranking = rank(db, prompt, project, settings, session, deadline)
    decision.reasons = {candidate.id: _why_barred(candidate) for candidate in ranking.barred}
    if not ranking.candidates:
        return decision
    if ranking.query.telling:
        on_subject = [
            c for c in ranking.candidates if gate.is_on_subject(ranking.query, c.terms, c.passages)
        ]
        decision.keep(ranking.candidates, on_subject, "gate")
        if not on_subject:
            decision.verdict = "weak"
            return decision
        ranking.candidates = on_subject
    decision.confidence = gate.confidence(ranking)
    chosen, labels = _pass_the_gate(db, decision, ranking, settings, session)
    taught = _teach(chooser, decision, ranking, chosen, budget - frame.FRAME_TOKENS)
    room = budget - sum(line.tokens for line in taught)
    margin = decision.confidence - _needed(session, settings)
    share = LEAST_SHARE + SHARE_PER_POINT * max(0, margin)
    if not gate.is_a_question(ranking.query.text) or session.turns:
        room = min(room, max(SMALLEST_ROOM, share * settings.prompt_tokens))
    given = [line.text for line in taught]
    written = lines.write(db, ranking.query.weights, chosen, room, given)
    _label(db, written, chosen, labels, project, settings)
    decision.lines = frame.within([*taught, *written], budget, audience.injection_units)
    shown = {line.id for line in decision.lines}
    if decision.keep(chosen, [c for c in chosen if c.id in shown], "room"):
        decision.verdict = "injected"
    elif shown:
        decision.verdict = "lessons"
    return decision


def _teach(
    chooser: Chooser, decision: Decision, ranking: Ranking, chosen: list[Candidate], room: float
) -> list[frame.Line]:
    """Choose the lessons that go before the excerpts of the `chosen`."""
    if not ranking.query.subject_terms or not has_lessons(chooser.db):
        return []
    # What the gate has passed is shown in full, and in the order of its thread.
    shown = {candidate.id for candidate in chosen}
    shown.update(name for name, why in decision.reasons.items() if why in SAID_BY_ANOTHER)
    called = at_prompt.called_up(chooser, ranking, decision.confidence)
    called = [one for one in called if shown.isdisjoint((one.id, one.quotes))]
    # The excerpts answer a question. A sentence of some other turn may be the outdated answer.
    if chosen and gate.is_a_question(ranking.query.text):
        called = [one for one in called if one.is_written]
    # The brief has just given what is recent, so a first prompt needs a match of its own.
    if not chooser.session.turns and decision.confidence <= 0:
        called = [one for one in called if one.is_written or one.fit["match"] >= CLOSE_MATCH]
    most = min(MOST_LESSONS, chooser.settings.max_injections - len(chosen))
    taught = chooser.pick(called, most, room * LESSONS_SHARE if chosen else room)
    decision.lessons = chooser.chosen
    return taught


def _pass_the_gate(
    db: Connection, decision: Decision, ranking: Ranking, settings: Settings, session: Session
) -> tuple[list[Candidate], dict[str, str]]:
    """Choose the memories to excerpt. Also return, by id, the labels of the outdated."""
    is_nearly_spent = session.is_nearly_spent(settings)
    margin = decision.confidence - _needed(session, settings)
    if margin <= 0:
        if decision.confidence > 0:
            decision.verdict = "nearly spent" if is_nearly_spent else "under way"
        else:
            decision.verdict = "weak" if ranking.query.subject_terms else "small talk"
        return decision.keep(ranking.candidates, [], "gate"), {}
    decision.verdict = "held back"
    chosen, reasons = threads.select(
        db, ranking, settings.max_injections, is_question=gate.is_a_question(ranking.query.text)
    )
    decision.reasons.update(reasons)
    now = clock.now()
    strong = [c for c in chosen if margin > gate.fading(db, ranking, c, now)]
    chosen = decision.keep(chosen, strong, "faded")
    led, labels = successors.bring_in(db, ranking.query, chosen, settings)
    decision.reasons |= {c.id: "successor" for c in led if c not in chosen}
    chosen = decision.keep(chosen, led, "superseded")
    # Held memories compete, and only then drop out, or asking twice would bring the runners-up.
    return decision.keep(chosen, [c for c in chosen if not session.holds(c)], "held"), labels


def _needed(session: Session, settings: Settings) -> float:
    """Give the confidence from which the gate is passed."""
    if session.is_nearly_spent(settings):
        return STRONGEST
    return UNDER_WAY if session.turns else 0.0


def _label(
    db: Connection,
    written: list[frame.Line],
    chosen: list[Candidate],
    labels: dict[str, str],
    project: Project,
    settings: Settings,
) -> None:
    by_id = {candidate.id: candidate for candidate in chosen}
    for line in written:
        memory = by_id[line.id]
        work = None if memory.fact_type else memory.slot
        is_note = memory.first_line
        caveat = "" if is_note else caveats.label(db, memory.slot, project, line.text, work)
        byline = frame.byline(db, line.id, settings.author)
        line.text = labels.get(line.id, "") + caveat + byline + line.text


def _why_barred(candidate: Candidate) -> Dropped:
    if candidate.muted:
        return "muted"
    return "superseded" if candidate.superseded_by else "importance"
