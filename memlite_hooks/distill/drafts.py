"""A memory with all that is derived from its redacted text, ready to be written."""

from dataclasses import dataclass
from datetime import date

from memlite_hooks.base.records import IndexEntry, MemoryRecord
from memlite_hooks.base.text import kinds
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.distill import card, dates, entities, facts, importance, passages
from memlite_hooks.distill.facts import ties
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.distill.passages import Passage

FACT_IMPORTANCE = {"rule": 0.9, "decision": 0.75, "troubleshooting": 0.7}
OTHER_FACT_IMPORTANCE = kinds.CONFIDENT
# A tentative lesson's importance lies between these, by how far it is trusted.
LEAST_TENTATIVE, MOST_TENTATIVE = 0.3, 0.55


@dataclass
class Draft:
    memory: MemoryRecord
    passages: list[Passage]
    entities: dict[str, str]
    entry: IndexEntry | None = None
    # The facts that the rules drew from an exchange. None if they were not asked to.
    facts: "list[Draft] | None" = None


def distil(memory: MemoryRecord, own_types: entities.OwnTypes) -> Draft:
    """Derive a memory's card and entities. One that is only its card keeps that card."""
    every = passages.of_memory(memory)
    parts = _prose(every)
    found = entities.extract(parts, memory.files)
    if memory.kind == "fact":
        made = card.of_fact(memory.prompt, memory.response, parts, found)
    else:
        made = card.make(parts or every, found)
    fields: dict[str, object] = {
        "exchange_core": made.core,
        "specific_context": made.context,
        "thematic_tags": made.tags,
        "entities_extracted": list(made.entities),
    }
    if memory.kind == "episode" and not memory.keeps_importance:
        fields["importance_score"] = importance.score(every, memory.files)
    memory = memory.model_copy(update={} if memory.card_only else fields)
    return Draft(memory, every, _mentions(memory, parts, found, own_types))


def as_it_is(memory: MemoryRecord, own_types: entities.OwnTypes) -> Draft:
    """Draft a memory without making its card anew."""
    every = passages.of_memory(memory)
    parts = _prose(every)
    found = entities.extract(parts, memory.files)
    return Draft(memory, every, _mentions(memory, parts, found, own_types))


def facts_of(episode: Draft, plan_openings: tuple[str, ...]) -> list[Draft]:
    memory, prose = episode.memory, _prose(episode.passages)
    if memory.sender != "user":
        prose = [passage for passage in prose if not passage.in_prompt]
    after = next((part for part in memory.parts if part.kind == "after"), None)
    found = facts.extract(prose, len(memory.in_reply_to), plan_openings, after)
    return [fact_from(memory, one) for one in (*found, *facts.in_parts(memory.parts))]


def fact_from(source: MemoryRecord, found: Found) -> Draft:
    fact = MemoryRecord(
        id=short_id(f"{source.id}/{found.place}"),
        kind="fact",
        fact_type=found.type,
        source=source.id,
        origin="classifier" if found.is_classified else "rule",
        triggers=ties.of(found, source),
        standing=False if found.is_tentative else None,
        muted=source.muted,
        said_by="user" if found.place.startswith("asked") else "assistant",
        timestamp=source.timestamp,
        agent=source.agent,
        session_id=source.session_id,
        project=source.project,
        branch=source.branch,
        importance_score=_importance(found),
        prompt=found.title,
        response=dates.pin_down(found.text, day_of(source)),
        files=[],
        rules_version=source.rules_version,
    )
    return distil(fact, entities.NO_OWN_TYPES)


def _importance(found: Found) -> float:
    if not found.is_tentative:
        return FACT_IMPORTANCE.get(found.type, OTHER_FACT_IMPORTANCE)
    return round(LEAST_TENTATIVE + (MOST_TENTATIVE - LEAST_TENTATIVE) * found.chance, 2)


def day_of(memory: MemoryRecord) -> date:
    return date.fromtimestamp(memory.timestamp // 1000)


def _prose(every: list[Passage]) -> list[Passage]:
    return [passage for passage in every if not passage.part]


def _mentions(
    memory: MemoryRecord, parts: list[Passage], found: dict[str, str], own_types: entities.OwnTypes
) -> dict[str, str]:
    """List the entities that it names. An extracted fact has none, as its source has them all."""
    if memory.source and not memory.edited:
        return {}
    return entities.mentioned(parts, found, day_of(memory), own_types)
