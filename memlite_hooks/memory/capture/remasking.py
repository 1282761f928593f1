"""Redact a memory that has been stored before, here or elsewhere."""

from memlite_hooks.base.config import Settings
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.privacy import redactor

TEXTS = ("in_reply_to", "prompt", "response", "branch")
CARD_TEXTS, CARD_LISTS = (
    ("exchange_core", "specific_context"),
    ("thematic_tags", "entities_extracted"),
)


def redacted(memory: MemoryRecord, settings: Settings) -> MemoryRecord:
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
