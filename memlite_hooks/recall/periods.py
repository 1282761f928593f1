"""Answer "continue", "yesterday" and "last time" by time, as their words would match nothing."""

import time

from memlite_hooks.base.text.routine import ROUTINE
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.recall import frame
from memlite_hooks.recall.lessons.choosing import Chooser

LONGEST = 160
# Each names a period by its first and last day, counted back from today.
DAYS = {
    "day before yesterday": (2, 2),
    "yesterday": (1, 1),
    "last night": (1, 0),
    "this morning": (0, 0),
    "earlier today": (0, 0),
    "this week": (7, 0),
    "last week": (14, 1),
    "前天": (2, 2),
    "昨天": (1, 1),
    "昨晚": (1, 0),
    "上周": (14, 1),
    "上週": (14, 1),
}
LAST_SESSION = (
    *("last time", "last session", "previous session", "left off", "leave off", "were we"),
    *("上次", "上回", "做到哪"),
)
# Later in a session, these mean that session.
GOING_ON = (
    "continue",
    "resume",
    "carry on",
    "keep going",
    "go on",
    "pick up",
    "继续",
    "繼續",
    "接着",
    "接著",
)
# What such a prompt says besides, when it names no subject.
FRAMING = (
    "work worked working stop stopped leave left happen happened get got remind summarise "
    "summarize recap catch tell status state progress thing things stuff task finish start "
    "open remain unfinished back pick continue resume carry keep going exactly again day "
    "工作 进度 進度 任务 任務 做到 做了 什么 什麼 哪里 哪裡 事情"
)
MOST_TURNS, TURNS_READ = 4, 40


def answer(chooser: Chooser, prompt: str, budget: float) -> list[frame.Line]:
    """Tell what was done in the time that a prompt names. Nothing if it also names a subject."""
    text = prompt.lower() if len(prompt) <= LONGEST else ""
    going_on = () if chooser.session.turns else GOING_ON
    named = [phrase for phrase in (*DAYS, *LAST_SESSION, *going_on) if phrase in text]
    for phrase in named:
        text = text.replace(phrase, " ")
    if not named or set(terms_of(text)) - ROUTINE - set(terms_of(FRAMING)):
        return []
    from memlite_hooks.recall import progress

    if named[0] in DAYS:
        period = _period(chooser.now, *DAYS[named[0]])
        turns = progress.latest(chooser, on_branch=False, period=period, limit=TURNS_READ)
        # The last turn of each session comes before any other.
        ends = list({session: slot for _, slot, session in reversed(turns)}.values())
        slots = list(dict.fromkeys([*sorted(ends, reverse=True), *(slot for _, slot, _ in turns)]))
    else:
        turns = progress.latest(chooser, on_branch=True, limit=TURNS_READ)
        turns = turns or progress.latest(chooser, on_branch=False, limit=TURNS_READ)
        slots = [slot for _, slot, session in turns if session == turns[0][2]]
    slots = slots[: min(MOST_TURNS, chooser.settings.max_injections)]
    share = (budget - frame.FRAME_TOKENS) / max(2, len(slots)) - 25
    told = (progress.turn(chooser, slot, "", max(30, share)).line for slot in slots)
    return [line for line in told if line.id not in chooser.session.held]


def _period(now: int, first: int, last: int) -> tuple[int, int]:
    year, month, day, *_ = time.localtime(now // 1000)
    start, end = (time.mktime((year, month, day - n, 0, 0, 0, 0, 0, -1)) for n in (first, last - 1))
    return int(start * 1000), int(end * 1000)
