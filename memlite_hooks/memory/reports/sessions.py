"""A session, or a day's part of one, summed up from its exchanges."""

import os
from collections import Counter
from collections.abc import Sequence
from sqlite3 import Connection

from pydantic import BaseModel

from memlite_hooks.agents.registry import PLAN_OPENINGS
from memlite_hooks.base import moments
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.sizes import shorten
from memlite_hooks.base.text.stem import stem
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.distill import importance, outcomes, passages
from memlite_hooks.store import selection, sessions
from memlite_hooks.store.selection import Filter

MOST_STEPS, SUMMARY_STEPS = 4, 2
# The exchanges of a long session that are read for its summary.
MOST_READ = 40
TITLE_EXCHANGES, TOPIC_TERMS, LATER_PENALTY = 4, 12, 1.5
GIVEN_TOKENS = 200
# A request is looked for in this much of a prompt.
OPENING_CHARS = 1_500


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
    rows = sessions.latest(db, scope, since or 0, moments.NO_END if until is None else until, limit)
    return [session for row in rows if (session := with_id(db, row))]


def with_id(db: Connection, session_id: str, most_read: int = MOST_READ) -> Session | None:
    memories = list(selection.oldest_first(db, Filter(session_id=session_id)))
    has_exchanges = any(memory.kind == "episode" for memory in memories)
    return describe(memories, most_read) if has_exchanges else None


def is_work(memory: MemoryRecord) -> bool:
    return memory.kind == "episode" and memory.importance_score > importance.CHORE


# A goal or summary that a program gives is an exchange, to be found and forgotten like any other.
def goal_id(session_id: str) -> str:
    return short_id(f"goal/{session_id}")


def summary_id(session_id: str) -> str:
    return short_id(f"summary/{session_id}")


def describe(memories: Sequence[MemoryRecord], most_read: int = MOST_READ) -> Session:
    """Sum up one session from its exchanges, at least one, and their facts, oldest first."""
    episodes = [memory for memory in memories if memory.kind == "episode"]
    facts = [memory for memory in memories if memory.kind == "fact" and not memory.is_tentative]
    by_id = {episode.id: episode for episode in episodes}
    last = episodes[-1]
    goal = by_id.pop(goal_id(last.session_id), None)
    given = by_id.pop(summary_id(last.session_id), None)
    standing = [episode for episode in by_id.values() if episode.state != "rewound"]
    work = list(filter(is_work, standing)) or standing or episodes
    ranked = sorted(
        work,
        key=lambda e: (not e.reverted_by, bool(e.files), e.importance_score, e.timestamp),
        reverse=True,
    )
    asked_for = [episode for episode in work if episode.sender == "user"] or work
    title = shorten(one_line(_asked(goal)), outcomes.LONGEST_TOKENS) if goal else _title(asked_for)
    steps = _steps(
        [e for e in ranked[:most_read] if e.id in by_id and e.state not in ("rewound", "reverted")],
        title,
    )
    if given:
        _, _, given_summary = given.texts
        steps = {shorten(given_summary, GIVEN_TOKENS): given, **steps}
    if not (steps or facts) and (text := outcomes.answered(passages.split(*ranked[0].texts))):
        steps[text] = ranked[0]

    def in_order(texts: list[str]) -> list[Step]:
        oldest_first = sorted(texts, key=lambda text: steps[text].timestamp)
        return [Step(id=steps[text].id, text=text) for text in oldest_first]

    summary = " ".join(_ended(step.text) for step in in_order(list(steps)[:SUMMARY_STEPS]))
    edits = Counter(path for episode in standing for path in episode.files)
    return Session(
        id=last.session_id,
        project=episodes[0].project,
        title=title,
        branch=last.branch,
        started_at=episodes[0].timestamp,
        ended_at=last.timestamp,
        exchanges=len(by_id),
        summary=given_summary if given else summary or ranked[0].specific_context,
        done=in_order(list(steps)),
        facts=facts,
        open="" if last is goal else _left_open(last),
        files=[path for path, _ in edits.most_common() if not os.path.isabs(path)],
    )


def _steps(ranked: Sequence[MemoryRecord], title: str) -> dict[str, MemoryRecord]:
    steps: dict[str, MemoryRecord] = {}
    # Where nothing was edited, "added" is more likely part of an explanation.
    for episode in (e for e in ranked if e.files or not ranked[0].files):
        parts = passages.split(*episode.texts)
        plan = outcomes.plan_title(parts, PLAN_OPENINGS)
        text = outcomes.done(parts, PLAN_OPENINGS) if plan in ("", title) else plan
        if text not in ("", title):
            steps.setdefault(text, episode)
        if len(steps) == MOST_STEPS:
            break
    return steps


def _title(work: Sequence[MemoryRecord]) -> str:
    """Pick the request near the start that says most about what the session went on to do."""
    tags = Counter(stem(tag) for episode in work for tag in episode.thematic_tags)
    topic = [term for term, _ in tags.most_common(TOPIC_TERMS)]
    options = []
    for place, episode in enumerate(work[:TITLE_EXCHANGES]):
        parts = passages.split("", _asked(episode)[:OPENING_CHARS], "")
        if plan := outcomes.plan_title(parts, PLAN_OPENINGS):
            return plan
        requests = outcomes.requests(parts, topic)
        options += [(merit - LATER_PENALTY * place, text) for merit, text in requests]
    fallback = (0.0, work[0].exchange_core or work[0].specific_context)
    return max(options, key=lambda option: option[0], default=fallback)[1]


def _asked(episode: MemoryRecord) -> str:
    return episode.exchange_core if episode.card_only else episode.prompt


def _left_open(last: MemoryRecord) -> str:
    if last.exchange_core and not (last.response or last.files or last.card_only):
        return f"Not answered: {last.exchange_core}"
    ending = last.response.rpartition("```")[2].rstrip().rpartition("\n\n")[2]
    return outcomes.left_open(passages.split("", "", ending))


def _ended(sentence: str) -> str:
    return sentence if sentence.endswith((".", "!", "。", "！", "…")) else f"{sentence}."
