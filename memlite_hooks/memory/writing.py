"""Change memories, with their index entries, entities, sessions and size totals in step."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from sqlite3 import Connection
from typing import Self

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.distill import drafts
from memlite_hooks.distill.drafts import Draft
from memlite_hooks.distill.entities import OwnTypes
from memlite_hooks.memory import indexing
from memlite_hooks.store import entities, index, memories, projects, sessions, statistics
from memlite_hooks.store.connection import Transaction, get_meta


class Writer:
    """One transaction. Text must be redacted already: new text comes through `ingest`."""

    def __init__(self, db: Connection, settings: Settings, model_name: str | None = None) -> None:
        """With no `model_name`, the store keeps the model that it has."""
        self.db = db
        self.settings = settings
        self.own_types = OwnTypes(settings.entity_types)
        self._model_name = model_name
        self._transaction = Transaction(db)
        self._unindexed: dict[int, Draft] = {}
        self._added: list[MemoryRecord] = []
        self._removed: list[MemoryRecord] = []
        self._touched = False

    @cached_property
    def _meta(self) -> dict[str, str]:
        return get_meta(self.db)

    @property
    def author(self) -> str:
        return self.settings.author or self._meta["author"]

    @property
    def model_name(self) -> str:
        stored = self._meta.get("model", self.settings.model)
        return stored if self._model_name is None else self._model_name

    def embed(self, some: Iterable[Draft]) -> None:
        """Embed the drafts and their facts. Call it before the transaction, for a short lock."""
        with_facts = (one for draft in some for one in (draft, *(draft.facts or ())))
        if waiting := [draft for draft in with_facts if draft.entry is None]:
            model = indexing.model_for(self.db, self.model_name, len(waiting))
            analysed = indexing.analyse(model, [(d.memory, d.passages) for d in waiting])
            for draft, entry in zip(waiting, analysed, strict=True):
                draft.entry = entry

    def __enter__(self) -> Self:
        self._transaction.__enter__()
        self._unindexed, self._added, self._removed, self._touched = {}, [], [], False
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            if failure is None:
                self.finish()
        except BaseException:
            self.db.rollback()
            raise
        self._transaction.__exit__(failure)

    def insert(self, draft: Draft, shelf: int) -> MemoryRecord:
        self._before_change()
        memory = draft.memory
        memory.slot = memories.free_slot(self.db, shelf)
        memory.device = memory.device or self._meta["device"]
        memory.author = memory.author or self.author
        memories.insert(self.db, memory)
        if memory.kind == "episode":
            project = projects.project_of(memory.slot)
            sessions.extend(self.db, memory.session_id, project, memory.timestamp)
        self._attach(draft)
        return memory

    def replace(self, draft: Draft, shelf: int | None = None) -> MemoryRecord:
        """Store the draft in place of the memory with its id, on another shelf if one is given."""
        memory = draft.memory
        old = self._detach(memory.id)
        memory.slot = old.slot
        memory.author = memory.author or old.author
        memory.device = memory.device or old.device
        if shelf is not None and shelf != projects.shelf_of(memory.slot):
            memory.slot = memories.free_slot(self.db, shelf)
        memories.update(self.db, memory)
        self._attach(draft)
        return memory

    def save(self, memory: MemoryRecord, shelf: int | None = None) -> MemoryRecord:
        """Store a changed memory with the card that it has."""
        return self.replace(drafts.as_it_is(memory, self.own_types), shelf)

    def revise(self, memory: MemoryRecord, now: int = 0) -> None:
        """Make its text win over the one that other devices have, even if the clock is behind.

        A change that only follows from another gives no `now`, and so yields to any real edit.
        """
        memory.revision = max(now, memory.revision + 1)
        memory.device = self._meta["device"]

    def delete(self, memory_id: str) -> None:
        self._detach(memory_id)
        memories.delete(self.db, memory_id)

    def unindex(self, memory: MemoryRecord) -> None:
        """Take a memory out of the index, as for a duplicate that search must not find twice."""
        if self._unindexed.pop(memory.slot, None) is None:
            index.remove(self.db, memory.slot)

    def finish(self) -> None:
        """Do what is left before the commit."""
        self.flush()

    def flush(self) -> None:
        """Index what has been written so far."""
        self.embed(self._unindexed.values())
        entries = [d.entry._replace(slot=slot) for slot, d in self._unindexed.items() if d.entry]
        index.add(self.db, entries)
        if self._added or self._removed:
            statistics.count(self.db, self._added, self._removed)
        self._unindexed, self._added, self._removed = {}, [], []

    def _before_change(self) -> None:
        if not self._touched and not indexing.is_current(self.db, self.model_name):
            indexing.rebuild(self.db, indexing.load_model(self.model_name))
        self._touched = True

    def _attach(self, draft: Draft) -> None:
        entities.add(self.db, draft.memory.slot, draft.entities)
        self._added.append(draft.memory.model_copy())
        if draft.memory.duplicate_of is None:
            self._unindexed[draft.memory.slot] = draft

    def _detach(self, memory_id: str) -> MemoryRecord:
        self._before_change()
        old = memories.with_id(self.db, memory_id)
        assert old is not None
        entities.remove(self.db, old.slot)
        self._removed.append(old)
        self.unindex(old)
        return old
