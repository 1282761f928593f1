"""The state of the work: what the latest turns did, and what they left open."""

from collections.abc import Sequence

from memlite_hooks.base.text.sizes import shorten
from memlite_hooks.recall import caveats, excerpt, lines, successors
from memlite_hooks.recall.frame import Line
from memlite_hooks.recall.lessons.choosing import Chooser
from memlite_hooks.recall.ranking import Candidate
from memlite_hooks.store import lookup

QUESTION_TOKENS = 30
# A transcript names no branch, or this one, where there is none.
NO_BRANCH = ("", "HEAD")


class Turn:
    """A turn's line, which `is_whole` if it leaves out nothing."""

    def __init__(self, line: Line, is_whole: bool) -> None:
        self.line = line
        self.is_whole = is_whole


def latest(
    chooser: Chooser, *, on_branch: bool, period: tuple[int, int] = (0, 2**62), limit: int = 1
) -> list[tuple[int, int, str]]:
    """Find the time, slot and session of other sessions' latest turns, the newest first."""
    project = chooser.project
    if not project:
        return []
    branches: Sequence[str] = [project.branch] if project.branch else NO_BRANCH
    rest = (chooser.session.id, chooser.settings.importance_threshold, period, limit)
    found = [
        turn
        for number in chooser.scope[:-1] or chooser.scope
        for turn in lookup.latest_turns(chooser.db, number, branches if on_branch else None, *rest)
    ]
    return sorted(found, reverse=True)[:limit]


def turn(chooser: Chooser, slot: int, heading: str, tokens: float) -> Turn:
    """Tell what a turn was asked and did, with any question that it ended on."""
    db = chooser.db
    [candidate] = map(Candidate, lookup.candidates(db, [slot]))
    whole = "".join(lookup.texts(db, slot))
    sentences = lines.sentences_of(db, candidate, whole, {})
    fits = sum(sentence.tokens for sentence in sentences) <= tokens
    text = excerpt.join(excerpt.choose(sentences, tokens, set()), lookup.speaker(db, slot))
    question = excerpt.closing_question(whole, candidate)
    is_muted = lines.is_among(question, lookup.muted_facts(db, candidate.id))
    if question and question not in text and not is_muted:
        text += f" {excerpt.GAP} {shorten(question, QUESTION_TOKENS)}"
    labels = successors.label(db, candidate)
    if chooser.project:
        labels += caveats.label(db, slot, chooser.project, text, slot)
    return Turn(Line(candidate.id, candidate.timestamp, f"{heading}{labels}{text}"), fits)
