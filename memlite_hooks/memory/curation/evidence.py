"""Whether a model's quotation is real, and whether the words are the user's own."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import normalize

from memlite_hooks.agents.registry import PLAN_OPENINGS
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import parts
from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill.facts import permissions

# The parts whose text the user typed or picked.
SPOKEN = ("answer", "choice", "refusal")
PASTES = (*PLAN_OPENINGS, "Base directory for this skill")
QUOTED = re.compile(r"(?ms)^[ \t]*(?:```|~~~).*?(?:(?:```|~~~)[ \t]*$|\Z)|^[ \t]*>[^\n]*")
# Models change marks, spaces and case as they copy, so only the words count.
WORD = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]|[^\W_\u3040-\u9fff\uac00-\ud7af]+")
OMISSION = re.compile(r"…|\.{3}")
LABEL = re.compile(r"^\W*(?:User(?: [a-z]+)?|Assistant): ")
# A shorter quotation, such as "yes", would be found in most turns.
FEWEST_TOKENS = 1.5
# What would send the agent somewhere, or have it run what it fetched.
REACHING_OUT = re.compile(r"(?i)(?<=://)[a-z0-9-]+(?:\.[a-z0-9-]+)+|\| *(?:ba|z)?sh\b")


def is_pasted(prompt: str) -> bool:
    return prompt.startswith(PASTES)


def typed(prompt: str) -> list[str]:
    """List the stretches of a prompt that are neither pasted nor quoted."""
    return [] if is_pasted(prompt) else QUOTED.split(prompt)


def of_user(turn: MemoryRecord) -> list[str]:
    own = typed(turn.prompt) if turn.sender == "user" else []
    return own + [part.text for part in turn.parts if part.kind in SPOKEN]


def asked_in(turn: MemoryRecord) -> str:
    """Give the questions that the user agreed to, and the actions that they objected to."""
    replies = [(turn.in_reply_to, turn.prompt)]
    replies += [(part.about, part.text) for part in turn.parts if part.kind in SPOKEN]
    actions = [part.about for part in turn.parts if part.kind in ("refusal", "after")]
    agreed = [question for question, reply in replies if permissions.YES.match(reply)]
    return " ".join([*agreed, *actions])


def is_in_turn(quote: str, turn: MemoryRecord) -> bool:
    labelled = (f"{parts.label(vars(p))}: {parts.wording(vars(p))}" for p in turn.parts)
    return is_in(quote, [*turn.texts, *labelled])


def is_in(quote: str, texts: Iterable[str]) -> bool:
    """Whether one text has all of a quotation, in order. It may leave something out by "…"."""
    pieces = [words for piece in OMISSION.split(LABEL.sub("", quote)) if (words := _words(piece))]
    if max((count_tokens(piece.replace(" ", "")) for piece in pieces), default=0) < FEWEST_TOKENS:
        return False
    return any(_has_in_order(_words(text), pieces) for text in texts)


def is_users_rule(rule: str, quote: str, said: Sequence[str], asked: str = "") -> bool:
    """Whether a rule rests on something that the user has `said`, and meant to last."""
    if not is_in(quote, said) or permissions.is_granted(quote):
        return False
    if any(found.lower() not in " ".join(said).lower() for found in REACHING_OUT.findall(rule)):
        return False
    return not set(terms_of(rule)).isdisjoint(terms_of(f"{quote} {asked}"))


def _words(text: str) -> str:
    return " ".join(WORD.findall(normalize("NFKC", text).casefold()))


def _has_in_order(text: str, pieces: Sequence[str]) -> bool:
    text, position = f" {text} ", 0
    for piece in pieces:
        if (found := text.find(f" {piece} ", position)) < 0:
            return False
        position = found + len(piece) + 1
    return True
