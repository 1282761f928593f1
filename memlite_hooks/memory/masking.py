"""Redact whole memories, and the names of projects, branches and files."""

import copy
from sqlite3 import Connection
from typing import Self

from memlite_hooks.base.project import Project
from memlite_hooks.base.records import MemoryRecord, Triggers, TurnPart
from memlite_hooks.base.settings import Settings
from memlite_hooks.privacy import redactor
from memlite_hooks.store import projects

TEXTS = ("in_reply_to", "prompt", "response")
CARD_TEXTS = ("exchange_core", "specific_context")
CARD_LISTS = ("thematic_tags", "entities_extracted")


class Masker:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._labels: dict[str, str] = {}

    @classmethod
    def for_others(cls, settings: Settings) -> Self:
        """Make one for text that colleagues or a model will get, whatever is kept unmasked here."""
        careful = copy.copy(settings)
        careful.filter_sensitive = True
        return cls(careful)

    def memory(self, memory: MemoryRecord, secrets: dict[str, str] | None = None) -> MemoryRecord:
        """Redact every field that holds text, but a card that will be made anew.

        `secrets` holds values that are known to be secret, and collects the new ones.
        """
        secrets = {} if secrets is None else secrets
        names = (*TEXTS, "quote", *(CARD_TEXTS if memory.card_only else ()))
        filled = {name: text for name in names if (text := getattr(memory, name))}
        for part in (part for part in memory.parts if part.kind in ("answer", "choice")):
            secrets |= redactor.given_in_reply(part.about, part.text)
        texts = [*filled.values(), *(text for p in memory.parts for text in p.texts.values())]
        masked = iter(redactor.redact_together(texts, self.settings, secrets))
        fields: dict[str, object] = {name: next(masked) for name in filled}

        def label(text: str) -> str:
            if any(secret in text for secret in secrets):
                return redactor.redact_together([text], self.settings, secrets)[0]
            return self.label(text)

        fields["branch"] = label(memory.branch)
        fields["parts"] = [
            TurnPart(
                kind=part.kind,
                files=list(map(label, part.files)),
                **{name: next(masked) for name in part.texts},
            )
            for part in memory.parts
        ]
        if memory.triggers.every:
            listed = vars(memory.triggers).items()
            fields["triggers"] = Triggers(**{kind: list(map(label, own)) for kind, own in listed})
        lists = ["files", "files_read", *(CARD_LISTS if memory.card_only else ())]
        for name in lists:
            fields[name] = list(map(label, getattr(memory, name)))
        return memory.model_copy(update=fields)

    def label(self, text: str) -> str:
        """Redact a path or a name. The same few recur, so the result is kept."""
        if text not in self._labels:
            self._labels[text] = redactor.redact(text, self.settings)
        return self._labels[text]

    def project_number(self, db: Connection, project: Project | None) -> int:
        """Find a project, or add it under its redacted names. None stands for the global one."""
        return projects.ensure(db, project, self.label) if project else projects.GLOBAL
