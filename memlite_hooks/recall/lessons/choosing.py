"""Weigh the lessons that a cue has called up, and pick those that are worth their tokens."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from math import log, log1p

from memlite_hooks.base import clock
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.recall import caveats, frame
from memlite_hooks.recall.lessons import fitted
from memlite_hooks.recall.lessons.lesson import Lesson
from memlite_hooks.recall.session import Session
from memlite_hooks.store import lessons, projects, reviews
from memlite_hooks.store.connection import Connection

DAY_MS = 86_400_000
# After this long, what was "just changed" or "left open" is more likely to mislead than to help.
STATUS_DAYS = 21
# A lesson may be given to no purpose this often. Each further time costs it this much score.
FREE_MISSES, PER_MISS = 2, 0.4
# A trigger that a person set is obeyed, so its lesson starts from at least this score.
BY_HAND = 2.0
# So is a cure at its error and a rule at its command, which pass by at least this much.
SURE = 0.1
# A drawn lesson loses this much where a model or a program writes better ones of the same turns.
BESIDE_NOTES, NOTED_SESSIONS = 1.5, 5
# What a score needs on top, once most of the session's budget is spent.
WHEN_NEARLY_SPENT = 1.5


class Chooser:
    """Chooses for one context. `weighed` collects every lesson that it has scored."""

    def __init__(
        self, db: Connection, project: Project | None, settings: Settings, session: Session
    ) -> None:
        self.db = db
        self.project = project
        self.settings = settings
        self.session = session
        self.now = clock.now()
        self.weighed: list[Lesson] = []
        self.chosen: list[Lesson] = []

    @cached_property
    def scope(self) -> list[int]:
        return projects.reach(self.db, self.project) if self.project else [projects.GLOBAL]

    @cached_property
    def _session_ends(self) -> list[int]:
        return lessons.session_ends(self.db, self.scope, self.session.id)

    @cached_property
    def _last_worked_on(self) -> int:
        return max(self._session_ends, default=self.now)

    @cached_property
    def _newest_notes(self) -> tuple[int, str]:
        return lessons.newest_handed_in(self.db, self.scope)

    def _has_notes(self, lesson: Lesson) -> bool:
        """Whether better lessons have been written of the turn that this one was drawn from."""
        time, origin = self._newest_notes
        if origin == "model":
            # The marks are this device's own, and another's note-taker shows by its lessons.
            is_marked = reviews.has_mark(self.db, lesson.source or "", reviews.NOTED)
            return is_marked or lessons.noted_until(self.db, lesson.session_id) >= lesson.timestamp
        # A program does not say which turns it has read, so go by whether it keeps up.
        since = min(self._session_ends[:NOTED_SESSIONS], default=0)
        return bool(origin) and time >= since - DAY_MS

    def pick(self, called: Iterable[Lesson], most: int, room: float) -> list[frame.Line]:
        """Give the lines of the best that pass, as many as fit."""
        open_to = [lesson for lesson in called if self._may_give(lesson)]
        for lesson in open_to:
            lesson.score = self._score(lesson)
        self.weighed += open_to
        needed = WHEN_NEARLY_SPENT if self.session.is_nearly_spent(self.settings) else 0
        passed = [lesson for lesson in open_to if lesson.score > needed]
        found: list[frame.Line] = []
        for lesson in sorted(passed, key=lambda one: (one.score, one.timestamp), reverse=True):
            if len(found) >= most:
                break
            if lesson.tokens > room or any(_is_same(lesson, other) for other in self.chosen):
                continue
            line = lesson.line(self.db, self.project, self.settings.author, self.now)
            if line.tokens <= room:
                room -= line.tokens
                found.append(line)
                self.chosen.append(lesson)
        return found

    def features(self, lesson: Lesson) -> dict[str, float]:
        topic, branch = self.session.topic, self.project.branch if self.project else ""
        sessions_since = sum(end > lesson.timestamp for end in self._session_ends)
        return {
            "worth": min(lesson.importance, 0.6),
            "rule": float(lesson.type == "rule"),
            "status": float(lesson.type == "status"),
            "trap": float(lesson.type in ("troubleshooting", "insight")),
            "how_to": float(lesson.type == "pattern"),
            "users": float(lesson.is_users),
            "seen_again": log1p(lesson.seen_again),
            "size": log(1 + lesson.tokens),
            "days": log1p(self._days_old(lesson)),
            "sessions": log1p(sessions_since),
            "branch": float(lesson.branch == branch and branch not in caveats.TRUNKS),
            "topic": topic.get(lesson.id, 0.0),
            "source_topic": topic.get(lesson.source or "", 0.0),
            "session_topic": topic.get(lesson.session_id, 0.0),
            "turns": log1p(self.session.turns),
            **lesson.fit,
        }

    def _score(self, lesson: Lesson) -> float:
        weights: Mapping[str, float] = fitted.WEIGHTS[model_of(lesson)]
        values = self.features(lesson)
        score = weights["bias"] + sum(weights.get(name, 0) * v for name, v in values.items())
        if lesson.is_by_hand and lesson.trigger:
            score = max(score, BY_HAND + lesson.fit.get("direct", 0))
        elif lesson.cue == "error" or (lesson.cue == "command" and lesson.type == "rule"):
            score = max(score, 0.0) + SURE * (1 + lesson.fit["direct"])
        elif not lesson.is_written and score > 0 and self._has_notes(lesson):
            score -= BESIDE_NOTES
        return score - PER_MISS * (0 if lesson.pinned else max(0, lesson.misses - FREE_MISSES))

    def _days_old(self, lesson: Lesson) -> float:
        """Count back from the project's last session: while nobody works on it, nothing changes."""
        return max(0, self._last_worked_on - lesson.timestamp) / DAY_MS

    def _may_give(self, lesson: Lesson) -> bool:
        if self.session.holds(lesson) or (lesson.is_tentative and lesson.kin in self.session.held):
            return False
        if lesson.quotes in self.session.held and lesson.cue != "error":
            return False
        if lesson.pinned:
            return True
        is_stale = lesson.type == "status" and self._days_old(lesson) > STATUS_DAYS
        return lesson.importance >= self.settings.importance_threshold and not is_stale


def model_of(lesson: Lesson) -> str:
    return f"{lesson.cue} {'written' if lesson.is_written else 'drawn'}"


def held_by(chosen: Sequence[Lesson]) -> list[str]:
    return [name for lesson in chosen for name in (lesson.id, lesson.kin)]


def _is_same(one: Lesson, other: Lesson) -> bool:
    is_kin = one.is_tentative and one.kin == other.kin
    return is_kin or one.text in other.text or other.text in one.text
