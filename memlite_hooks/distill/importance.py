"""How much an exchange matters, and whether it is worth keeping at all."""

from collections.abc import Sequence

from memlite_hooks.base.text.routine import ROUTINE
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill.passages import DECISIVE, Passage

FEWEST_TERMS = 3
ORDINARY, CHORE, UNANSWERED = 0.4, 0.2, 0.25


def is_trivial(prompt: str, response: str, files: Sequence[str]) -> bool:
    """Whether an exchange says nothing to keep, such as `ok` answered by `Done.`"""
    if files or set(terms_of(prompt)) - ROUTINE:
        return False
    return len(set(terms_of(response)) - ROUTINE) < (2 if prompt.strip() else FEWEST_TERMS)


def score(passages: Sequence[Passage], files: Sequence[str]) -> float:
    asked = [p for p in passages if p.in_prompt and p.is_prose]
    answer = [p for p in passages if not (p.in_prompt or p.part)]
    has_decided = any(p.part == "plan" or (p.part and p.worth >= DECISIVE) for p in passages)
    said = [p for p in answer if p.worth > 0.1]
    rule = 0.2 if any("decision" in p.cues for p in asked) else 0.1 if has_decided else 0
    cause = 0.15 if any("cause" in p.cues for p in said) else 0
    edits = 0.1 if files else 0
    request = {term for passage in asked for term in passage.terms}
    if request and request <= ROUTINE and not (rule or cause or files):
        return CHORE
    if not answer and not files and not rule:
        return UNANSWERED
    outcome = 0.05 if any("outcome" in p.cues for p in said) else 0
    length = 0.1 * min(1, sum(len(p.text) for p in said) / 1_500)
    return round(ORDINARY + rule + cause + edits + (outcome + length), 2)
