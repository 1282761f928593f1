"""The records that leave a store, in an export or a sync target. docs/sync.md has the format."""

from collections.abc import Iterator
from sqlite3 import Connection
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, TypeAdapter, ValidationError, model_validator

from memlite_hooks.base import limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.kinds import FACT_TYPES
from memlite_hooks.store import aliases, exclusions, projects, selection, sessions
from memlite_hooks.store.selection import Filter

FORMAT, VERSION = "memlite-export", 1
GLOBAL = "global"
Id = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Count = Annotated[int, Field(ge=0, lt=limits.LATEST_MS)]
Label = Annotated[str, Field(max_length=4_096)]


class Header(BaseModel):
    type: Literal["header"] = "header"
    format: str = FORMAT
    version: int = VERSION


class PortableProject(BaseModel):
    """A project. By key, `aliases` name it on any machine, and `paths` only say where it lay."""

    type: Literal["project"] = "project"
    name: Label
    revision: Count = 0
    aliases: dict[Id, Label] = Field(min_length=1)
    paths: dict[Id, Label] = {}


class PortableSession(BaseModel):
    """A session, for other programs only: an import makes sessions from their memories."""

    type: Literal["session"] = "session"
    id: str
    project_id: str
    started_at: int
    ended_at: int


class Deletion(BaseModel):
    type: Literal["deletion"] = "deletion"
    id: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{1,80}$")]
    reason: Literal["forgotten", "withdrawn", "dismissed"] = "forgotten"
    kind: Label | None = None
    timestamp: Count = 0


class PortableMemory(MemoryRecord):
    """A memory, with the fields that its public form leaves out."""

    # In a sync target a tentative lesson is of the second type, which release 0.1.0 passes over.
    type: Literal["memory", "lesson"] = "memory"
    id: Id
    project_id: Id = GLOBAL
    timestamp: Count
    session_id: Label
    importance_score: float = Field(default=0.5, ge=0, le=1)
    decay_rate: float = Field(default=0.1, ge=0, le=100)
    access_count: Count = 0
    injection_count: Count = 0
    last_accessed: Count | None = None
    first_line: Count | None = None
    last_line: Count | None = None
    source: Id | None = None
    superseded_by: Id | None = None
    replaced_by: Id | None = None
    duplicate_of: Id | None = None
    quotes: Id | None = None
    kin: Id | None = None
    seen_in: list[Id] = Field(default=[])
    # Release 0.1.0 refuses a whole file for a type that it does not know, so this travels apart.
    is_status: bool = False
    reverted_by: Id | None = None
    sender: Id = "user"
    agent: Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{0,64}$")] = ""
    source_size: Count = 0
    edited: bool = False
    card_only: bool = False
    from_team: bool = False
    stands_alone: bool = True
    device: Label = ""
    revision: Count = 0
    pin_revision: Count = 0
    mute_revision: Count = 0
    state_revision: Count = 0

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.fact_type not in (FACT_TYPES if self.kind == "fact" else [None]):
            raise ValueError("fact_type does not fit its kind")
        if not all(
            isinstance(text, str)
            for part in self.parts
            for text in vars(part).values()
            if text is not part.files
        ):
            raise ValueError("a part's text is no string")
        if any(len(trigger) > 2 * limits.TRIGGER_CHARS for trigger in self.triggers.every):
            raise ValueError("a trigger is too long")
        if 0 < self.timestamp < limits.EARLIEST_MS:
            raise ValueError("timestamp must be a time in milliseconds, not in seconds")
        is_note = self.kind == "note"
        if is_note != bool(self.first_line) or (is_note and len(self.files) != 1):
            raise ValueError("only a note, and every note, has lines and one file")
        return self


Record = Header | PortableProject | PortableSession | PortableMemory | Deletion
RECORD: TypeAdapter[Record] = TypeAdapter(Annotated[Record, Field(discriminator="type")])


class NewerFormat(InputError):
    pass


class UnknownType(InputError):
    pass


def parse(fields: Any) -> Record:
    """Validate a record, or raise InputError with the first thing that is wrong."""
    if isinstance(fields, dict) and "exchange_core" in fields:
        fields = {"type": "memory", **fields}
    try:
        record = RECORD.validate_python(fields)
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"].startswith("union"):
            raise UnknownType("no known type of record") from None
        raise InputError(
            ": ".join([*map(str, first["loc"][1:2]), first["msg"].removeprefix("Value error, ")])
        ) from None
    if isinstance(record, Header) and record.version > VERSION:
        raise NewerFormat(
            f"it is in format {record.version}, and this memlite reads up to {VERSION}. Upgrade "
            "memlite"
        )
    return record


def line(record: Record) -> str:
    # Many readers split lines at these too.
    return record.model_dump_json().replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")


class Projects(NamedTuple):
    """A store's projects as records, by number."""

    records: dict[int, PortableProject]

    @classmethod
    def of(cls, db: Connection) -> Self:
        records = {
            number: PortableProject(name=name, revision=revision, aliases=shared, paths=paths)
            for number, name, revision, shared, paths in aliases.every(db)
        }
        return cls(records)

    def id_of(self, number: int) -> str:
        return min(self.records[number].aliases) if number in self.records else GLOBAL

    def portable(self, memory: MemoryRecord) -> PortableMemory:
        number = projects.project_of(memory.slot)
        alone = projects.shelf_of(memory.slot) == projects.front_shelf(number)
        fields = dict(memory)
        if memory.fact_type == "status":
            fields |= {"fact_type": "change", "is_status": True}
        return PortableMemory.model_construct(
            **fields, project_id=self.id_of(number), stands_alone=alone
        )


def of_store(db: Connection, wanted: Filter) -> Iterator[Record]:
    """Yield the wanted records, and every deletion whatever the filter: it is only an id."""
    known = Projects.of(db)
    scope = projects.scope(db, None) if wanted.scope is None else wanted.scope
    yield from (record for number, record in known.records.items() if number in scope)
    for session_id, number, first, last in sessions.spans(db, scope, wanted.since, wanted.until):
        project_id = known.id_of(number)
        yield PortableSession(id=session_id, project_id=project_id, started_at=first, ended_at=last)
    yield from map(known.portable, selection.oldest_first(db, wanted))
    yield from deletions(db)


def deletions(db: Connection) -> Iterator[Deletion]:
    for memory_id, reason, kind, timestamp in exclusions.deletions(db):
        yield Deletion(id=memory_id, reason=reason, kind=kind, timestamp=timestamp)
