"""What stays true after an exchange. A fact quotes it, and missing one beats inventing one."""

from collections.abc import Sequence

from memlite_hooks.base.records import TurnPart
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.distill.facts import plans, reported, stated, troubles
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.distill.passages import Passage, split

MOST_STATED, MOST_REPORTED = 8, 2


def extract(
    passages: Sequence[Passage], quoted_chars: int = 0, plan_openings: tuple[str, ...] = ()
) -> list[Found]:
    """Find an exchange's facts. The first `quoted_chars` are the question that it replied to."""
    asked = [p for p in passages if p.in_prompt and p.start >= quoted_chars]
    answer = [p for p in passages if not p.in_prompt]
    if plans.is_plan(asked, plan_openings):
        found = plans.find(asked) if answer else []
        has_trouble = found and found[0].type == "troubleshooting"
        trouble = None if has_trouble else troubles.last_in(answer, [], "answer")
    else:
        found = list(stated.find(asked, answer))[:MOST_STATED]
        trouble = troubles.last_in(answer, asked, "answer") or troubles.told_plainly(answer, asked)
    if trouble:
        found.append(trouble)
    room = len(found) + MOST_REPORTED
    for fact in reported.find(answer):
        # The answer to a rule or a decision usually says it again.
        if len(found) < room and not any(map(fact.echoes, found)):
            found.append(fact)
    return found


def in_parts(parts: Sequence[TurnPart]) -> list[Found]:
    """Find what the user laid down in a dialog or a refusal, or approved as a plan."""
    found = []
    for part in parts:
        if part.kind in ("answer", "refusal"):
            own = list(stated.find(split("", part.text, ""), []))
        elif part.kind == "plan":
            asked = split("", f"Approved:\n{part.text}", "")
            own = plans.find(asked) if plans.is_plan(asked, ("Approved:",)) else []
        else:
            continue
        # Its place among the parts may change as the turn goes on.
        found += [one._replace(place=f"{one.place}/{short_id(part.text)}") for one in own]
    return found[:MOST_STATED]
