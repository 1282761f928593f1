"""The one way in. All text from outside is redacted, bounded, distilled, embedded and written here.

`prepare` and `embed` are slow and need no lock, so call them before the `with` block that stores.
"""

from collections.abc import Callable, Iterable
from sqlite3 import Connection

from memlite_hooks.agents.registry import PLAN_OPENINGS
from memlite_hooks.base import limits
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.sizes import keep_ends
from memlite_hooks.distill import bounds, drafts
from memlite_hooks.distill.drafts import Draft
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.masking import Masker
from memlite_hooks.memory.writing import Writer
from memlite_hooks.privacy import masks, redactor
from memlite_hooks.store import memories


class Pipeline(Writer):
    """A writer that takes new text. `unsettled` lists the facts to settle before its commit."""

    def __init__(self, db: Connection, settings: Settings, model_name: str | None = None) -> None:
        super().__init__(db, settings, model_name)
        self.masker = Masker(settings)
        self.unsettled: list[str] = []

    def prepare(
        self, memory: MemoryRecord, secrets: dict[str, str] | None = None, *, as_given: bool = False
    ) -> Draft:
        """Redact and distil a memory, and draw an exchange's facts.

        One from another store is taken `as_given`: it has its importance, and its facts follow it.
        """
        files = {"files": memory.files[: limits.FILES_PER_MEMORY]}
        files["files_read"] = memory.files_read[: limits.FILES_READ]
        memory = self.masker.memory(memory.model_copy(update=files), secrets)
        return self._distil(memory if as_given else self._joined(memory, secrets), as_given)

    def prepare_pieces(
        self, text: str, cut: Callable[[str], Iterable[MemoryRecord]]
    ) -> list[Draft]:
        """Distil what `cut` makes of a file. It is redacted whole, as a cut may split a key."""
        return [self._distil(piece) for piece in cut(redactor.redact(text, self.settings))]

    def _joined(self, memory: MemoryRecord, secrets: dict[str, str] | None) -> MemoryRecord:
        """Join the parts' lines and look again, as a line break may part a secret from its name."""
        parts = list(map(bounds.joined, memory.parts))
        texts = [text for p in parts if p not in memory.parts for text in p.texts.values()]
        memory = memory.model_copy(update={"parts": parts})
        is_clean = redactor.redact_together(texts, self.settings) == texts
        return memory if is_clean else self.masker.memory(memory, secrets)

    def _distil(self, memory: MemoryRecord, as_given: bool = False) -> Draft:
        memory.rules_version = masks.RULES_VERSION if self.settings.filter_sensitive else 0
        memory.files = list(dict.fromkeys(memory.files))
        memory.in_reply_to = keep_ends(memory.in_reply_to, limits.STORED_PROMPT_CHARS)
        memory.prompt = keep_ends(memory.prompt, limits.STORED_PROMPT_CHARS)
        # A text that was given within the limit may have outgrown it by its masks and dates.
        slack = 2 if as_given or memory.edited else 1
        memory.response = keep_ends(memory.response, slack * limits.STORED_RESPONSE_CHARS)

        memory.parts = bounds.of(memory.parts, slack)
        draft = drafts.distil(memory, self.own_types)
        if as_given:
            draft.memory.importance_score = memory.importance_score
        elif memory.kind == "episode" and not memory.card_only:
            draft.facts = drafts.facts_of(draft, PLAN_OPENINGS)
        return draft

    def store(self, draft: Draft, shelf: int) -> MemoryRecord:
        """Add a memory, or give a stored one this text. Its pin, mute and replacement stay."""
        if old := memories.with_id(self.db, draft.memory.id):
            self.unsettled += facts.release(self, old)
            draft.memory.keep_choices(old)
            return self.rewrite(draft, shelf)
        self.insert(draft, shelf)
        return self._follow_up(draft, is_new=True)

    def rewrite(self, draft: Draft, shelf: int | None = None) -> MemoryRecord:
        """Replace a stored memory with the draft, just as that is."""
        self.replace(draft, shelf)
        return self._follow_up(draft, is_new=False)

    def finish(self) -> None:
        unsettled, self.unsettled = self.unsettled, []
        facts.settle(self, unsettled)
        super().finish()

    def _follow_up(self, draft: Draft, *, is_new: bool) -> MemoryRecord:
        if draft.facts is not None:
            self.unsettled += facts.store(self, draft.memory, draft.facts, is_new=is_new)
        elif draft.memory.kind == "fact":
            self.unsettled.append(draft.memory.id)
        return draft.memory
