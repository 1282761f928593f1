"""Choose among the lessons whose triggers a batch of tool calls has set off."""

from collections.abc import Sequence
from math import log

from memlite_hooks.recall import frame
from memlite_hooks.recall.lessons.choosing import Chooser
from memlite_hooks.recall.lessons.lesson import Lesson
from memlite_hooks.recall.lessons.triggered import Hit
from memlite_hooks.store import lessons

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.agents.events import Action

# The most lessons at one batch, by cue, and in one turn besides those that an error calls up.
MOST = {"error": 2, "command": 3, "file": 3}
MOST_IN_A_TURN = 8


def choose(
    chooser: Chooser, hits: Sequence[Hit], actions: Sequence["Action"], given_in_turn: int
) -> list[frame.Line]:
    settings = chooser.settings
    room = chooser.session.room(settings, settings.prompt_tokens) - frame.FRAME_TOKENS
    run = [action.command for action in actions if action.command and not action.has_failed]
    found: list[frame.Line] = []
    for cue, most in MOST.items():
        called = _called_up(chooser, [hit for hit in hits if hit.cue == cue])
        if cue == "command":
            called = [lesson for lesson in called if not _is_followed(lesson, run)]
        if cue != "error" and given_in_turn + len(found) >= MOST_IN_A_TURN:
            called = [lesson for lesson in called if lesson.type == "rule" or lesson.is_by_hand]
        picked = chooser.pick(called, min(most, settings.max_injections - len(found)), room)
        room -= sum(line.tokens for line in picked)
        found += picked
    return found


def _called_up(chooser: Chooser, hits: list[Hit]) -> list[Lesson]:
    """Read each lesson once, with the most exact of its triggers that were set off."""
    in_order = sorted(hits, key=lambda hit: (hit.is_direct, len(hit.key)))
    by_slot = {slot: hit for hit in in_order for slot in hit.slots}
    found = []
    for row in lessons.at_slots(chooser.db, by_slot) if by_slot else ():
        hit = by_slot[row["slot"]]
        lesson = Lesson(row, hit.cue)
        lesson.trigger = hit.key[2:]
        lesson.fit = {
            "direct": float(hit.is_direct),
            "crowd": log(len(hit.slots)),
            "later": log(1 + sum(slot > lesson.slot for slot in hit.slots)),
            "spread": log(max(1, len(lesson.triggers.get(f"{hit.cue}s", ())))),
        }
        found.append(lesson)
    return found


def _is_followed(lesson: Lesson, run: list[str]) -> bool:
    """Whether it only tells how to run something, which has just been run in that way."""
    advised = lesson.text.split("`")[1:2]
    is_how_to = lesson.type == "pattern" and not lesson.is_written and not lesson.is_users
    wanted = {word for command in advised for word in command.split()}
    return is_how_to and bool(wanted) and any(wanted <= set(ran.split()) for ran in run)
