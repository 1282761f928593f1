"""The Python API. docs/api.md describes it, and all that it lists is public."""

import os
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from memlite_hooks.agents.registry import DEFAULT as AGENT
from memlite_hooks.app import access
from memlite_hooks.base import clock, config, limits, moments
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.moments import Moment
from memlite_hooks.base.records import Exchange, MemoryRecord
from memlite_hooks.base.text import speakers
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.memory.capture.exchanges import Ingester
from memlite_hooks.memory.curation import editing, finding, forgetting
from memlite_hooks.memory.reports import journal, knowledge, sessions, timeline
from memlite_hooks.memory.reports.knowledge import Fact
from memlite_hooks.memory.reports.sessions import Session
from memlite_hooks.recall import frame, injection, search
from memlite_hooks.recall.brief import compose
from memlite_hooks.store import memories
from memlite_hooks.store.selection import Filter

__all__ = ["Fact", "Memory", "MemoryRecord", "Overview", "Session"]


@dataclass(frozen=True)
class Overview:
    """A project at a glance. `journals` has Markdown for each recent day of work, by ISO date."""

    brief: str
    knowledge: list[Fact]
    journals: dict[str, str]


class Memory:
    """The memory of one project. It holds nothing open."""

    def __init__(
        self,
        project: str | os.PathLike[str] = ".",
        *,
        db_path: str | os.PathLike[str] | None = None,
    ) -> None:
        settings = config.load()
        if db_path is not None:
            settings.db_path = os.path.abspath(os.path.expanduser(db_path))
        self._folder = os.path.abspath(os.path.expanduser(project))
        if not os.path.isdir(self._folder):
            raise InputError(f"{self._folder} is not a folder. Pass the project's folder.")
        self._project, _ = access.project_at(settings, self._folder)
        self._access = access.Access(settings, self._project)
        self._settings = settings
        self._session_id = str(uuid.uuid4())
        self._goal = ""
        self._last_time = 0

    def record(
        self,
        prompt: str,
        response: str,
        *,
        files: Sequence[str | os.PathLike[str]] = (),
        key: str | None = None,
        time: Moment | None = None,
    ) -> MemoryRecord | None:
        """Store an exchange. None if it is too slight, was forgotten, or memlite is paused.

        The same `key` is one exchange, and the longest text given for it is kept.
        """
        name = str(uuid.uuid4()) if key is None else f"api/{self._project.aliases[0]}/{key}"
        listed = [files] if isinstance(files, str | os.PathLike) else files
        paths = [os.path.join(self._folder, path) for path in listed]
        return self._store(short_id(name), prompt, response, paths, time)

    def record_event(
        self,
        text: str,
        *,
        type: str | None = None,
        title: str = "",
        importance: float | None = None,
        replaces: str | None = None,
    ) -> MemoryRecord:
        """Store a fact. `replaces` is the id of a memory that it supersedes."""
        self._access.refuse_if_paused()
        with self._access.writing() as db:
            return editing.add(
                db,
                self._settings,
                self._project,
                text,
                self._now(),
                fact_type=type,
                title=title,
                importance=importance,
                replaces=replaces,
                session_id=self._session_id,
            )

    def start_session(self, goal: str = "") -> str:
        """Start a new session for what is recorded from now on, and return its id."""
        self._session_id = str(uuid.uuid4())
        self._goal = goal
        if goal:
            self._store(sessions.goal_id(self._session_id), goal, "")
        return self._session_id

    def end_session(self, summary: str = "") -> Session | None:
        """End the session and return it summed up, or None if nothing of it is stored."""
        ended = self._session_id
        if summary:
            self._store(sessions.summary_id(ended), self._goal, summary)
        self.start_session()
        with self._access.reading() as db:
            return sessions.with_id(db, ended)

    def search(
        self,
        query: str = "",
        *,
        limit: int = 10,
        offset: int = 0,
        kind: Literal["episode", "fact", "note"] | None = None,
        entity: str | None = None,
        since: Moment | None = None,
        until: Moment | None = None,
        min_importance: float | None = None,
        all_projects: bool = False,
        agent: str | None = None,
    ) -> list[MemoryRecord]:
        """Find memories, best first. With no query, list the newest."""
        _check_counts(limit=limit, offset=offset)
        if not 0 <= (min_importance or 0) <= 1:
            raise InputError("min_importance must be from 0 to 1.")
        if kind not in (None, "episode", "fact", "note"):
            raise InputError("kind must be 'episode', 'fact', 'note' or None.")
        if agent not in (None, *speakers.LABELS):
            raise InputError(f"agent must be None, or one of: {', '.join(speakers.LABELS)}.")
        start, end = moments.period(since, until)
        with self._access.reading() as db:
            wanted = Filter(
                None if all_projects else self._access.scope(db),
                kind=kind,
                agent=agent,
                entity=entity and clean(entity),
                since=start,
                until=end,
                min_importance=min_importance,
            )
            hits = search.search(db, clean(query), wanted, limit, self._settings, offset)
        return [hit.memory for hit in hits]

    def recall(self, prompt: str) -> str:
        """Return what the prompt hook would tell the model, or "" if nothing helps."""
        if self._access.is_paused() or not self._settings.recall:
            return ""
        with self._access.reading() as db:
            decision = injection.decide(db, clean(prompt), self._project, self._settings, AGENT)
            return frame.render(decision.lines)

    def timeline(
        self,
        anchor: str | None = None,
        *,
        before: int = 5,
        after: int = 5,
        since: Moment | None = None,
        until: Moment | None = None,
    ) -> list[MemoryRecord]:
        """List the memories around `anchor`, or else the latest ones, oldest first."""
        _check_counts(before=before, after=after)
        start, end = moments.period(since, until)
        with self._access.reading() as db:
            wanted = Filter(self._access.scope(db), since=start, until=end)
            if anchor is not None:
                return timeline.around(db, finding.memory(db, anchor), before, after, wanted)
            return timeline.latest(db, wanted, before + after + 1)

    def get(self, memory_id: str) -> MemoryRecord:
        """Return one memory, which counts as using it. The start of an id is enough."""
        with self._access.reading() as db:
            found = finding.memory(db, memory_id)
        finding.record_opened(self._settings, [found], clock.now())
        return found

    def forget(self, *ids: str) -> list[str]:
        """Delete as `memlite forget --yes` does. Returns the ids that went, derived facts too."""
        with self._access.writing() as db:
            return list(forgetting.by_id(db, self._settings, ids, clock.now()).gone)

    def overview(self, days: int = 7) -> Overview:
        """Return the brief, the facts that still hold, and the journal of the last `days`."""
        _check_counts(days=days)
        since, _ = moments.span(date.today() - timedelta(days - 1))
        with self._access.reading() as db:
            scope = self._access.scope(db)
            loaded = AGENT.instruction_files(self._folder)
            settled = Filter(scope, without_superseded=True, without_tentative=True)
            brief = compose(db, self._project, self._settings, AGENT, self._session_id, loaded)
            return Overview(
                frame.render(brief.lines),
                knowledge.facts(db, settled, clock.now()),
                dict(journal.days(db, Filter(scope, since=since))),
            )

    def _store(
        self,
        memory_id: str,
        prompt: str,
        response: str,
        files: Sequence[str] = (),
        time: Moment | None = None,
    ) -> MemoryRecord | None:
        if not (isinstance(prompt, str) and isinstance(response, str)):
            raise InputError('Pass text as the prompt and the response, or "" for none.')
        if max(len(prompt), len(response)) > limits.TEXT_CHARS:
            raise InputError(
                f"A text is over the limit of {limits.TEXT_CHARS:,} characters. Split it."
            )
        timestamp = self._now() if time is None else moments.span(time)[0]
        if not 0 <= timestamp < limits.LATEST_MS:
            raise InputError("The time is out of range. Pass Unix milliseconds, or a datetime.")
        exchange = Exchange(
            id=memory_id,
            session_id=self._session_id,
            timestamp=timestamp,
            cwd=self._project.root,
            branch=self._project.branch,
            prompt=prompt.strip(),
            response=response.strip(),
            files=list(map(clean, files)),
            source_size=len(prompt) + len(response) + len(files),
        )
        if self._access.is_paused() or not self._settings.capture:
            return None
        with self._access.writing() as db:
            Ingester(db, self._settings).ingest([exchange])
            return memories.with_id(db, memory_id)

    def _now(self) -> int:
        """Return the time, never the same twice, so that what is recorded keeps its order."""
        self._last_time = max(clock.now(), self._last_time + 1)
        return self._last_time


def _check_counts(**counts: int) -> None:
    for name, count in counts.items():
        most = limits.OFFSET if name == "offset" else limits.RESULTS
        if not isinstance(count, int) or not 0 <= count <= most:
            raise InputError(f"{name} must be a whole number from 0 to {most:,}.")
