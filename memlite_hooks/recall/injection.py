"""Which memories the prompt hook shows the model, and why."""

from __future__ import annotations

from collections.abc import Sequence

from memlite_hooks.base import clock
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.recall import caveats, gate, lines, query, successors, threads, wrappers
from memlite_hooks.recall.ranking import Candidate, Ranking
from memlite_hooks.recall.ranking import rank as rank_query
from memlite_hooks.store import lookup, projects
from memlite_hooks.store.connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Silence = Literal["nothing", "small talk", "weak", "nearly spent", "held back", "budget"]
    Verdict = Literal["injected", "failed", Silence]
    Dropped = Literal["muted", "importance", "gate", "faded", "superseded", "held", "room"]
    Reason = Literal["successor", Dropped, threads.Reason]

CANDIDATES = 24
# From this share of a session's budget on, a match needs this much more of the gate's confidence.
NEARLY_SPENT, STRONGEST = 0.8, 1.5


class Session:
    """What the model's context already holds: these ids, and its own turns from this time on."""

    def __init__(self, session_id: str, since: int, held: Sequence[str], spent: float = 0) -> None:
        self.id = session_id
        self.since = since
        self.held = held
        self.spent = spent

    def holds(self, candidate: Candidate) -> bool:
        is_own = candidate.session_id == self.id and candidate.timestamp >= self.since
        return bool(is_own or candidate.id in self.held)


class Decision:
    """What to inject, with a verdict and each memory's reason, which `reports.why` words."""

    def __init__(self, verdict: Verdict = "nothing") -> None:
        self.verdict = verdict
        self.lines: list[lines.Line] = []
        self.ranking: Ranking | None = None
        self.confidence = 0.0
        self.reasons: dict[str, Reason] = {}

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
    return rank_query(
        db,
        query.read(db, own_words, shelves),
        shelves,
        max(CANDIDATES, 2 * settings.max_injections),
        fusion=settings.fusion,
        allowed=lambda candidate: candidate.may_be_injected(settings.importance_threshold),
        skip=lookup.session_slots(db, session.id, session.since) if session else (),
        deadline=deadline,
    )


def decide(
    db: Connection,
    prompt: str,
    project: Project,
    settings: Settings,
    audience: lines.Audience,
    session: Session | None = None,
    deadline: float = float("inf"),
) -> Decision:
    spent = session.spent if session else 0
    budget = min(settings.prompt_tokens, settings.session_tokens - spent)
    if not settings.max_injections or budget <= lines.FRAME_TOKENS:
        return Decision("budget")
    decision = Decision()
    decision.ranking = ranking = rank(db, prompt, project, settings, session, deadline)
    decision.reasons = {candidate.id: _why_barred(candidate) for candidate in ranking.barred}
    if not ranking.candidates:
        return decision
    decision.confidence = gate.confidence(ranking)
    needed = STRONGEST if is_nearly_spent(spent, settings) else 0
    margin = decision.confidence - needed
    if margin <= 0:
        if decision.confidence > 0:
            decision.verdict = "nearly spent"
        else:
            decision.verdict = "weak" if ranking.query.subject_terms else "small talk"
        decision.keep(ranking.candidates, [], "gate")
        return decision
    chosen, reasons = threads.select(db, ranking, settings.max_injections)
    decision.reasons.update(reasons)
    now = clock.now()
    strong = [c for c in chosen if margin > gate.fading(db, ranking, c, now)]
    chosen = decision.keep(chosen, strong, "faded")
    led, labels = successors.bring_in(db, ranking.query, chosen, settings)
    decision.reasons |= {c.id: "successor" for c in led if c not in chosen}
    chosen = decision.keep(chosen, led, "superseded")
    # Held memories compete, and only then drop out, or asking twice would bring the runners-up.
    if session:
        chosen = decision.keep(chosen, [c for c in chosen if not session.holds(c)], "held")
    written = lines.write(db, ranking.query.weights, chosen, budget, audience.speaker)
    by_id = {candidate.id: candidate for candidate in chosen}
    for line in written:
        caveat = caveats.label(db, by_id[line.id], project, line.text)
        byline = lines.byline(db, line.id, settings.author)
        line.text = lines.inert(labels.get(line.id, "") + caveat + byline + line.text)
    decision.lines = lines.within(written, budget, audience.injection_units)
    shown = {line.id for line in decision.lines}
    decision.keep(chosen, [c for c in chosen if c.id in shown], "room")
    decision.verdict = "injected" if shown else "held back"
    return decision


def _why_barred(candidate: Candidate) -> Dropped:
    if candidate.muted:
        return "muted"
    return "superseded" if candidate.superseded_by else "importance"


def is_nearly_spent(spent: float, settings: Settings) -> bool:
    has_no_room = settings.session_tokens - spent < 2 * lines.FRAME_TOKENS
    return spent > 0 and (spent >= NEARLY_SPENT * settings.session_tokens or has_no_room)
