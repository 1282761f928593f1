"""What stays true after an exchange. A fact quotes it, and missing one beats inventing one."""

from collections.abc import Iterable, Sequence

from memlite_hooks.base.records import TurnPart
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.distill.facts import (
    corrections,
    cured,
    decided,
    plans,
    reported,
    stated,
    troubles,
)
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.distill.passages import Passage, split

MOST_STATED, MOST_REPORTED, MOST_IN_PARTS = 8, 2, 12


def extract(
    passages: Sequence[Passage],
    quoted_chars: int = 0,
    plan_openings: tuple[str, ...] = (),
    after: TurnPart | None = None,
) -> list[Found]:
    """Find an exchange's facts. The first `quoted_chars` are the question that it replied to.

    `after` tells what the turn before it did.
    """
    asked = [p for p in passages if p.in_prompt and p.start >= quoted_chars]
    answer = [p for p in passages if not p.in_prompt]
    if plans.is_plan(asked, plan_openings):
        found = plans.find(asked) if answer else []
        has_trouble = found and found[0].type == "troubleshooting"
        trouble = None if has_trouble else troubles.last_in(answer, [], "answer")
        found += _of_plan(asked, found) if answer else []
    else:
        found = list(stated.find(asked, answer))[:MOST_STATED]
        if after and asked:
            prompt, reply = (" ".join(p.text.strip() for p in side) for side in (asked, answer))
            found = corrections.drawn_by(after, prompt, reply, found)
        trouble = troubles.last_in(answer, asked, "answer") or troubles.told_plainly(answer, asked)
    if trouble:
        found.append(trouble)
    return found + _news(reported.find(answer), found, MOST_REPORTED)


def _news(candidates: Iterable[Found], known: list[Found], most: int) -> list[Found]:
    """Take the first few that say something new, and what was left open in any case."""
    found: list[Found] = []
    for fact in candidates:
        has_room = len(found) < most + (fact.type == "status" and bool(fact.title))
        # The answer to a rule or a decision usually says it again.
        if has_room and not any(map(fact.echoes, (*known, *found))):
            found.append(fact)
    return found


def _of_plan(asked: Sequence[Passage], known: list[Found]) -> list[Found]:
    """Find the traps that a plan explains. The rest of it tells how things were, or are to be."""
    traps = (one for one in reported.find(asked, "plan") if one.type in ("insight", "decision"))
    return _news((trap._replace(is_tentative=True) for trap in traps), known, 1)


def in_parts(parts: Sequence[TurnPart]) -> list[Found]:
    """Find what was decided in a dialog, a refusal, a plan or a commit, and what cured an error."""
    found = []
    for part in parts:
        if part.kind in ("answer", "refusal"):
            own = list(stated.find(split("", part.text, ""), []))
            own = [decided.tied_to_refusal(one, part) for one in own]
            if all(one.is_tentative for one in own):
                own = list(decided.of_reply(part)) or own
        elif part.kind == "choice":
            own = list(decided.of_reply(part))
        elif part.kind in ("commit", "pull_request"):
            own = list(decided.of_message(part))
        elif part.kind == "failure":
            own = list(cured.find(part))
        elif part.kind == "plan":
            asked = split("", f"Approved:\n{part.text}", "")
            own = plans.find(asked) if plans.is_plan(asked, ("Approved:",)) else []
        else:
            continue
        # Its place among the parts may change as the turn goes on.
        found += [
            one._replace(place=f"{one.place}/{short_id(part.text + _asked(part))}") for one in own
        ]
    return sorted(found, key=lambda one: one.is_tentative)[:MOST_IN_PARTS]


def _asked(part: TurnPart) -> str:
    """Give what tells two parts apart that may have one text, such as a "Yes" to two questions."""
    return part.about if part.kind in ("choice", "answer", "failure") else ""
