"""A plan that the user approved in Claude Code's plan mode is a decision."""

import re
from collections.abc import Sequence

from memlite_hooks.distill.facts import troubles, wording
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.distill.passages import Passage

OPENING = "Implement the following plan:"
AIM = re.compile(
    r"(?i)^(?:goal: |(?:the )?goal(?: of this \w+)? is(?: to|:) |this (?:change|feature|plan"
    r"|pr) (?=\w+s )"
    r"|we want (?:to )?|the user wants (?:to )?|目[标標][是：:])"
)
AIM_HEADING = re.compile(r"(?i)^(?:goal|approach|solution|decision|目[标標]|方案)[:：]")
# The aim stands near the top, before the steps.
AIM_REACH = 14
FEWEST_TERMS = 4


def is_plan(asked: Sequence[Passage]) -> bool:
    return len(asked) > 2 and asked[0].text.startswith(OPENING) and asked[1].form == "heading"


def title(asked: Sequence[Passage]) -> str:
    return re.sub(r"(?i)^(?:implementation )?plan[:：]\s*", "", wording.tidy(asked[1].text))


def find(asked: Sequence[Passage]) -> Found | None:
    top = asked[: AIM_REACH + troubles.LABELLED_REACH]
    trouble = troubles.last_in(top, [], "asked", title(asked))
    if trouble and "\nFix: " in trouble.text:
        return trouble
    for place, passage in enumerate(asked[:AIM_REACH]):
        text = wording.assertion(passage)
        aimed = AIM.match(text) or wording.is_headed(asked, place, AIM_HEADING)
        if aimed and wording.substance(text) >= FEWEST_TERMS:
            if trouble:
                return trouble._replace(text=f"{trouble.text}\nFix: {text}")
            return Found(f"asked/{place}", "decision", text, title(asked))
    return trouble
