"""Decisions that were made outside the prose: in a dialog, a refusal or a commit's message."""

import re
from collections.abc import Iterator

from memlite_hooks.base.records import TurnPart
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.distill import passages
from memlite_hooks.distill.facts import permissions, stated, ties, wording
from memlite_hooks.distill.facts.wording import Found

TEXT_TOKENS, QUESTION_TOKENS = 60, 30
FEWEST_TERMS = 3
REASON = re.compile(
    r"(?i)\b(?:because|since|so that|so|to avoid|to prevent|instead of|rather than|otherwise"
    r"|caus\w+|was|were)\b|因为|因為|避免|导致|導致|而不是"
)
TRAILER = re.compile(
    r"(?i)^[\w-]+-by:|^\w+(?:-\w+)+: \S+$|^\W*generated with|^(?:closes|fixes|refs) #|^\[ \]"
)
CHORE = re.compile(
    r"(?i)^(?:chore|style|wip|merge|bump|release|revert)\b|\b(?:typo|lint|formatting)\b"
)


def of_reply(part: TurnPart) -> Iterator[Found]:
    """Keep what the user chose or typed, with the question or the call that it answered."""
    text = shorten(one_line(part.text), TEXT_TOKENS)
    plain = wording.lowered(text)
    if wording.QUESTION.search(plain) or stated.FOR_NOW.search(plain):
        return
    if permissions.is_granted(text) or permissions.is_consent(part.about, text):
        return
    about = shorten(part.about, QUESTION_TOKENS)
    if part.kind != "refusal" and wording.substance(f"{about} {text}") >= FEWEST_TERMS:
        yield Found("asked/reply", "decision", text, about, is_tentative=True)
    elif part.kind == "refusal" and wording.substance(text):
        kind = "rule" if part.about.startswith("`") else "decision"
        found = Found("asked/reply", kind, text, f"Refused {about}", is_tentative=True)
        yield tied_to_refusal(found, part)


def tied_to_refusal(found: Found, part: TurnPart) -> Found:
    if part.kind != "refusal" or not part.about.startswith("`"):
        return found
    return found._replace(commands=tuple(ties.starts_of(part.about.strip("`"))))


def of_message(part: TurnPart) -> Iterator[Found]:
    """Keep a commit's or a pull request's subject, and the sentence that gives its reason."""
    subject, _, body = part.text.partition("\n")
    if CHORE.search(subject) or wording.substance(subject) < FEWEST_TERMS - 1:
        return
    prose = (p for p in passages.split("", "", body) if p.is_prose and not p.continues)
    sentences = [wording.tidy(p.text) for p in prose if not TRAILER.search(p.text)]
    fitting = [sentence for sentence in sentences if count_tokens(sentence) <= TEXT_TOKENS]
    # A commit's body that is one paragraph of prose, and no list of changes, is there to say why.
    is_prose = part.kind == "commit" and not re.search(r"(?m)^\s*[-*] ", body)
    reasons = iter([*filter(REASON.search, fitting), *(fitting[:1] if is_prose else ())])
    subject = shorten(one_line(subject), QUESTION_TOKENS)
    if reason := next(reasons, ""):
        yield Found("answer/message", "decision", reason, subject, is_tentative=True)
    elif part.kind == "commit":
        yield Found("answer/message", "status", subject, "Committed", is_tentative=True)
