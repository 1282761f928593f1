"""A plan that the user approved in an agent's plan mode is a decision."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill.card import GENERIC
from memlite_hooks.distill.facts import troubles, wording
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.distill.passages import Passage

AIM = re.compile(
    r"(?i)^(?:goal: |(?:the )?goal(?: of this \w+)? is(?: to|:) |this (?:change|feature|plan"
    r"|pr) (?=\w+s )"
    r"|we'll (?=add|move|replace)|目[标標][是：:]"
    # A bare wish says what the title says. One that weighs an alternative is a choice.
    r"|(?:we want|the user wants) (?=.*\b(?:instead|rather than|because|replacing)\b))"
)
AIM_HEADING = re.compile(r"(?i)^(?:goal|approach|solution|decision|目[标標]|方案)[:：]")
# The aim stands near the top, before the steps.
AIM_REACH = 14
FEWEST_TERMS = 4
MOST_CHOICES = 3
CHOICES_HEADING = re.compile(
    r"(?i)(?:key |design |user |architecture )*decisions(?: \(.*\))?:?|.{0,4}[决決][策定]"
)
# What such a plan decides is plain to see in its result.
CHORE = re.compile(r"(?i)\b(?:readme|documentation|changelog|logos?|labels|colou?r)\b")
# And so is a choice of looks, or one to leave things as they are.
NO_NEWS = re.compile(
    r"(?i)\b(?:layout|icons?|badges?|fonts?|collaps\w+|expand(?:ed|able)?|current behaviou?r"
    r"|unchanged|no (?:breaking )?changes?)\b"
)


def is_plan(asked: Sequence[Passage], openings: tuple[str, ...]) -> bool:
    """Whether a prompt starts with one of the `openings` that agents put before a plan."""
    return len(asked) > 2 and asked[0].text.startswith(openings) and asked[1].form == "heading"


def title(asked: Sequence[Passage]) -> str:
    return re.sub(r"(?i)^(?:implementation )?plan[:：]\s*", "", wording.tidy(asked[1].text))


def find(asked: Sequence[Passage]) -> list[Found]:
    heading = title(asked)
    if CHORE.search(heading):
        return []
    aim = _aim(asked, heading)
    choices = list(islice(_choices(asked, heading), MOST_CHOICES))
    return [aim, *choices] if aim else choices


def _aim(asked: Sequence[Passage], heading: str) -> Found | None:
    trouble = troubles.last_in(asked[: AIM_REACH + troubles.LABELLED_REACH], [], "asked", heading)
    if trouble and "\nFix: " in trouble.text:
        return trouble
    for place, passage in enumerate(asked[:AIM_REACH]):
        text = wording.assertion(passage)
        aimed = AIM.match(text) or wording.is_headed(asked, place, AIM_HEADING)
        if aimed and _adds_to(heading, text):
            if trouble:
                return trouble._replace(text=f"{trouble.text}\nFix: {text}")
            return Found(f"asked/{place}", "decision", text, heading)
    return trouble


def _choices(asked: Sequence[Passage], heading: str) -> Iterator[Found]:
    """Yield the first sentence of each item under a heading such as "Design decisions"."""
    listed = False
    for place, (before, passage) in enumerate(pairwise(asked), 1):
        if passage.form == "heading":
            listed = bool(CHOICES_HEADING.fullmatch(wording.tidy(passage.text)))
        elif listed and passage.start > before.end:
            text = wording.assertion(passage)
            if _adds_to(heading, text) and not NO_NEWS.search(text):
                yield Found(f"asked/{place}", "decision", text, heading)


def _adds_to(heading: str, text: str) -> bool:
    news = set(terms_of(text)) - set(terms_of(heading)) - GENERIC
    return len(news) >= FEWEST_TERMS and not re.search(r"\b(?:these|those)\b", text)
