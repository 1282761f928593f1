"""Recognise the words in which a turn says that it undid an earlier change."""

import re

from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import passages
from memlite_hooks.distill.facts import stated, wording
from memlite_hooks.distill.retractions import CLAUSE, FRAME

UNDOING = re.compile(
    r"\b(?:revert(?:ed)?|undid|undone|reinstated?)\b|(?:^|[,.] |please |pls |you |let's "
    r"|just )(?:undo|roll ?back|back out)\b"
    r"|\broll(?:ed)? (?:it|that|this|them) back\b|\brolled back\b|\bbacked (?:it |that )?out\b"
    r"|\b(?:put|take|took|set|chang\w+|switch\w*|flip\w*|renam\w+"
    r"|mov\w+) (?:[\w`.-]+ ){1,4}back(?: (?:to|out|how|the way)\b|\W*$)"
    r"|\bbring back\b|\bgo back to (?:the (?:old|previous|original)|using|how)\b"
    r"|\brestored? the (?:old|previous|original|earlier)\b"
    r"|\b(?:rip out|remove|throw away|get rid of) .{0,40}\byou (?:just )?(?:added|made|wrote)\b"
    r"|撤[销銷]|回[滚滾退]|[还還]原|改回|恢[复復]原"
)
NOT_UNDOING = re.compile(
    r"(?:\b(?:not|never|no need to|without|if|whether|someone|accident\w*|to be|when|whenever)\b"
    r"|n'?t\b|不|没|沒|如果).{0,24}"
    r"(?:revert|und[io]|roll|back|撤|回|原)|\b(?:revert|undo|rollback)\w* (?:button|command|stack"
    r"|feature|logic|support|action)"
    r"|roll\w* ?back .*\b(?:when|if|on failure|transaction)\b|\breappl"
)
UNDOING_FRAME = FRAME | frozenset(
    terms_of(
        """
        revert reverted undo undid undone reinstate roll rolled backed put took set change switch
        flip bring go restore old original rip throw away rid added made wrote last commit fix git let
        """
    )
)


def undone(prompt: str, response: str) -> frozenset[str] | None:
    """Give the terms of what a turn says that it undid. None if it undid nothing.

    Empty if it only points at the last change, as "revert that" does.
    """
    asked = wording.lowered(prompt) if len(prompt) <= stated.SPOKEN_CHARS else ""
    if not (UNDOING.search(asked) or UNDOING.search(response[-2_000:].lower())):
        return None
    answer = passages.split("", "", response)
    report = [p.text for p in answer[wording.start_of_report(answer) :] if p.is_prose][:3]
    if any(NOT_UNDOING.search(text) for text in (asked, *map(wording.lowered, report))):
        return None
    reported = [text for text in report if _undoes(text)]
    requests = [p.text for p in passages.split("", prompt if asked else "", "") if p.is_prose]
    requested = [
        text for text in requests if _undoes(text) or (reported and UNDOING.search(text.lower()))
    ]
    if not (requested or reported):
        return None
    # The reason that follows a request names other things than the change.
    clauses = [clause for text in requested or reported for clause in CLAUSE.split(text)]
    named = [clause for clause in clauses if UNDOING.search(clause.strip().lower())]
    subjects = (
        frozenset(terms_of(" ".join(texts))) - UNDOING_FRAME
        for texts in (named, reported, requested)
    )
    return next(filter(None, subjects), frozenset())


def _undoes(sentence: str) -> bool:
    plain = wording.lowered(wording.tidy(sentence))
    plain = re.sub(r"^(?:can|could|would|will) (?:you|we) (.*?)\??$", r"\1", plain)
    is_doubtful = wording.QUESTION.search(plain) or wording.HEDGE.search(plain)
    return bool(UNDOING.search(plain)) and not is_doubtful
