"""How much an exchange matters, and whether it is worth keeping at all."""

from collections.abc import Sequence

from memlite_hooks.base.text.routine import ROUTINE
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill.cues import CAUSE, DECISION, OUTCOME
from memlite_hooks.distill.passages import Passage

FEWEST_TERMS = 3
ORDINARY, CHORE, UNANSWERED = 0.4, 0.2, 0.25


def is_trivial(prompt: str, response: str, files: Sequence[str]) -> bool:
    """`ok` answered by `Done.`"""
    if files:
        return False
    if not prompt.strip():
        return len(set(terms_of(response)) - ROUTINE) < FEWEST_TERMS
    return not set(terms_of(prompt)) - ROUTINE and len(set(terms_of(response)) - ROUTINE) < 2


def score(passages: Sequence[Passage], files: Sequence[str]) -> float:
    asked = [p for p in passages if p.in_prompt and p.is_prose]
    answer = [p for p in passages if not p.in_prompt]
    said = [p for p in answer if p.worth > 0.1]
    rule, cause = _has(asked, DECISION), _has(said, CAUSE)
    request = {term for passage in asked for term in passage.terms}
    if request and request <= ROUTINE and not (rule or cause or files):
        return CHORE
    if not answer and not files and not rule:
        return UNANSWERED
    total = ORDINARY + 0.2 * rule + 0.15 * cause + 0.1 * bool(files)
    total += 0.05 * _has(said, OUTCOME) + 0.1 * min(1, sum(len(p.text) for p in said) / 1_500)
    return round(total, 2)


def _has(passages: Sequence[Passage], cue: str) -> bool:
    return any(cue in passage.cues for passage in passages)
