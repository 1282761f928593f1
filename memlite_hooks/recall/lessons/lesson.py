"""A fact as a hook sees it, with what called it up, and its line."""

import json

from memlite_hooks.base import clock
from memlite_hooks.base.project import Project
from memlite_hooks.base.text import kinds
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.recall import caveats, frame
from memlite_hooks.store import lookup
from memlite_hooks.store.connection import Connection, Row

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    Cue = Literal["start", "prompt", "file", "command", "error"]

TEXT_TOKENS, TITLE_TOKENS = 80, 30
# The label of a rule that a model saved without the user's words.
NOT_THE_USERS = "Assistant's own note"


class Lesson:
    def __init__(self, row: Row, cue: "Cue") -> None:
        self.cue = cue
        self.slot: int = row["slot"]
        self.id: str = row["id"]
        self.source: str | None = row["source"]
        self.session_id: str = row["session_id"]
        self.timestamp: int = row["timestamp"]
        self.branch: str = row["branch"]
        self.type: str = row["fact_type"]
        self.is_users: bool = row["said_by"] == "user"
        # Someone wrote or adopted it. The others were drawn from a turn by memlite.
        self.is_written = bool(row["edited"] or row["pinned"] or row["origin"] not in kinds.DRAWN)
        # A person, or the model at their side, chose its words and triggers one by one.
        in_bulk = row["origin"] == "program" or (row["origin"] == "model" and self.source)
        is_changed = row["revision"] >= self.timestamp
        self.is_by_hand = bool(row["pinned"] or (row["edited"] and (is_changed or not in_bulk)))
        self.pinned = bool(row["pinned"])
        self.importance: float = row["importance_score"]
        self.is_tentative = not self.is_written and self.importance < kinds.CONFIDENT
        self.title: str = row["prompt"]
        self.text: str = row["response"]
        self.triggers: dict[str, list[str]] = json.loads(row["triggers"])
        self.misses: int = row["misses"]
        self.seen_again: int = row["seen_again"]
        # A context that has a lesson of this kin is given no tentative one of it.
        self.kin: str = f"kin {row['kin'] or self.id}"
        # The trigger that called it up, and how closely the cue fits it.
        self.trigger = ""
        self.fit: dict[str, float] = {}
        self.score = 0.0

    @property
    def quotes(self) -> str | None:
        """The exchange whose own words it is. An excerpt of that says as much."""
        return None if self.is_written else self.source

    @property
    def words(self) -> str:
        return f"{self._title()}{shorten(self.text, TEXT_TOKENS)}"

    @property
    def tokens(self) -> float:
        return count_tokens(self.words)

    def line(self, db: Connection, project: Project | None, author: str, now: int) -> frame.Line:
        text = self._label() + self.words
        caveat = ""
        if project:
            # A rule holds on every branch, and so does what cured an error.
            tells_of_work = self.source and self.type != "rule" and not self.triggers.get("errors")
            is_status = self.type == "status"
            work = lookup.slot_of(db, str(self.source)) if tells_of_work else None
            caveat = caveats.label(db, self.slot, project, text, work, if_unsure=is_status)
        text = caveat + frame.byline(db, self.id, author) + text
        return frame.Line(self.id, self.timestamp, text, clock.age(self.timestamp, now))

    def _label(self) -> str:
        times = f" ({self.seen_again + 1} times)" if self.seen_again else ""
        if self.type == "rule" and not self.is_tentative:
            return f"{'Rule' if self.is_users or self.pinned else NOT_THE_USERS}{times}: "
        if self.is_users and not self.is_written:
            return f"User said{times}: "
        if self.is_by_hand or (self.type == "status" and self.is_written):
            return f"{self.type.capitalize()}: "
        return f"(seen {self.seen_again + 1} times) " if self.seen_again else ""

    def _title(self) -> str:
        # At its error, the problem is what the model has just read.
        if not self.title or (self.cue == "error" and not self.is_written):
            return ""
        return f"{shorten(self.title, TITLE_TOKENS)} — "
