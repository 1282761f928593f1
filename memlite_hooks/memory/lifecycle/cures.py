"""Withdraw a cure that was tried again, and did not work."""

import re

from memlite_hooks.base.records import MemoryRecord, TurnPart
from memlite_hooks.base.text import triggers
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import lessons, memories, projects


def withdraw_failed(writer: Writer, episode: MemoryRecord) -> None:
    failures = [part for part in episode.parts if part.kind == "failure"]
    scope = [projects.project_of(episode.slot)]
    known = lessons.keys_of_kind(writer.db, scope, triggers.ERROR) if failures else []
    for failure in failures:
        met = [key for key in known if key.removeprefix(triggers.ERROR) in failure.text.lower()]
        slots = {slot for own in lessons.with_keys(writer.db, scope, met).values() for slot in own}
        for row in lessons.at_slots(writer.db, slots):
            lesson = memories.at_slot(writer.db, row["slot"])
            is_ours = not (lesson.edited or lesson.pinned or lesson.state_revision)
            if is_ours and lesson.timestamp < episode.timestamp and _has_failed(lesson, failure):
                memories.supersede_by_hand(writer.db, lesson.id, episode.id, 0)


def _has_failed(lesson: MemoryRecord, failure: TurnPart) -> bool:
    """Whether its command is the one that failed now, or one that was run first to no effect."""
    advice = re.search(r"It worked (?:after|as) `(.*)`\.$", lesson.response)
    tried = f" {failure.about} && {failure.tried} ".replace("; ", " && ").split("&&")
    return advice is not None and all(f" {step} " in tried for step in advice[1].split(" && "))
