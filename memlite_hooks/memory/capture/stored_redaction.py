"""Apply today's redaction rules to memories that are already stored."""

from dataclasses import dataclass, field
from sqlite3 import Connection

from memlite_hooks.base.settings import Settings
from memlite_hooks.memory import indexing
from memlite_hooks.memory.capture import purging
from memlite_hooks.memory.ingest import Pipeline
from memlite_hooks.privacy import masks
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
    pipeline = Pipeline(db, settings)
    for batch in memories.in_batches(db):
        changed = [new for old in batch if (new := pipeline.masker.memory(old)) != old]
        report.checked += len(batch)
        report.changed += len(changed)
        if not dry_run:
            with pipeline:
                # A fact alone may not show that a word is secret, so an exchange's are drawn anew.
                for memory in (memory for memory in changed if memories.version(db, memory.id)):
                    pipeline.revise(memory)
                    pipeline.rewrite(pipeline.prepare(memory))
                purging.expect(db)
                memories.set_rules_version(db, [m.slot for m in batch], masks.RULES_VERSION)
    if not dry_run:
        with connection.Transaction(db):
            projects.redact_names(db, pipeline.masker.label)
        purging.scrub_waiting_text(settings)
        report.purge = purging.purge(db, settings)
    return report
