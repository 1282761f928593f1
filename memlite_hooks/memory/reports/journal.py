"""Each day's work, as Markdown that can be read out."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from sqlite3 import Connection

from memlite_hooks.base import clock
from memlite_hooks.base.records import MemoryRecord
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
    """Yield the date and page of each day with work, oldest first. Only one is held in memory."""
    in_order = selection.oldest_first(db, wanted)
    for day, group in groupby(in_order, lambda memory: clock.local(memory.timestamp)):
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
    """Group the memories by session, and keep the sessions that did more than chores."""
    by_session = defaultdict(list)
    for memory in memories:
        by_session[memory.session_id].append(memory)
    return [group for group in by_session.values() if any(map(sessions.is_work, group))]


def _section(session: sessions.Session, name_project: bool) -> str:
    times = dict.fromkeys(clock.local(t, "%H:%M") for t in (session.started_at, session.ended_at))
    places = [session.project, session.branch] if name_project else [session.branch]
    where = ", ".join(["–".join(times), *(markdown.code(p) for p in places if p and p != "HEAD")])
    body = "\n".join(points(session)) or markdown.inline(session.summary)
    return f"## {markdown.inline(session.title)}\n\n{where}\n\n{body}".rstrip()


def points(session: sessions.Session, most_facts: int = MOST_FACTS) -> list[str]:
    """Write the bullets for one session."""
    current = [fact for fact in session.facts if not fact.state]
    notable = [fact for fact in current if fact.fact_type in FACT_LABELS or not fact.source]
    notable.sort(key=_weight, reverse=True)
    rules = sum(fact.fact_type == "rule" for fact in notable)
    told = sorted(notable[: most_facts + rules], key=lambda fact: fact.timestamp)
    lines = [_fact_line(fact, session.title) for fact in told]
    said = [f"{fact.prompt} {fact.response}" for fact in told]
    for step in session.done:
        if not any(wording.repeats(text, step.text, SAID_SHARE) for text in said):
            lines.append(f"- {markdown.inline(step.text)}")
    if session.open:
        lines.append(f"- Left open: {markdown.inline(session.open)}")
    if session.files:
        names = list(dict.fromkeys(path.rpartition("/")[2] for path in session.files))
        more = f" and {len(names) - MOST_FILES} more" if len(names) > MOST_FILES else ""
        lines.append(f"- Edited {', '.join(map(markdown.code, names[:MOST_FILES]))}{more}")
    return lines


def _weight(fact: MemoryRecord) -> tuple[float, bool, int]:
    return fact.importance_score, "\nFix: " in fact.response, fact.timestamp


def _fact_line(fact: MemoryRecord, heading: str = "") -> str:
    """Write a fact's bullet, without its title if the heading says it or it says little."""
    title, kind = fact.prompt, str(fact.fact_type)
    is_telling = wording.substance(title) > 2 and not wording.repeats(heading, title, SAID_SHARE)
    text = fact.response.removeprefix("Cause: ").removeprefix("Goal: ")
    text = re.sub(r"(?<![.!。])\nFix: ", ". Fix: ", text)
    if is_telling or (title and not fact.source):
        text = f"{title} — {text}"
    return f"- {FACT_LABELS.get(kind, kind.capitalize())}: {markdown.inline(text)}"
