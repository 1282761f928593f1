"""What recurs: exchanges that are the same, and sentences that many sessions say."""

import re
from collections import defaultdict
from collections.abc import Iterator
from sqlite3 import Connection

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import claims, layout, relations
from memlite_hooks.distill import drafts, passages
from memlite_hooks.distill.facts import stated, wording
from memlite_hooks.distill.facts.reported import UNSETTLED
from memlite_hooks.store import memories, upkeep

# Words whose absence never changes what an exchange says.
PADDING = frozenset("a an the please ok okay so just now thanks thank you i we hi hey well".split())
FEWEST_SESSIONS = 3
RECENT_EXCHANGES = 5_000
FEWEST_TERMS, MOST_TERMS = 2, 25
FEWEST_ANSWERED_TERMS = 4
# Sessions that share more sentences than this ran one template, such as a skill's.
MOST_SHARED_SENTENCES = 2
REPORT = re.compile(r"^(?:i|i've|we've|\w+ed|no|all|now)\b|\d+ (?:tests?|files?|pass)|^已")
INSTRUCTION = re.compile(
    r"^(?:don't|do not|make sure|be sure|remember|use|keep|prefer|avoid|only|no )"
    r"|\b(?:should|must|before|instead|, not)\b"
    r"|不要|必须|必須|记得|記得|请用|請用|要用|^用"
)


def duplicate_exchanges(db: Connection, project: int) -> Iterator[list[MemoryRecord]]:
    """Group exchanges, oldest first, by their words in order, so that opposites never meet."""
    by_terms = defaultdict(list)
    for slot, terms in upkeep.exchange_terms(db, project):
        by_terms[hash(tuple(terms.split()))].append(slot)
    for slots in (slots for slots in by_terms.values() if len(slots) > 1):
        by_wording = defaultdict(list)
        for memory in (memories.at_slot(db, slot) for slot in slots):
            if not (memory.pinned or memory.edited or memory.card_only or memory.replaced_by):
                by_wording[_wording(memory)].append(memory)
        for group in (group for group in by_wording.values() if len(group) > 1):
            yield sorted(group, key=lambda memory: (memory.timestamp, memory.slot))


def _wording(memory: MemoryRecord) -> tuple[str, ...]:
    words = re.findall(r"\w+|[<>=!+*/-](?=[\s\w=])", memory.all_text.lower())
    return *(word for word in words if word not in PADDING), *memory.files, memory.sender


def recurring_facts(db: Connection, project: int) -> Iterator[drafts.Draft]:
    """Draw each recurring sentence from its latest exchange, unless one has it as a fact."""
    by_exchanges = defaultdict(list)
    for sightings in _recurring_sentences(db, project):
        by_exchanges[tuple(slot for slot, _ in sightings)].append(sightings)
    for group in (group for group in by_exchanges.values() if len(group) <= MOST_SHARED_SENTENCES):
        for sightings in group:
            newest_slot, place = sightings[0]
            source = memories.at_slot(db, newest_slot)
            found = _as_fact(source, place)
            if found and not any(_is_settled(db, slot, found.text) for slot, _ in sightings):
                yield drafts.fact_from(source, found)


def _recurring_sentences(db: Connection, project: int) -> Iterator[list[tuple[int, int]]]:
    """Yield each one's sightings as slot and place, one a session and the newest first."""
    seen: dict[int, dict[str, tuple[int, int]]] = defaultdict(dict)
    for slot, session, packed, terms in upkeep.recent_passages(db, project, RECENT_EXCHANGES):
        lines = zip(layout.PASSAGE.iter_unpack(packed), terms.split(layout.BREAK), strict=False)
        for place, ((*_, flags), line) in enumerate(lines):
            words = line.split()
            is_prose = not flags & (layout.CODE | layout.HEADING | layout.IN_PART)
            if is_prose and FEWEST_TERMS <= len(words) <= MOST_TERMS:
                sentence = hash((flags & layout.IN_PROMPT, *sorted(words)))
                seen[sentence].setdefault(session, (slot, place))
    return (list(by.values()) for by in seen.values() if len(by) >= FEWEST_SESSIONS)


def _as_fact(source: MemoryRecord, place: int) -> wording.Found | None:
    parts = passages.split(*source.texts)
    if source.card_only or source.superseded_by or place >= len(parts):
        return None
    text = wording.assertion(parts[place])
    plain = wording.lowered(text)
    if not text or wording.POINTER.search(plain):
        return None
    if parts[place].in_prompt:
        is_short = len(source.prompt) <= wording.SPOKEN_CHARS
        spoken = is_short and not stated.PASTE.match(source.prompt)
        telling = INSTRUCTION.search(plain) and wording.substance(text) >= 1
        found = wording.Found(f"asked/recurring/{place}", "pattern", text)
        return found if spoken and telling and source.sender == "user" else None
    passing = REPORT.search(plain) or UNSETTLED.search(plain.replace("needs", ""))
    if passing or wording.substance(text) < FEWEST_ANSWERED_TERMS:
        return None
    return wording.Found(f"answer/recurring/{place}", "insight", text)


def _is_settled(db: Connection, slot: int, text: str) -> bool:
    """Whether that exchange has it as a fact, or says the opposite with the same terms."""
    memory = memories.at_slot(db, slot)
    facts = memories.pointing_at(db, "source", memory.id)
    if any(wording.repeats(fact.response, text, 1) for fact in facts):
        return True
    claim = claims.read(text)
    twins = (p.text for p in passages.split(*memory.texts) if wording.repeats(p.text, text, 1))
    said = (claims.read(wording.tidy(twin)) for twin in twins)
    return all(relations.between(one, claim) != relations.REPEATS for one in said)
