"""Find the entities of old memories again, after the user's own types have changed."""

import json
from sqlite3 import Connection

from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.distill import drafts
from memlite_hooks.distill.entities import OwnTypes
from memlite_hooks.store import connection, entities, memories


def is_current(db: Connection, settings: Settings) -> bool:
    return connection.get_meta(db).get("entity_rules", "") == _version(settings)


def refresh(db: Connection, settings: Settings) -> None:
    if is_current(db, settings):
        return
    own_types = OwnTypes(settings.entity_types)
    with connection.Transaction(db):
        entities.clear(db)
        for batch in memories.in_batches(db):
            for memory in batch:
                entities.add(db, memory.slot, drafts.as_it_is(memory, own_types).entities)
        connection.set_meta(db, entity_rules=_version(settings))


def _version(settings: Settings) -> str:
    types = settings.entity_types
    return short_id(json.dumps(types, sort_keys=True)) if types else ""
