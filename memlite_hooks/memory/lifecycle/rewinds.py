"""Turns that the user rewound are superseded, with their facts. Nothing is deleted."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from sqlite3 import Connection

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import kinds
from memlite_hooks.memory.lifecycle import facts, takebacks
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import lookup, memories, reviews


def take_in(
    writer: Writer,
    standing: Mapping[str, str],
    rewound: Mapping[str, str],
    resumed: Collection[str],
) -> None:
    """Apply what one transcript shows. It gives its turns by id, each with its session.

    A fork copies turns under their ids, and a turn holds for as long as either session has it.
    """
    db = writer.db
    sessions = memories.sessions_of(db, [*standing, *rewound])
    elsewhere = {
        i for i, own in {**standing, **rewound}.items() if own and sessions.get(i, own) != own
    }
    forked = [i for i in standing if i in elsewhere and not reviews.has_mark(db, i, reviews.FORKED)]
    left = [
        i for i in rewound if i not in elsewhere and not reviews.has_mark(db, i, reviews.FORKED)
    ]
    if forked or left or resumed:
        with writer:
            for memory_id in forked:
                reviews.add_mark(db, memory_id, reviews.FORKED)
            _rewind(writer, left, [*resumed, *forked])


def _rewind(writer: Writer, rewound: Iterable[str], resumed: Iterable[str]) -> None:
    """Supersede the turns that were rewound, with their facts, and restore those that went on."""
    db, unsettled = writer.db, []
    retried: dict[str, int] = {}
    for memory in _with_facts(db, rewound):
        if not (memory.replaced_by or memory.is_restored):
            freed = facts.release(writer, memory, for_good=True)
            reverted = memories.clear_reverted(db, memory.id)
            if memory.kind == "episode" and (freed or reverted):
                retried[memory.session_id] = memory.timestamp
            unsettled += freed
            _set_successor(writer, memory, kinds.REWOUND)
    for memory in _with_facts(db, resumed):
        if memory.replaced_by == kinds.REWOUND:
            _set_successor(writer, memory, None)
            unsettled.append(memory.id)
    facts.settle(writer, unsettled)
    # The turn that took its place may take back the same thing.
    writer.flush()
    for session_id, since in retried.items():
        for slot in lookup.session_slots(db, session_id, since):
            if (later := memories.at_slot(db, slot)).kind == "episode":
                takebacks.apply(writer, later)


def _with_facts(db: Connection, ids: Iterable[str]) -> Iterator[MemoryRecord]:
    for memory_id in sorted(ids):
        own = [fact.id for fact in memories.resting_on(db, memory_id)]
        kept = memories.with_ids(db, (memory_id, *own))
        yield from (one for one in kept if not (one.kind == "fact" and one.is_by_hand))


def _set_successor(writer: Writer, memory: MemoryRecord, successor: str | None) -> None:
    memory.superseded_by = memory.replaced_by = successor
    memory.duplicate_of = None
    memory.state_revision += 1
    writer.save(memory)
