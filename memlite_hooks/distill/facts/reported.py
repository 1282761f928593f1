"""What the assistant reports: a trap, a choice, a convention, what changed and what is left."""

import re
from collections.abc import Iterator, Sequence

from memlite_hooks.distill.facts import wording
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.distill.passages import Passage
from memlite_hooks.models.sentences import classifier

# A proposal, or the state of things that the turn is about to change.
UNSETTLED = re.compile(
    r"\b(?:should|will|let me|once|currently|still|needs?|recommend\w*|suggest\w*|problem|bug)\b"
    r"|'ll |建议|建議|我会|我會|可以"
)
# The chance of its label from which a sentence is a settled fact, and the chance of any label from
# which it is a tentative lesson.
SETTLED, TENTATIVE = 0.8, 0.4
FEWEST_TERMS, MOST_JUDGED = 4, 12
# What a sentence's cues, and a place in the final report, add to its chance when they are ranked.
WORTH_SHARE, IN_REPORT = 0.6, 0.1
LEFT_OPEN = re.compile(
    r"(?i)(?:left open|still (?:open|to do)|not done(?: yet)?|remaining|to ?do"
    r"|尚未完成|待[办辦])[:：] ?"
)
SURELY_OPEN = 0.6
# True for a few minutes.
UNDER_WAY = re.compile(r"\b(?:is|are) (?:now |still )?running (?:in the background|now)\b")
STATUSES = ("open", "change")


def find(passages: Sequence[Passage], side: str = "answer") -> Iterator[Found]:
    """Yield what the passages report, the most worth keeping first."""
    report = wording.start_of_report(passages)

    def prior(place: int) -> float:
        return WORTH_SHARE * passages[place].worth + IN_REPORT * (place >= report)

    whole = [n for n, passage in enumerate(passages) if passage.worth > 0.1 and _is_full(passage)]
    judged = []
    for place in sorted(whole, key=lambda n: (prior(n), n), reverse=True)[:MOST_JUDGED]:
        if found := _judge(passages[place], f"{side}/{place}", is_final=place >= report):
            judged.append((prior(place) + found.chance, place, found))
    return (found for *_, found in sorted(judged, reverse=True))


def _is_full(passage: Passage) -> bool:
    return len(passage.terms) >= FEWEST_TERMS and wording.is_whole(passage)


def _judge(passage: Passage, place: str, *, is_final: bool) -> Found | None:
    text = wording.tidy(passage.text)
    if is_final and (opening := LEFT_OPEN.match(text)):
        return Found(place, "status", text[opening.end() :], "Left open", 1.0, is_tentative=True)
    verdict = classifier.load("assistant").judge(text)
    label, chance = verdict.label, verdict.chances[verdict.label]
    # On the way to a change, how things are is about to be how they were.
    is_in_flux = label in ("architecture", "open") and not is_final
    if verdict.lasts < TENTATIVE or is_in_flux or wording.substance(text) < FEWEST_TERMS:
        return None
    plain = wording.lowered(text)
    if wording.QUESTION.search(plain) or wording.is_doubted(plain) or UNDER_WAY.search(plain):
        return None
    if label in STATUSES:
        title = "Left open" if label == "open" and chance >= SURELY_OPEN else ""
        return Found(
            place,
            "status",
            text,
            title,
            chance=verdict.lasts,
            is_classified=True,
            is_tentative=True,
        )
    without_idioms = plain.removeprefix("it turns").replace("here is", "")
    is_plain = not (wording.POINTER.search(without_idioms) or UNSETTLED.search(plain))
    if chance >= SETTLED and is_plain and is_final and wording.assertion(passage):
        return Found(place, label, text, chance=chance, is_classified=True)
    return Found(place, label, text, chance=verdict.lasts, is_classified=True, is_tentative=True)
