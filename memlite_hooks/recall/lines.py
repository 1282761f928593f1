"""Write the line of each memory that matched a prompt, within a budget."""

import os
import re
from collections.abc import Sequence

from memlite_hooks.base.text import layout
from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.recall import excerpt
from memlite_hooks.recall.frame import FRAME_TOKENS, Line
from memlite_hooks.recall.ranking import Candidate
from memlite_hooks.store import lookup
from memlite_hooks.store.connection import Connection

# A line's id, date and speakers; and the share of the rest that is not gaps and file names.
LINE_TOKENS, SENTENCE_SHARE = 11, 0.96
FEWEST_TOKENS = 40
# A memory's claim on the room is its share of the best score, to this power.
FAVOUR = 4
MOST_FILES = 3


def write(
    db: Connection,
    weights: dict[str, float],
    chosen: Sequence[Candidate],
    budget: float,
    given: Sequence[str] = (),
) -> list[Line]:
    """Write each memory's line. They share the room, and what a short one leaves is passed on.

    A sentence that one of the `given` texts has is left out.
    """
    texts = {candidate: lookup.texts(db, candidate.slot) for candidate in chosen}
    found = {c: sentences_of(db, c, "".join(texts[c]), weights) for c in chosen}
    said = " ".join(given)
    for candidate in (c for c in chosen if said and not c.fact_type):
        found[candidate] = [s for s in found[candidate] if s.text.rstrip(".") not in said]
    sizes = {c: sum(sentence.tokens for sentence in found[c]) for c in chosen}
    room = (budget - FRAME_TOKENS - LINE_TOKENS * len(chosen)) * SENTENCE_SHARE
    shares: dict[Candidate, float] = {}
    best = max((candidate.score for candidate in chosen), default=0) or 1
    claims = {c: ((c.score or best) / best) ** FAVOUR for c in chosen}
    for candidate in sorted(chosen, key=lambda c: sizes[c] / claims[c]):
        fair_share = room * claims[candidate] / sum(claims[c] for c in chosen if c not in shares)
        shares[candidate] = min(sizes[candidate] + 1, max(FEWEST_TOKENS, fair_share))
        room -= shares[candidate]
    lines = []
    shown: set[str] = set()
    for candidate in chosen:
        sentences = excerpt.choose(found[candidate], shares[candidate], shown)
        if candidate.fact_type or candidate.first_line:
            _, title, text = texts[candidate]
            whole = f"{title} — {text}" if title and candidate.fact_type else text
            fits = count_tokens(whole) <= max(FEWEST_TOKENS, shares[candidate] * 1.2)
            text = whole if fits else excerpt.join(sentences)
            text = f"{_label(db, candidate)}: {text}"
        else:
            speaker = lookup.speaker(db, candidate.slot)
            text = excerpt.join(sentences, speaker, lookup.sender(db, candidate.slot))
            for dated in lookup.dated_facts(db, candidate.id):
                text = text.replace(re.sub(layout.PINNED_DATE, "", dated), dated)
            text += _edited(db, candidate.slot, text)
        if text:
            lines.append(Line(candidate.id, candidate.timestamp, text))
    return lines


def sentences_of(
    db: Connection, candidate: Candidate, whole: str, weights: dict[str, float]
) -> list[excerpt.Sentence]:
    """List all but those that a muted fact quotes, or it would come in through its exchange."""
    sentences = excerpt.sentences(whole, candidate, weights, lookup.parts(db, candidate.slot))
    muted = lookup.muted_facts(db, candidate.id)
    return [sentence for sentence in sentences if not is_among(sentence.text, muted)]


def is_among(sentence: str, facts: Sequence[str]) -> bool:
    """Whether one of the facts has most of the sentence's terms."""
    terms = set(terms_of(sentence)) if facts else set()
    return any(2 * len(terms.intersection(terms_of(fact))) > len(terms) for fact in facts)


def _label(db: Connection, candidate: Candidate) -> str:
    if candidate.fact_type:
        return str(candidate.fact_type).capitalize()
    [path] = lookup.files(db, candidate.slot)
    return f"From {path}, lines {candidate.first_line}-{candidate.last_line}"


def _edited(db: Connection, slot: int, text: str) -> str:
    paths = lookup.files(db, slot)
    unnamed = [p for p in paths if p.rpartition("/")[2] not in text and not os.path.isabs(p)]
    return f" Edited: {', '.join(unnamed)}" if 0 < len(unnamed) <= MOST_FILES else ""
