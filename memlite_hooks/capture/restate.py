"""Apply today's redaction rules to memories that are already stored."""

import glob
from dataclasses import dataclass, field
from sqlite3 import Connection

from memlite_hooks import files, indexing
from memlite_hooks.capture import ingest, leftovers, spool, waiting
from memlite_hooks.config import Settings
from memlite_hooks.privacy import masks, redactor
from memlite_hooks.records import Memory
from memlite_hooks.store import connection, index, memories, projects, repair, statistics


@dataclass
class Report:
    checked: int = 0
    changed: int = 0
    removed_backups: list[str] = field(default_factory=list)
    damaged_copies: list[str] = field(default_factory=list)
    purged: bool = True


def redact_stored(db: Connection, settings: Settings, *, dry_run: bool) -> Report:
    report = Report()
    if not dry_run:
        indexing.refresh(db, settings.model)
    for batch in memories.in_batches(db):
        changed = {
            slot: new for slot, old in batch.items() if (new := _redacted(old, settings)) != old
        }
        report.checked += len(batch)
        report.changed += len(changed)
        if not dry_run:
            with connection.Transaction(db):
                _replace(db, changed)
                memories.set_rules_version(db, batch, masks.RULES_VERSION)
    if not dry_run:
        with connection.Transaction(db):
            projects.redact_names(db, lambda name: redactor.redact(name, settings))
        report.purged = repair.purge_deleted(db)
        waiting_text = [
            *waiting.every(settings),
            *spool.items(settings),
            *spool.set_aside_items(settings),
        ]
        for path, item in leftovers.read_items(waiting_text):
            files.write_json(path, leftovers.scrubbed(item, settings).model_dump())
        # Our own backups hold the text as it was.
        report.removed_backups = glob.glob(f"{glob.escape(settings.db_path)}.backup-format-*")
        for path in report.removed_backups:
            files.remove(path)
        report.damaged_copies = glob.glob(f"{glob.escape(settings.db_path)}.damaged-*")
    return report


def _redacted(memory: Memory, settings: Settings) -> Memory:
    names = ("in_reply_to", "prompt", "response", "branch")
    texts = redactor.redact_together(
        [*(getattr(memory, n) for n in names), *memory.files], settings
    )
    return memory.model_copy(
        update={**dict(zip(names, texts, strict=False)), "files": texts[len(names) :]}
    )


def _replace(db: Connection, changed: dict[int, Memory]) -> None:
    if not changed:
        return
    model = indexing.load_model(connection.get_meta(db).get("model", ""))
    drafts = []
    for slot, memory in changed.items():
        stored = memories.version(db, memory.id)
        drafts.append(ingest.distil(memory, stored.source_size if stored else 0))
        ingest.rewrite(db, slot, drafts[-1], masks.RULES_VERSION)
    entries = indexing.analyse(model, [(draft.memory, draft.passages) for draft in drafts])
    index.add(db, [entry._replace(slot=slot) for entry, slot in zip(entries, changed, strict=True)])
    statistics.count_sizes(db, [draft.memory for draft in drafts])
