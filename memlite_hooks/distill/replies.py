"""A prompt such as `yes` means nothing alone, so its memory quotes what it replied to."""

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import passages

AGREEMENT = frozenset(terms_of("do try retry implement apply option fix approved agreed 好的 同意"))
LONGEST_REPLY = 60
CLOSING_PASSAGES = 6


def needs_context(prompt: str) -> bool:
    if len(prompt) > LONGEST_REPLY:
        return False
    return all(term in AGREEMENT or term.isdigit() for term in terms_of(prompt))


def context(prompt: str, earlier: MemoryRecord) -> str:
    """Quote the question that the earlier turn ended on, or else what that turn was about."""
    closing = passages.split("", "", earlier.response)[-CLOSING_PASSAGES:] if prompt else []
    for number, passage in reversed(list(enumerate(closing))):
        question = passage.text.strip()
        if passage.is_prose and (question.endswith(("?", "？")) or "offer" in passage.cues):
            # "Shall I go ahead?" has no subject of its own.
            if len(terms_of(question)) >= 3:
                return question
            proposal = closing[number - 1].text.strip() if number else ""
            return " ".join(filter(None, [earlier.exchange_core, proposal, question]))
    return earlier.exchange_core
