"""Rename and merge projects."""

from collections.abc import Sequence
from sqlite3 import Connection

from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import identify
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.masking import Masker
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import aliases, connection, memories, projects, selection, targets
from memlite_hooks.store.selection import Filter

LONGEST_NAME = 100
FLUSH_EVERY = 500


def rename(db: Connection, settings: Settings, number: int, name: str, now: int) -> str:
    if number == projects.GLOBAL:
        raise InputError("The global memories are no project, and keep their name.")
    name = one_line(Masker(settings).label(name))
    if not 0 < len(name) <= LONGEST_NAME or name.lower() == "global":
        raise InputError(f"Give a name of 1 to {LONGEST_NAME} characters, other than 'global'.")
    with connection.Transaction(db):
        revision, _ = aliases.revision_of(db, number)
        aliases.rename(db, number, name, max(now, revision + 1))
    return name


def merge(db: Connection, settings: Settings, olds: Sequence[int], new: int, now: int) -> int:
    """Merge projects, and count what moved. The name is revised, so other devices take it."""
    if not targets.shared_projects(db).isdisjoint((*olds, new)):
        raise InputError(
            "One of them is shared with a team, which would get the other's facts. Run `memlite "
            "sync --team --stop` in it first."
        )
    name = projects.name_of(db, new)
    latest = max(aliases.revision_of(db, number)[0] for number in (*olds, new))
    with Writer(db, settings) as writer:
        moved = sum(absorb(writer, old, new) for old in olds)
        aliases.rename(db, new, name, max(now, latest + 1))
    return moved


def reunite(db: Connection, settings: Settings) -> None:
    """Merge each repository whose remote is new, or newly resolved, with its other clones."""
    for number, _, _, _, paths in list(aliases.every(db)):
        for project in (identify(path.removeprefix("path:")) for path in paths.values()):
            if projects.earlier_self(db, project) == number:
                with Writer(db, settings) as writer:
                    if (known := projects.find(db, project)) and known != number:
                        absorb(writer, number, known)
                    Masker(settings).project_number(db, project)


def absorb(writer: Writer, old: int, new: int) -> int:
    """Move a project into another. Team sharing stops, as it was meant for one side's facts."""
    for target in (one for one in targets.every(writer.db) if one.project in (old, new)):
        targets.drop(writer.db, target)
    revision, name = aliases.revision_of(writer.db, old)
    if revision:
        aliases.rename(writer.db, new, name, revision)
    slots = sorted(selection.slots(writer.db, Filter([old])))
    moved_facts = []
    for count, slot in enumerate(slots, 1):
        memory = memories.at_slot(writer.db, slot)
        writer.save(memory, projects.like_shelf(slot, new))
        if memory.kind == "fact":
            moved_facts.append(memory.id)
        if count % FLUSH_EVERY == 0:
            writer.flush()
    aliases.hand_over(writer.db, old, new)
    facts.settle(writer, moved_facts)
    return len(slots)
