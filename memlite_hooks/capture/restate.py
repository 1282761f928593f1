"""Apply today's redaction rules to memories that are already stored."""

from dataclasses import dataclass, field
from sqlite3 import Connection

from memlite_hooks import indexing
from memlite_hooks.capture import purging
from memlite_hooks.config import Settings
from memlite_hooks.distill import drafts
from memlite_hooks.lifecycle import facts
from memlite_hooks.privacy import masks, redactor
from memlite_hooks.records import MemoryRecord
from memlite_hooks.store import connection, memories, projects
from memlite_hooks.writing import Writer

TEXTS = ("in_reply_to", "prompt", "response", "branch")
CARD_TEXTS, CARD_LISTS = (
    ("exchange_core", "specific_context"),
    ("thematic_tags", "entities_extracted"),
)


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
        changed = [new for old in batch if (new := _redacted(old, settings)) != old]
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


def _redacted(memory: MemoryRecord, settings: Settings) -> MemoryRecord:
    """A card is made anew from the text, unless the card is all that is left."""
    single = (*TEXTS, *CARD_TEXTS) if memory.card_only else TEXTS
    lists = ("files", *CARD_LISTS) if memory.card_only else ("files",)
    texts = [
        *(getattr(memory, name) for name in single),
        *(t for name in lists for t in getattr(memory, name)),
    ]
    masked = iter(redactor.redact_together(texts, settings))
    fields: dict[str, object] = {name: next(masked) for name in single}
    fields |= {name: [next(masked) for _ in getattr(memory, name)] for name in lists}
    return memory.model_copy(update=fields)


def _replace(writer: Writer, memory: MemoryRecord) -> list[str]:
    """Returns the facts to settle. A fact alone may not show a secret, so all are made anew."""
    if not memories.version(writer.db, memory.id):
        return []
    draft = drafts.distil(memory, writer.own_types)
    stored = writer.replace(draft)
    if memory.kind != "episode" or memory.card_only:
        return []
    return facts.store(writer, stored, drafts.facts_of(draft), is_new=False)
