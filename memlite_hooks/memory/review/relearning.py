"""Draw the lessons of the exchanges that an older release stored. It only ever adds facts."""

from sqlite3 import Connection

from memlite_hooks.agents.registry import PLAN_OPENINGS
from memlite_hooks.base.batches import batched
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.distill import drafts
from memlite_hooks.distill.facts import wording
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import connection, memories, projects, work

# The key in `meta` that the migration sets.
DUE = "relearn"
# Older exchanges would give lessons that are mostly out of date, and would hold up the worker.
NEWEST, BATCH = 3_000, 200


def if_due(db: Connection, settings: Settings) -> None:
    if DUE not in connection.get_meta(db):
        return
    # Cleared first, so that a run which fails is not tried again after every turn.
    connection.drop_meta(db, DUE)
    oldest_first = [prompt.id for prompt in reversed(work.prompts(db, NEWEST))]
    for batch in batched(oldest_first, BATCH):
        with Writer(db, settings) as writer:
            added = [name for one in memories.with_ids(db, batch) for name in _draw(writer, one)]
            facts.settle(writer, added)


def _draw(writer: Writer, episode: MemoryRecord) -> list[str]:
    if episode.card_only or episode.superseded_by or episode.duplicate_of or episode.reverted_by:
        return []
    known = [fact.response for fact in memories.pointing_at(writer.db, "source", episode.id)]
    added = []
    for draft in drafts.facts_of(drafts.as_it_is(episode, writer.own_types), PLAN_OPENINGS):
        fact = draft.memory
        is_known = any(wording.repeats(text, fact.response, wording.ECHO_SHARE) for text in known)
        if not is_known and facts.is_unused(writer.db, fact.id):
            fact.source_size, fact.revision = episode.source_size, episode.revision
            writer.insert(draft, projects.back_shelf(projects.project_of(episode.slot)))
            added.append(fact.id)
    return added
