"""The reads behind consolidation and merging. They go by indexes, and leave most texts unread."""

import hashlib
from collections.abc import Iterator
from sqlite3 import Connection
from typing import Any

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.store import memories
from memlite_hooks.store.connection import column
from memlite_hooks.store.projects import SHELF_BITS, slot_range

FACTS = "from memories indexed by facts where kind = 'fact' and slot between ? and ?"
JOINED = "from memories join indexed using (slot) where slot between ? and ?"


def current_facts(db: Connection, project: int) -> Iterator[tuple[int, str]]:
    """Read the slot and terms of each fact that is not folded or superseded, newest first."""
    return db.execute(
        "select slot, terms from memories indexed by facts cross join indexed using (slot) "
        "where kind = 'fact' and slot between ? and ? and superseded_by is null "
        "order by timestamp desc",
        slot_range(project),
    )


def facts(db: Connection, project: int) -> list[MemoryRecord]:
    return list(memories.where(db, f"slot in (select slot {FACTS})", slot_range(project)))


def rules(db: Connection, project: int) -> list[MemoryRecord]:
    own = f"slot in (select slot {FACTS} and fact_type = 'rule')"
    return list(memories.where(db, own, slot_range(project)))


def latest_rules(db: Connection, project: int, limit: int) -> list[MemoryRecord]:
    own = f"slot in (select slot {FACTS} and fact_type = 'rule' order by slot desc limit ?)"
    holds = "superseded_by is null and duplicate_of is null"
    return list(memories.where(db, f"{own} and {holds}", [*slot_range(project), limit]))


def drawn_with_title(db: Connection, project: int, title: str) -> list[MemoryRecord]:
    own = f"slot in (select slot {FACTS} and fact_type = 'pattern') and prompt = ?"
    return list(memories.where(db, f"{own} and source notnull", [*slot_range(project), title]))


def digest_of_facts(db: Connection, project: int) -> str:
    """Hash all that bears on which of a project's facts hold. Empty if there are none."""
    columns = "id, revision, source_size, pinned, state_revision, superseded_by, duplicate_of"
    rows = db.execute(f"select {columns} {FACTS}", slot_range(project)).fetchall()
    return hashlib.sha256(repr(rows).encode()).hexdigest()[:16] if rows else ""


def exchange_terms(db: Connection, project: int) -> Iterator[tuple[int, str]]:
    return db.execute(f"select slot, terms {JOINED} and kind = 'episode'", slot_range(project))


def recent_passages(
    db: Connection, project: int, limit: int
) -> Iterator[tuple[int, str, bytes, str]]:
    """Read slot, session, passages and terms, newest first. A folded exchange has its twin's."""
    return db.execute(
        "select m.slot, m.session_id, passages, terms from memories as m "
        "left join memories as twin on twin.id = m.duplicate_of "
        "cross join indexed on indexed.slot = ifnull(twin.slot, m.slot) "
        "where +m.slot between ? and ? and m.kind = 'episode' order by m.timestamp desc limit ?",
        [*slot_range(project), limit],
    )


def sources_of_superseded(db: Connection) -> list[int]:
    """Find the exchanges that are not yet retired, though no fact of theirs still holds."""
    query = (
        "select distinct episode.slot from memories as fact "
        "cross join memories as episode on episode.id = fact.source "
        "where fact.superseded_by is not null and episode.superseded_by is null and not exists "
        "(select 1 from memories where source = episode.id and superseded_by is null)"
    )
    return column(db, query)


def with_text_before(db: Connection, moment: int) -> list[Any]:
    """List the id and the inputs of strength of each old exchange that is more than its card."""
    return db.execute(
        "select id, importance_score, decay_rate, access_count, "
        "max(timestamp, ifnull(last_accessed, 0)) from memories where timestamp < ? "
        "and kind = 'episode' and not pinned and not edited and not card_only",
        [moment],
    ).fetchall()


def with_loose_ends(db: Connection) -> list[MemoryRecord]:
    """Find the memories that point at one which is not here, and suffer for it."""
    conditions = {
        "duplicate_of": "true",
        "superseded_by": "replaced_by is null",
        "source": f"slot >> {SHELF_BITS} & 1",
    }
    found: dict[str, MemoryRecord] = {}
    for pointer, also in conditions.items():
        target = f"select 1 from memories as o where o.id = memories.{pointer}"
        condition = f"{pointer} is not null and not exists ({target}) and {also}"
        found |= {memory.id: memory for memory in memories.where(db, condition, [])}
    return list(found.values())
