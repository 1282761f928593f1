"""What the user has had to ask for in several sessions, in the same words or in others."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import log, sqrt
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.base.text import layout
from memlite_hooks.base.text.routine import ROUTINE
from memlite_hooks.distill import drafts, passages
from memlite_hooks.distill.card import GENERIC
from memlite_hooks.distill.facts import stated, wording
from memlite_hooks.store import memories, upkeep

RECENT_EXCHANGES, FEWEST_SESSIONS = 600, 3
FEWEST_TERMS, MOST_TERMS, MOST_SENTENCES = 2, 20, 8
# The cosine of two sentences' terms, weighted by their rarity, from which they ask the same.
ALIKE = 0.55


class Said(NamedTuple):
    slot: int
    place: int
    session: str
    terms: frozenset[str]


def repeated(db: Connection, project: int) -> Iterator[drafts.Draft]:
    """Draw the sentence that is most like the others of its kind, unless one of them is a fact."""
    for group in _groups(list(_sentences(db, project))):
        turns = [memories.at_slot(db, said.slot) for said in group]
        is_users = all(turn.sender == "user" and not turn.superseded_by for turn in turns)
        source, text = turns[0], ""
        if is_users and not stated.PASTE.match(source.prompt):
            text = _request(passages.split(*source.texts), group[0].place, len(source.in_reply_to))
        drawn = (fact for turn in turns for fact in memories.pointing_at(db, "source", turn.id))
        if text and not any(wording.repeats(fact.response, text, ALIKE) for fact in drawn):
            found = wording.Found(f"asked/{group[0].place}", "pattern", text, is_tentative=True)
            draft = drafts.fact_from(source, found)
            draft.memory.seen_in = sorted(turn.id for turn in turns[1:])
            yield draft


def _request(every: list[passages.Passage], place: int, quoted_chars: int) -> str:
    if place >= len(every) or every[place].start < quoted_chars:
        return ""
    text = wording.tidy(every[place].text)
    return text if wording.is_whole(every[place]) and stated.stands_alone(text) else ""


def _sentences(db: Connection, project: int) -> Iterator[Said]:
    for slot, session, packed, terms in upkeep.recent_passages(db, project, RECENT_EXCHANGES):
        lines = zip(layout.PASSAGE.iter_unpack(packed), terms.split(layout.BREAK), strict=False)
        asked = [(flags, line) for (*_, flags), line in lines if flags & layout.IN_PROMPT]
        for place, (flags, line) in enumerate(asked if len(asked) <= MOST_SENTENCES else ()):
            telling = frozenset(line.split()) - GENERIC - ROUTINE
            is_prose = not flags & (layout.CODE | layout.HEADING)
            if is_prose and FEWEST_TERMS <= len(telling) <= MOST_TERMS:
                yield Said(slot, place, session, telling)


def _groups(every: list[Said]) -> Iterator[list[Said]]:
    """Yield the sentences that ask the same, one from each session, and the most typical first."""
    counts = Counter(term for said in every for term in said.terms)
    weights = {term: log((len(every) + 10) / count) ** 2 for term, count in counts.items()}
    holders = defaultdict(list)
    for said in every:
        for term in said.terms:
            holders[term].append(said)
    sizes = {said: sqrt(sum(map(weights.__getitem__, said.terms))) for said in every}
    groups = []
    for said in every:
        shared: dict[Said, float] = defaultdict(float)
        for term in said.terms:
            for other in holders[term]:
                shared[other] += weights[term] / (sizes[said] * sizes[other])
        groups.append([said, *(one for one, cosine in shared.items() if cosine >= ALIKE)])
    taken: set[Said] = set()
    for group in sorted(groups, key=len, reverse=True):
        by_session = {said.session: said for said in reversed(group)}
        if len(by_session) >= FEWEST_SESSIONS and taken.isdisjoint(group):
            taken.update(group)
            yield [group[0], *(said for said in by_session.values() if said != group[0])]
