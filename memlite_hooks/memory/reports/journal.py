"""Each day's work, as Markdown that can be read out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from sqlite3 import Connection

from memlite_hooks.base import clock
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.distill import importance
from memlite_hooks.distill.facts import wording
from memlite_hooks.memory.reports import markdown, sessions
from memlite_hooks.store import selection
from memlite_hooks.store.selection import Filter

MOST_FILES, MOST_FACTS = 4, 2
SAID_SHARE = 0.7
FACT_LABELS = {
    "rule": "New rule",
    "decision": "Decided",
    "troubleshooting": "Diagnosed",
    "insight": "Learned",
}


def days(
    db: Connection, wanted: Filter, *, name_projects: bool = False
) -> Iterator[tuple[str, str]]:
    """The date and the page of each day with work, oldest first. One day is in memory at a time."""
    for day, group in groupby(
        selection.oldest_first(db, wanted), lambda m: clock.local(m.timestamp)
    ):
        memories = list(group)
        worked = worked_sessions(memories)
        sections = [_section(sessions.describe(one), name_projects) for one in worked]
        told = {one[0].session_id for one in worked}
        rest = [memory for memory in memories if memory.session_id not in told]
        if by_hand := [memory for memory in rest if memory.kind == "fact" and not memory.source]:
            sections.append("\n".join(["## Noted by hand", "", *map(_fact_line, by_hand)]))
        if chores := {memory.session_id for memory in rest if memory.kind == "episode"}:
            sections.append(f"Sessions of chores only, such as commits: {len(chores)}.")
        if sections:
            weekday = clock.local(memories[0].timestamp, "%A")
            yield day, "\n\n".join([f"# {day}, {weekday}", *sections]) + "\n"


def worked_sessions(memories: Iterable[MemoryRecord]) -> list[list[MemoryRecord]]:
    """The memories by session, for each that did more than chores."""
    by_session = defaultdict(list)
    for memory in memories:
        by_session[memory.session_id].append(memory)
    return [
        group
        for group in by_session.values()
        if any(m.kind == "episode" and m.importance_score > importance.CHORE for m in group)
    ]


def _section(session: sessions.Session, name_project: bool) -> str:
    times = dict.fromkeys(clock.local(t, "%H:%M") for t in (session.started_at, session.ended_at))
    places = [session.project * name_project, session.branch]
    where = ", ".join(["–".join(times), *(markdown.code(p) for p in places if p and p != "HEAD")])
    return "\n".join(
        [
            f"## {markdown.inline(session.title)}",
            "",
            where,
            "",
            *(points(session) or [markdown.inline(session.summary)]),
        ]
    ).rstrip()


def points(session: sessions.Session, most_facts: int = MOST_FACTS) -> list[str]:
    """The bullets for one session."""
    told = [
        f
        for f in session.facts
        if (f.fact_type in FACT_LABELS or not f.source) and not f.superseded_by
    ]
    rules = sum(fact.fact_type == "rule" for fact in told)
    told = sorted(
        sorted(
            told,
            key=lambda f: (f.importance_score, "\nFix: " in f.response, f.timestamp),
            reverse=True,
        )[: most_facts + rules],
        key=lambda f: f.timestamp,
    )
    lines = [_fact_line(fact, session.title) for fact in told]
    new = [
        step.text
        for step in session.done
        if not any(wording.repeats(f"{f.prompt} {f.response}", step.text, SAID_SHARE) for f in told)
    ]
    lines += [f"- {markdown.inline(text)}" for text in new]
    if session.open:
        lines.append(f"- Left open: {markdown.inline(session.open)}")
    if session.files:
        names = list(dict.fromkeys(path.rpartition("/")[2] for path in session.files))
        more = f" and {len(names) - MOST_FILES} more" if len(names) > MOST_FILES else ""
        lines.append(f"- Edited {', '.join(map(markdown.code, names[:MOST_FILES]))}{more}")
    return lines


def _fact_line(fact: MemoryRecord, heading: str = "") -> str:
    """Its title is left out where the heading says it, or where it says little."""
    titled = wording.substance(fact.prompt) > 2 and not wording.repeats(
        heading, fact.prompt, SAID_SHARE
    )
    text = fact.response.removeprefix("Cause: ").removeprefix("Goal: ")
    text = re.sub(r"(?<![.!。])\nFix: ", ". Fix: ", text)
    text = f"{fact.prompt} — {text}" if titled or (fact.prompt and not fact.source) else text
    label = FACT_LABELS.get(kind := str(fact.fact_type), kind.capitalize())
    return f"- {label}: {markdown.inline(text)}"
