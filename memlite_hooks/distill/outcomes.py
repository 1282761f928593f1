"""An exchange in whole sentences, for people: what it set out to do, did, and left open."""

import re
from collections.abc import Sequence

from memlite_hooks.distill import cues
from memlite_hooks.distill.facts import plans, wording
from memlite_hooks.distill.passages import Passage
from memlite_hooks.text.unicode import shorten

LONGEST_TOKENS = 55
# A report says first what it did.
OPENING_SENTENCES = 8
FEWEST_TERMS = 2
DONE = re.compile(
    r"^(?:i(?:'ve| have)? )?(?:\w+[^e]ed|built|made|split|wrote|rewrote|set up|put) (?!by\b|on\b)"
    r"|\b(?:is|are|has been|have been) now\b|\bnow \w+s\b|已[經经將将把]?[\u4e00-\u9fff]|[好完]了"
    r"|改成|新增"
)
BOOKKEEPING = re.compile(
    r"\b(?:commit(?:ted|s)?|pushed|pr|staged|branch|tests? pass\w*|builds? (?:and|clean\w*)"
    r"|verified|confirmed|checked|tested)\b|提交|推送"
)


def title(parts: Sequence[Passage]) -> str:
    """The heading of an approved plan, if the exchange is one."""
    asked = [p for p in parts if p.in_prompt]
    return plans.title(asked) if plans.is_plan(asked) else ""


def done(parts: Sequence[Passage]) -> str:
    """From the report that follows the last "Let me...". Empty if it reports no change."""
    answer = [p for p in parts if not p.in_prompt]
    last_step = max(
        (
            n
            for n, p in enumerate(answer[:-1])
            if not p.worth and not p.text.rstrip("* ").endswith("changes:")
        ),
        default=-1,
    )
    for report in (answer[last_step + 1 :], answer):
        for passage in [p for p in report if p.is_prose][
            : OPENING_SENTENCES if report is not answer else None
        ]:
            text = wording.tidy(passage.text)
            plain = wording.lowered(text)
            telling = passage.worth > 0.1 and wording.substance(text) >= FEWEST_TERMS
            chatter = (
                BOOKKEEPING.search(plain)
                or wording.QUESTION.search(plain)
                or wording.HEDGE.search(plain)
            )
            if (
                telling
                and not chatter
                and not passage.continues
                and DONE.search(plain)
                and not wording.POINTER.match(plain)
            ):
                return shorten(text.rstrip(":："), LONGEST_TOKENS)
    return ""


def left_open(parts: Sequence[Passage]) -> str:
    """The question or next step that the answer ends on."""
    for passage in reversed([p for p in parts if not p.in_prompt][-2:]):
        text = wording.tidy(passage.text)
        asks = text.endswith(("?", "？")) or re.match(
            r"(?i)next(?: steps?)?[:,]|todo|remaining|still to do|下一步", text
        )
        courtesy = cues.STATUS in passage.cues or BOOKKEEPING.search(text.lower())
        if passage.is_prose and asks and not courtesy and wording.substance(text) >= FEWEST_TERMS:
            return shorten(text, LONGEST_TOKENS)
    return ""
