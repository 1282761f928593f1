"""Apply today's redaction rules to memories that are already stored."""

from dataclasses import dataclass, field
from sqlite3 import Connection

from memlite_hooks.base.config import Settings
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.distill import drafts
from memlite_hooks.memory import indexing
from memlite_hooks.memory.capture import purging, remasking
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.writing import Writer
from memlite_hooks.privacy import masks, redactor
from memlite_hooks.store import connection, memories, projects


@dataclass
class Report:
    checked: int = 0
    changed: int = 0
    purge: purging.Report = field(default_factory=purging.Report)


def redact_stored(db: Connection, settings: Settings, *, dry_run: bool) -> Report:
    report = Report()
    if not dry_run:
        indexing.refresh(db, settings.model)
    writer = Writer(db, settings)
    for batch in memories.in_batches(db):
        changed = [new for old in batch if (new := remasking.redacted(old, settings)) != old]
        report.checked += len(batch)
        report.changed += len(changed)
        if not dry_run:
            with writer:
                facts.settle(writer, [i for memory in changed for i in _replace(writer, memory)])
                memories.set_rules_version(db, [m.slot for m in batch], masks.RULES_VERSION)
    if not dry_run:
        with connection.Transaction(db):
            projects.redact_names(db, lambda name: redactor.redact(name, settings))
        purging.scrub_waiting_text(settings)
        report.purge = purging.purge(db, settings)
    return report


def _replace(writer: Writer, memory: MemoryRecord) -> list[str]:
    """Returns the facts to settle. A fact alone may not show a secret, so all are made anew."""
    if not memories.version(writer.db, memory.id):
        return []
    writer.revise(memory)
    draft = drafts.distil(memory, writer.own_types)
    stored = writer.replace(draft)
    if memory.kind != "episode" or memory.card_only:
        return []
    return facts.store(writer, stored, drafts.facts_of(draft), is_new=False)
