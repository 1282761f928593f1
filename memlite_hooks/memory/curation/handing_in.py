"""Take lessons from another program, as `add --jsonl` does. docs/lessons.md has the format."""

import secrets
from collections.abc import Callable
from sqlite3 import Connection
from typing import Any, NamedTuple

from pydantic import Field, ValidationError, model_validator

from memlite_hooks.base import limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import Project
from memlite_hooks.base.records import MemoryRecord, Triggers
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text import kinds
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.distill.drafts import Draft
from memlite_hooks.memory.curation import editing, finding, trigger_checks
from memlite_hooks.memory.ingest import Pipeline
from memlite_hooks.store import exclusions, lookup, memories, projects

# Past this many, one more sighting says nothing new.
MOST_SIGHTINGS = 100


class Line(Triggers):
    """A new lesson, or word that an earlier one came up `again` or is to `retire`."""

    source: str | None = Field(None, alias="from")
    type: str | None = None
    text: str | None = None
    quote: str = Field("", max_length=limits.QUOTE_CHARS)
    standing: bool | None = None
    replaces: list[str] = Field([], max_length=limits.TRIGGERS)
    again: str | None = None
    retire: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if value is not None}


class Result(NamedTuple):
    """The id of the lesson that a line made or named, or else what was wrong with it."""

    id: str | None
    problem: str = ""


class Intake:
    """Takes one line at a time, each in its own transaction, so a bad one costs only itself."""

    def __init__(
        self,
        db: Connection,
        settings: Settings,
        here: Project | None,
        now: int,
        note_takers_check: Callable[[Line], Line] | None = None,
    ) -> None:
        """A program's lines are trusted. A note-taker's must pass a check, and name a turn."""
        editing.refuse_if_excluded(settings, here)
        self._check = note_takers_check
        # A state's revision is a time only where the user, or their program, has set it.
        self._ended_at = 0 if note_takers_check else now
        self._db, self._here, self._now = db, here, now
        self._pipeline = Pipeline(db, settings, settings.model)

    def take(self, fields: dict[str, Any] | None) -> Result:
        try:
            line = self._checked(_parse(fields))
            source = self._exchange(line.source) if line.source else None
            if line.again:
                return Result(self._again(line.again, source))
            if line.retire:
                return Result(self._retire(line, source))
            return Result(self._add(line, source))
        except InputError as error:
            return Result(None, str(error))

    def _checked(self, line: Line) -> Line:
        """Check a line. What ends a lesson is checked again under the lock, in case of an edit."""
        return self._check(line) if self._check else line

    def _add(self, line: Line, source: MemoryRecord | None) -> str:
        db, pipeline = self._db, self._pipeline
        draft = self._draft(line, source)
        fact = draft.memory
        with pipeline:
            olds = [editing.replaceable(db, old) for old in self._checked(line).replaces]
            if exclusions.tombstone_reason(db, fact.id):
                raise InputError("This lesson was forgotten, and is not stored again.")
            # The second time, what it replaced may since have led to its own successor.
            if not memories.version(db, fact.id):
                pipeline.store(draft, projects.front_shelf(self._project(source)))
                for old in [] if fact.superseded_by else olds:
                    editing.supersede_by_hand(db, old, fact.id, self._ended_at)
        return fact.id

    def _draft(self, line: Line, source: MemoryRecord | None) -> Draft:
        timestamp = source.timestamp if source else self._now
        fact = editing.new_fact(line.text or "", timestamp, line.type)
        fact.origin = "model" if self._check else "program"
        fact.said_by = "user" if fact.fact_type == "rule" else "assistant"
        fact.quote, fact.standing = clean(line.quote).strip(), bool(line.standing)
        given = Triggers(**line.model_dump(include=set(Triggers.model_fields)))
        fact.triggers = trigger_checks.checked(given, self._here)
        if line.standing is None and not given.every:
            fact.standing = None
        fact.branch = self._here.branch if self._here else ""
        draft = editing.prepare(self._pipeline, fact)
        if source:
            made = draft.memory
            # Handing the same line in twice, or on two devices, makes one lesson.
            made.id = short_id(f"{source.id}/{made.response}")
            made.source, made.session_id, made.branch = source.id, source.session_id, source.branch
            made.agent = source.agent
            made.muted = source.muted
            made.reverted_by = source.reverted_by if made.fact_type in kinds.EVENTS else None
            made.superseded_by = made.replaced_by = source.replaced_by
        self._pipeline.embed([draft])
        return draft

    def _project(self, source: MemoryRecord | None) -> int:
        if source and (self._here or self._check):
            # It may have moved or gone since it was read.
            return projects.project_of(self._exchange(source.id).slot)
        return self._pipeline.masker.project_number(self._db, self._here)

    def _again(self, typed: str, source: MemoryRecord | None) -> str:
        with self._pipeline as writer:
            lesson = self._lesson(typed)
            sighting = source.id if source else short_id(secrets.token_hex(16))
            is_new = sighting not in (*lesson.seen_in, lesson.source)
            if is_new and len(lesson.seen_in) < MOST_SIGHTINGS:
                lesson.seen_in = sorted([*lesson.seen_in, sighting])
                writer.revise(lesson)
                writer.save(lesson)
        return lesson.id

    def _retire(self, line: Line, source: MemoryRecord | None) -> str:
        with self._pipeline:
            named = self._lesson(self._checked(line).retire or "", follow=False)
            lesson = memories.with_id(self._db, named.duplicate_of) or named
            by = source.id if source else kinds.RETIRED
            editing.supersede_by_hand(self._db, lesson, by, self._ended_at)
        return lesson.id

    def _lesson(self, typed: str, *, follow: bool = True) -> MemoryRecord:
        named = finding.memory(self._db, typed)
        if named.kind != "fact":
            raise InputError(f"{named.id} is not a lesson. Give the id of one.")
        slot = lookup.current_slot(self._db, named.id) if follow and named.duplicate_of else None
        head = memories.at_slot(self._db, slot) if slot else named
        return head if head.kind == "fact" else named

    def _exchange(self, typed: str) -> MemoryRecord:
        source = finding.memory(self._db, typed)
        if source.kind != "episode":
            raise InputError(f'"from" is {source.id}, which is no exchange. Give one, or null.')
        return source


def _parse(fields: dict[str, Any] | None) -> Line:
    if fields is None:
        raise InputError("It is not a JSON object. Write one object on each line.")
    try:
        line = Line.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f'"{first["loc"][0]}" is wrong. {first["msg"]}.') from None
    if sum(given is not None for given in (line.text, line.again, line.retire)) != 1:
        raise InputError('Give exactly one of "text", "again" and "retire".')
    return line
