"""Which memories the prompt hook shows the model."""

from __future__ import annotations

import time

from memlite_hooks.recall import gate, lines, successors, threads
from memlite_hooks.recall.query import Query
from memlite_hooks.recall.ranking import Ranking
from memlite_hooks.store import lookup, projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from sqlite3 import Connection

    from memlite_hooks.config import Settings
    from memlite_hooks.project import Project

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


def rank(
    db: Connection,
    prompt: str,
    project: Project,
    settings: Settings,
    session: Session | None = None,
    deadline: float = float("inf"),
) -> Ranking:
    shelves = [projects.front_shelf(number) for number in projects.scope(db, project)]
    return Ranking(
        db,
        Query(db, prompt, shelves),
        shelves,
        max(CANDIDATES, 2 * settings.max_injections),
        fusion=settings.fusion,
        allowed=lambda candidate: candidate.may_be_injected(settings.importance_threshold),
        skip=lookup.session_slots(db, session.id, session.since) if session else (),
        deadline=deadline,
    )


def choose(
    db: Connection,
    prompt: str,
    project: Project,
    settings: Settings,
    session: Session | None = None,
    deadline: float = float("inf"),
) -> list[lines.Line]:
    spent = session.spent if session else 0
    budget = min(settings.prompt_tokens, settings.session_tokens - spent)
    if not settings.max_injections or budget <= lines.FRAME_TOKENS:
        return []
    ranking = rank(db, prompt, project, settings, session, deadline)
    if not ranking.candidates:
        return []
    margin = gate.confidence(ranking) - STRONGEST * is_nearly_spent(spent, settings)
    if margin <= 0:
        return []
    now = time.time_ns() // 1_000_000
    # Held memories compete, and only then drop out, or asking twice would bring the runners-up.
    chosen = threads.select(db, ranking, settings.max_injections)
    chosen = [c for c in chosen if margin > gate.fading(db, ranking, c, now)]
    chosen, labels = successors.bring_in(db, ranking.query, chosen, settings)
    if session:
        own = {c for c in chosen if c.session_id == session.id and c.timestamp >= session.since}
        chosen = [c for c in chosen if c.id not in session.held and c not in own]
    written = lines.write(db, ranking.query.weights, chosen, budget)
    for line in written:
        line.text = labels.get(line.id, "") + line.text
    return lines.within(written, budget)


def is_nearly_spent(spent: float, settings: Settings) -> bool:
    left = settings.session_tokens - spent
    return spent > 0 and (
        spent >= NEARLY_SPENT * settings.session_tokens or left < 2 * lines.FRAME_TOKENS
    )
