"""Read a short prompt that points back, such as "do the same for the API", with the turn before."""

from memlite_hooks.base.text.routine import ROUTINE
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.store import lookup
from memlite_hooks.store.connection import Connection

LONGEST, MOST_TERMS = 120, 4
POINTERS = frozenset("same too also likewise similarly again that this it those these".split())
CHINESE_POINTERS = "同样 同樣 一样 一樣 也 这个 這個 那个 那個".split()


def with_topic(db: Connection, prompt: str, session_id: str) -> str:
    """Add the card of the session's last turn, if the prompt has too few words to stand alone."""
    if len(prompt) > LONGEST or not session_id:
        return prompt
    words = (word.strip(",.?!") for word in prompt.lower().split())
    points_back = not POINTERS.isdisjoint(words) or any(p in prompt for p in CHINESE_POINTERS)
    if not points_back or not 0 < len(set(terms_of(prompt)) - ROUTINE) <= MOST_TERMS:
        return prompt
    return f"{prompt}\n{lookup.last_core(db, session_id)}".strip()
