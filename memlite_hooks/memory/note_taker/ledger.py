"""What the note-taker has spent and written, and when it may next be called. It holds no text."""

from sqlite3 import Connection
from typing import Self

from pydantic import BaseModel, Field

from memlite_hooks.base import clock
from memlite_hooks.base.settings import Settings
from memlite_hooks.store import connection

KEY = "note_taker"
# Most sessions have two or three turns, and a call for each would mostly pay for its instructions.
# So this many turns earn a call, and up to so many calls can be saved for short sessions.
TURNS_PER_CALL, SAVED_CALLS = 14, 5
# The wait after each failed try but the last. The longest outlasts a five-hour quota.
WAIT_MINUTES = (0, 10, 360)
MOST_TRIES = len(WAIT_MINUTES) + 1


class Figures(BaseModel):
    calls: int = 0
    tokens: int = 0
    turns: int = 0
    lessons: int = 0
    again: int = 0
    retired: int = 0
    refused: int = 0


class Attempt(BaseModel):
    """The last call, unless it succeeded. It has no `cause` while it runs, or if it was cut off."""

    # Those of its first try. Others may have joined them since.
    turns: list[str]
    # Another note-taker is tried at once.
    note_taker: str
    at: int
    tries: int
    cause: str = ""


class Ledger(BaseModel):
    day: str = ""
    today: Figures = Field(default_factory=Figures)
    total: Figures = Field(default_factory=Figures)
    saved_calls: float = SAVED_CALLS
    attempt: Attempt | None = None

    @classmethod
    def load(cls, db: Connection) -> Self:
        ledger = cls.model_validate_json(connection.get_meta(db).get(KEY, "{}"))
        if ledger.day != (day := clock.local(clock.now())):
            ledger.day, ledger.today = day, Figures()
        return ledger

    def save(self, db: Connection) -> None:
        connection.set_meta(db, **{KEY: self.model_dump_json()})

    def count(self, **amounts: int) -> None:
        for figures in (self.today, self.total):
            for name, amount in amounts.items():
                setattr(figures, name, getattr(figures, name) + amount)

    def has_room(self, settings: Settings, tokens: float, calls: int = 1) -> bool:
        """Whether today's caps allow this much more."""
        return (
            self.today.calls + calls <= settings.note_taker_calls
            and self.today.tokens + tokens <= settings.note_taker_tokens
        )

    def has_earned(self, turns: int) -> bool:
        return self.saved_calls + turns / TURNS_PER_CALL >= 1

    def pay(self, turns: int) -> None:
        self.saved_calls = max(0, min(SAVED_CALLS, self.saved_calls + turns / TURNS_PER_CALL - 1))

    def last_attempt(self, settings: Settings) -> Attempt | None:
        is_own = self.attempt and self.attempt.note_taker == settings.note_taker_id
        return self.attempt if is_own else None

    def must_wait(self, settings: Settings) -> bool:
        if not (last := self.last_attempt(settings)):
            return False
        wait = WAIT_MINUTES[min(last.tries, len(WAIT_MINUTES)) - 1]
        return 0 <= clock.now() - last.at < wait * 60_000

    def earlier_try(self, settings: Settings, turns: list[str]) -> Attempt | None:
        last = self.last_attempt(settings)
        return last if last and turns[0] in last.turns else None

    def begin(self, settings: Settings, turns: list[str], tokens: int) -> Attempt:
        """Count a call before it is made, so that one which is cut off counts too."""
        earlier = self.earlier_try(settings, turns)
        self.attempt = Attempt(
            turns=earlier.turns if earlier else turns,
            note_taker=settings.note_taker_id,
            at=clock.now(),
            tries=earlier.tries + 1 if earlier else 1,
        )
        self.count(calls=1, tokens=tokens)
        return self.attempt
