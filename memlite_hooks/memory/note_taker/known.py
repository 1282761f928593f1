"""Pick the lessons that some turns touch, so that the note-taker need not repeat itself."""

from collections import Counter
from collections.abc import Sequence
from math import log
from sqlite3 import Connection

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.recall import frame
from memlite_hooks.recall.lessons.lesson import TEXT_TOKENS
from memlite_hooks.store import memories, noting, projects

# Their tokens in one call: this many, and so many more for each turn.
BASE_TOKENS, TOKENS_PER_TURN = 600, 150
# The share of a lesson's terms, weighted by their rarity, that one turn must have.
TOUCHING = 0.25
# What a met trigger adds to that. So does being a rule or open work, which few words can end.
BONUS = 0.2


def touched(
    db: Connection, project: int, texts: Sequence[str], turn_ids: set[str]
) -> list[MemoryRecord]:
    """List the lessons that the worded turns may bear on, the likeliest first."""
    stored = (one for n in {project, projects.GLOBAL} for one in noting.known_lessons(db, n))
    # A rule that memlite drew from these very turns is for the note-taker to word better.
    lessons = [one for one in stored if one.edited or one.pinned or one.source not in turn_ids]
    of_turns = [set(terms_of(text)) for text in texts]
    of_lessons = [set(terms_of(" ".join([*one.texts, *one.triggers.words]))) for one in lessons]
    holders = Counter(term for terms in (*of_turns, *of_lessons) for term in terms)
    rarity = {term: log(1 + (len(texts) + len(lessons)) / n) for term, n in holders.items()}
    everything = "\n".join(texts).lower()

    def score(lesson: MemoryRecord, terms: set[str]) -> float:
        shared = max(sum(rarity[term] for term in terms & own) for own in of_turns)
        is_met = any(trigger.lower() in everything for trigger in lesson.triggers.every)
        bonus = BONUS * (is_met + (lesson.fact_type in ("rule", "status")))
        return shared / (sum(map(rarity.__getitem__, terms)) or 1) + bonus

    scores = {one.id: score(one, terms) for one, terms in zip(lessons, of_lessons, strict=True)}
    ranked = sorted(lessons, key=lambda one: (scores[one.id], one.id), reverse=True)
    found, room = [], float(BASE_TOKENS + TOKENS_PER_TURN * len(texts))
    for lesson in ranked:
        if scores[lesson.id] >= TOUCHING and (size := count_tokens(line(db, lesson))) <= room:
            found.append(lesson)
            room -= size
    return found


def is_fixed(db: Connection, lesson: MemoryRecord) -> bool:
    """Whether no note-taker may end it: it is the user's own, a colleague's or every project's."""
    is_global = projects.project_of(lesson.slot) == projects.GLOBAL
    # What has been folded into it would end with it.
    copies = [lesson, *memories.pointing_at(db, "duplicate_of", lesson.id)]
    return is_global or any(one.is_by_hand or one.from_team for one in copies)


def line(db: Connection, lesson: MemoryRecord) -> str:
    text = frame.inert(shorten(" ".join(lesson.texts).strip(), TEXT_TOKENS))
    return f"- {lesson.id} ({lesson.fact_type}{', fixed' if is_fixed(db, lesson) else ''}): {text}"
