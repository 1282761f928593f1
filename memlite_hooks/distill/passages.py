"""Cut an exchange into sentences, and judge how much each is worth remembering."""

import re
from typing import NamedTuple

from memlite_hooks.base.text.words import analyse
from memlite_hooks.distill import cues

LONGEST = 320
LONGEST_STATUS = 90
IN_PASSING = 0.6
SENTENCE_END = re.compile(
    r"[.!?](?<!e\.g.)(?<!i\.e.)(?<!\bvs.)(?<![*\s]\d\.)(?<!^\d\.)\**\s+(?![a-z])|[。！？]+"
)
LINE_MARKER = re.compile(r"\s*(?:(?:[-*+•>]|#{1,6}|\d{1,2}[.)])\s+)*")

IDENTIFIER = re.compile(r"`[^`]+`|\w[_./]\w|[a-z][A-Z]|\d")


class Passage(NamedTuple):
    """A stretch of the prompt or the response. `worth` runs from 0 (narration) to 1."""

    in_prompt: bool
    start: int
    end: int
    text: str
    form: str
    worth: float
    cues: frozenset[str]
    words: list[str]
    terms: list[str]
    # The rest of a sentence that was too long for one passage.
    continues: bool

    @property
    def is_prose(self) -> bool:
        return self.form == "sentence"


def split(in_reply_to: str, prompt: str, response: str) -> list[Passage]:
    """Offsets count through the three texts, one after another."""
    return [
        *_split(in_reply_to, 0, in_prompt=True),
        *_split(prompt, len(in_reply_to), in_prompt=True),
        *_split(response, len(in_reply_to) + len(prompt), in_prompt=False),
    ]


def _split(text: str, position: int, *, in_prompt: bool) -> list[Passage]:
    passages = []
    fenced = False
    for line in text.split("\n"):
        bare = line.strip()
        if bare.startswith(("```", "~~~")) and bare.count("```") < 2:
            fenced = not fenced
        elif any(map(str.isalnum, bare)):
            form = _form(bare, fenced)
            spans = _cut(line, form)
            judged = [_judge(line[start:end], form, in_prompt) for start, end in spans]
            # What is said on the way to a "Let me..." is a passing observation.
            discount = IN_PASSING if judged and not judged[-1][1] else 1
            piece = "."
            for (start, end), (found, worth) in zip(spans, judged, strict=True):
                continues = len(piece) > LONGEST / 2 and piece.rstrip("* ")[-1:] not in ".!?。！？"
                piece = line[start:end]
                place = (in_prompt, position + start, position + end)
                passages.append(
                    Passage(
                        *place, piece, form, worth * discount, found, *analyse(piece), continues
                    )
                )
        position += len(line) + 1
    return passages


def _form(line: str, fenced: bool) -> str:
    if fenced:
        return "code"
    if line.startswith("|"):
        return "row"
    bold = line.startswith("**") and line.rstrip(":：").endswith("**") and len(line) < 60
    return "heading" if bold or line.startswith("#") else "sentence"


def _cut(line: str, form: str) -> list[tuple[int, int]]:
    marker = LINE_MARKER.match(line)
    start = marker.end() if marker and form != "code" else 0
    ends = [m.end() for m in SENTENCE_END.finditer(line, start)] if form == "sentence" else []
    spans = []
    for end in [*ends, len(line)]:
        while end - start > LONGEST:
            breaks = (line.rfind(mark, start + LONGEST // 2, start + LONGEST) for mark in " ，；")
            cut = max(breaks) + 1 or start + LONGEST
            spans.append((start, cut))
            start = cut
        if any(map(str.isalnum, line[start:end])):
            spans.append((start, end))
        start = end
    return spans


def _judge(text: str, form: str, in_prompt: bool) -> tuple[frozenset[str], float]:
    """A passage's cues and its worth."""
    if form != "sentence":
        return frozenset(), {"code": 0.2, "row": 0.35, "heading": 0.25}[form]
    sentence = cues.plain(text)
    found = cues.found_in(sentence)
    if in_prompt:
        return found, 0.4 + 0.3 * (cues.DECISION in found)
    if cues.CAUSE not in found or sentence.startswith("let me"):
        if cues.is_narration(sentence):
            return found, 0.0
        status = cues.STATUS in found and len(sentence) < LONGEST_STATUS
        if status or cues.OFFER in found or cues.ACKNOWLEDGEMENT.fullmatch(sentence):
            return found, 0.1
    worth = 0.4 + 0.25 * (cues.CAUSE in found) + 0.2 * (cues.OUTCOME in found)
    worth += 0.1 * (cues.DECISION in found) + 0.1 * bool(IDENTIFIER.search(text))
    return found, min(1.0, worth - 0.2 * sentence.endswith((":", "：", "?", "？")))
