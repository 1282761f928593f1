"""Recognise the words in which a turn says that it undid an earlier change."""

import re

from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import passages
from memlite_hooks.distill.facts import wording
from memlite_hooks.distill.facts.retractions import CLAUSE, FRAME

UNDOING = re.compile(
    r"\b(?:revert(?:ed)?|undid|undone|reinstated?)\b|\b(?:rolled|backed) (?:it |that )?(?:back"
    r"|out)\b"
    r"|(?:^|[,.] |please |pls |you |let's |just )(?:undo|roll ?back|back out)\b"
    r"|\b(?:put|take|took|set|roll|chang\w+|switch\w*|flip\w*|renam\w+|mov\w+) (?:[\w`.-]+ ){1,4}"
    r"back(?: (?:to|out|how|the way)\b|\W*$)"
    r"|\b(?:switch\w*|went|is|are|it's) back (?:to|on)\b|\bunwind\b"
    r"|\b(?:like|what we had|the way it was) before\b"
    r"|\bbring back\b|\bgo back to (?:the )?(?:old|previous|original|normal|plain|using|how)\b"
    r"|\b(?:restored?|reset to) the (?:old|previous|original|earlier)\b"
    r"|\b(?:rip out|remove|throw away|get rid of) .{0,40}\byou (?:just )?(?:added|made|wrote)\b"
    r"|\bremoved\b.{0,80}\b(?:as before|as it was|added (?:earlier|yesterday|last))"
    r"|撤[销銷掉]|回[滚滾退]|[还還]原|改回|[换換切]回|恢[复復][原为為成到]"
)
# Every match holds one of these, which are far quicker to look for.
HINTS = (
    "revert|undid|undo|reinstat|back|unwind|before|restor|reset to|you |removed|撤|回|原|恢".split(
        "|"
    )
)
NOT_UNDOING = re.compile(
    r"(?:\b(?:not|never|no need to|without|if|whether|someone|accident\w*|to be|when|whenever)\b"
    r"|n'?t\b|不|没|沒|如果)[^,.，。]{0,24}(?:revert|und[io]|roll|back|撤|回|[还還]原)"
    r"|\b(?:revert|undo|rollback)\w* (?:\w+ )?(?:button|command|stack|feature|logic|support"
    r"|action|and redo)"
    r"|roll\w* ?back .*\b(?:when|if|on failure|transaction)\b|\breappl|\bi said no\b"
)
UNDOING_FRAME = FRAME | frozenset(
    terms_of(
        """
        revert reverted undo undid undone reinstate roll rolled backed put took set change switch
        flip bring go restore old original rip throw away rid added made wrote last commit fix git
        let value create remove drop
        """
    )
)
CHINESE_FRAME = re.compile(
    "撤[销銷]|回[滚滾退]|[还還]原|改回去?|恢[复復]|上次|[刚剛][才刚剛]|[已的吧了成为為]"
)
# An answer is looked at from its final report, which lies within this much of its end.
REPORT_CHARS, REPORT_SENTENCES = 2_000, 3


def undone(prompt: str, response: str, *, has_acted: bool = True) -> list[frozenset[str]] | None:
    """Give the terms of what a turn undid, as each of its sentences names it. None if nothing.

    The list is empty if it only points at the last change, as "revert that" does.
    """
    asked = prompt if len(prompt) <= wording.SPOKEN_CHARS else ""
    lines = f"{asked}\n{response[-REPORT_CHARS:]}".lower().split("\n")
    hinted = (line for line in lines if any(hint in line for hint in HINTS))
    if not any(map(UNDOING.search, hinted)):
        return None
    answer = passages.split("", "", response)
    final = [p for p in answer[wording.start_of_report(answer) :] if p.is_prose]
    report = [p.text for p in final[:REPORT_SENTENCES] if wording.is_whole(p)]
    if any(NOT_UNDOING.search(wording.lowered(text)) for text in (asked, *report)):
        return None
    requests = [p.text for p in passages.split("", asked, "") if p.is_prose]
    requested, reported = list(filter(_undoes, requests)), list(filter(_undoes, report))
    # With no edit or commit to show for it, both sides have to say so.
    if not ((requested or reported) if has_acted else (requested and reported)):
        return None
    # The reason that comes with a request names other things than the change.
    clauses = [clause.strip() for text in requested for clause in CLAUSE.split(text)]
    named = [_subject(clause) for clause in clauses if UNDOING.search(clause.lower())]
    if requested and not any(named) and len(requests) == 1 and len(clauses) == 1:
        return []
    told = [_subject(text) for text in reported or report[:1]]
    return [subject for subject in (*named, *told) if subject]


def _undoes(sentence: str) -> bool:
    plain = wording.lowered(wording.tidy(sentence))
    plain = re.sub(r"^(?:can|could|would|will) (?:you|we) (.*?)\??$", r"\1", plain)
    is_doubtful = wording.QUESTION.search(plain) or wording.HEDGE.search(plain)
    # What the user did to their own work is no turn's.
    return bool(UNDOING.search(plain)) and not is_doubtful and " my " not in plain


def _subject(text: str) -> frozenset[str]:
    return frozenset(terms_of(CHINESE_FRAME.sub(" ", text))) - UNDOING_FRAME
