"""A session, or a day's part of one, summed up from its exchanges."""

import os
from collections import Counter
from collections.abc import Sequence
from sqlite3 import Connection

from pydantic import BaseModel

from memlite_hooks.distill import importance, outcomes, passages
from memlite_hooks.records import MemoryRecord
from memlite_hooks.store import selection, sessions
from memlite_hooks.store.selection import Filter
from memlite_hooks.text.ids import short_id
from memlite_hooks.text.stem import stem
from memlite_hooks.text.unicode import shorten

MOST_STEPS, SUMMARY_STEPS = 4, 2
# The exchanges of a long session that are read for its summary.
MOST_READ = 40
TITLE_EXCHANGES, TOPIC_TERMS, LATER_PENALTY = 4, 12, 1.5
GIVEN_TOKENS = 200
NO_END = 2**62


class Step(BaseModel):
    id: str
    text: str


class Session(BaseModel):
    """The public form of a session, as `sessions --json` and `summarize --json` print it."""

    id: str
    project: str
    title: str
    branch: str
    started_at: int
    ended_at: int
    exchanges: int
    summary: str
    done: list[Step]
    facts: list[MemoryRecord]
    open: str
    files: list[str]


def latest(
    db: Connection, scope: Sequence[int], limit: int, since: int | None, until: int | None
) -> list[Session]:
    rows = sessions.latest(db, scope, since or 0, NO_END if until is None else until, limit)
    return [session for row in rows if (session := with_id(db, row))]


def with_id(db: Connection, session_id: str) -> Session | None:
    memories = list(selection.oldest_first(db, Filter(session_id=session_id)))
    return describe(memories) if any(memory.kind == "episode" for memory in memories) else None


# A goal or summary that a program gives is an exchange, to be found and forgotten like any other.
def goal_id(session_id: str) -> str:
    return short_id(f"goal/{session_id}")


def summary_id(session_id: str) -> str:
    return short_id(f"summary/{session_id}")


def describe(memories: Sequence[MemoryRecord]) -> Session:
    """`memories` are exchanges of one session, at least one, and their facts, oldest first."""
    episodes = [memory for memory in memories if memory.kind == "episode"]
    facts = [memory for memory in memories if memory.kind == "fact"]
    work = [e for e in episodes if e.importance_score > importance.CHORE] or episodes
    ranked = sorted(
        work, key=lambda e: (bool(e.files), e.importance_score, e.timestamp), reverse=True
    )
    read = (*ranked[:MOST_READ], *work[:TITLE_EXCHANGES], episodes[-1])
    parts = {episode.id: passages.split(*episode.texts) for episode in read}
    goal, given = (
        next((e for e in episodes if e.id == derive(e.session_id)), None)
        for derive in (goal_id, summary_id)
    )
    heading = (
        shorten(" ".join(goal.texts[1].split()), outcomes.LONGEST_TOKENS)
        if goal
        else _title(work, parts)
    )
    steps: dict[str, MemoryRecord] = {}
    for episode in ranked[:MOST_READ]:
        plan = outcomes.plan_title(parts[episode.id])
        text = "" if episode in (goal, given) else outcomes.done(parts[episode.id])
        # Where nothing was edited, "added" is more likely part of an explanation.
        reported = episode.files or not ranked[0].files
        if (
            (text := plan if plan not in ("", heading) else text)
            and reported
            and len(steps) < MOST_STEPS
        ):
            steps.setdefault(text, episode)
    steps.pop(heading, None)
    if given:
        steps = {shorten(given.texts[2], GIVEN_TOKENS): given, **steps}
    if not (steps or facts) and (text := outcomes.answered(parts[ranked[0].id])):
        steps[text] = ranked[0]

    def in_order(texts: list[str]) -> list[Step]:
        return [
            Step(id=steps[t].id, text=t) for t in sorted(texts, key=lambda t: steps[t].timestamp)
        ]

    summary = " ".join(_ended(step.text) for step in in_order(list(steps)[:SUMMARY_STEPS]))
    edits = Counter(path for episode in episodes for path in episode.files)
    return Session(
        id=episodes[0].session_id,
        project=episodes[0].project,
        title=heading,
        branch=episodes[-1].branch,
        started_at=episodes[0].timestamp,
        ended_at=episodes[-1].timestamp,
        exchanges=len(episodes) - bool(goal) - bool(given),
        summary=given.texts[2] if given else summary or ranked[0].specific_context,
        done=in_order(list(steps)),
        facts=facts,
        open="" if episodes[-1] is goal else _left_open(episodes[-1], parts[episodes[-1].id]),
        files=[path for path, _ in edits.most_common() if not os.path.isabs(path)],
    )


def _title(work: Sequence[MemoryRecord], parts: dict[str, list[passages.Passage]]) -> str:
    """The request near the start that says most about what the session went on to do."""
    tags = Counter(stem(tag) for episode in work for tag in episode.thematic_tags)
    topic = [term for term, _ in tags.most_common(TOPIC_TERMS)]
    options = [
        (merit - LATER_PENALTY * place, text)
        for place, episode in enumerate(work[:TITLE_EXCHANGES])
        for merit, text in outcomes.requests(parts[episode.id], topic)
    ]
    fallback = (0.0, work[0].exchange_core or work[0].specific_context)
    return max(options, key=lambda option: option[0], default=fallback)[1]


def _left_open(last: MemoryRecord, parts: Sequence[passages.Passage]) -> str:
    if parts and not (last.response or last.files or last.card_only):
        return f"Not answered: {shorten(last.exchange_core, outcomes.LONGEST_TOKENS)}"
    return outcomes.left_open(parts)


def _ended(sentence: str) -> str:
    return sentence if sentence.endswith((".", "!", "。", "！", "…")) else f"{sentence}."
