"""Cut an exchange into sentences, and judge how much each is worth remembering."""

import re
from typing import Literal, NamedTuple

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import parts
from memlite_hooks.base.text.words import analyse
from memlite_hooks.distill import cues
from memlite_hooks.distill.cues import Cue

Form = Literal["sentence", "heading", "row", "code"]

LONGEST = 320
LONGEST_STATUS = 90
IN_PASSING = 0.6
# The worth of a decision or a cure among a turn's parts, and the most of any other passage there.
DECISIVE, IN_A_PART = 0.9, 0.6
# What others told the assistant, whose own answer has weighed it.
SECOND_HAND = 0.15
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
    form: Form
    worth: float
    cues: frozenset[Cue]
    words: list[str]
    terms: list[str]
    # The rest of a sentence that was too long for one passage.
    continues: bool
    # The kind of the turn's part that it is in. Empty in the prompt and the response.
    part: str = ""

    @property
    def is_prose(self) -> bool:
        return self.form == "sentence"


def split(in_reply_to: str, prompt: str, response: str) -> list[Passage]:
    """Cut the three texts into passages, whose offsets count through them one after another."""
    return [
        *_split(in_reply_to, 0, in_prompt=True),
        *_split(prompt, len(in_reply_to), in_prompt=True),
        *_split(response, len(in_reply_to) + len(prompt), in_prompt=False),
    ]


def of_memory(memory: MemoryRecord) -> list[Passage]:
    """Cut a memory's texts into passages, and after them its parts."""
    passages = split(*memory.texts)
    position = sum(map(len, memory.texts))
    for part, text in parts.searchable(map(vars, memory.parts)):
        kind = part["kind"]
        if kind in parts.WHOLE:
            worth = DECISIVE if kind != "failure" or part["cure"] else IN_A_PART
            place = (False, position, position + len(text))
            found = [Passage(*place, text, "sentence", worth, frozenset(), *analyse(text), False)]
        else:
            most = SECOND_HAND if kind in ("subagent", "message") else IN_A_PART
            found = [
                p._replace(worth=min(p.worth, most))
                for p in _split(text, position, in_prompt=False)
            ]
        passages += [passage._replace(part=kind) for passage in found]
        position += len(text)
    return passages


def _split(text: str, position: int, *, in_prompt: bool) -> list[Passage]:
    passages = []
    fenced = False
    for line in text.split("\n"):
        bare = line.strip()
        if bare.startswith(("```", "~~~")) and bare.count("```") < 2:
            fenced = not fenced
        elif any(map(str.isalnum, bare)):
            passages += _of_line(line, position, _form(bare, fenced), in_prompt)
        position += len(line) + 1
    return passages


def _of_line(line: str, position: int, form: Form, in_prompt: bool) -> list[Passage]:
    passages = []
    continues = False
    for start, end in _cut(line, form):
        text = line[start:end]
        found, worth = _judge(text, form, in_prompt)
        place = (in_prompt, position + start, position + end)
        passages.append(Passage(*place, text, form, worth, found, *analyse(text), continues))
        continues = len(text) > LONGEST / 2 and text.rstrip("* ")[-1:] not in ".!?。！？"
    # What is said on the way to a "Let me..." is a passing observation.
    if passages and not passages[-1].worth:
        return [passage._replace(worth=passage.worth * IN_PASSING) for passage in passages]
    return passages


def _form(line: str, fenced: bool) -> Form:
    if fenced:
        return "code"
    if line.startswith("|"):
        return "row"
    bold = line.startswith("**") and line.rstrip(":：").endswith("**") and len(line) < 60
    return "heading" if bold or line.startswith("#") else "sentence"


def _cut(line: str, form: Form) -> list[tuple[int, int]]:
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


def _judge(text: str, form: Form, in_prompt: bool) -> tuple[frozenset[Cue], float]:
    """Return a passage's cues and its worth."""
    if form != "sentence":
        return frozenset(), {"code": 0.2, "row": 0.35, "heading": 0.25}[form]
    sentence = cues.plain(text)
    found = cues.found_in(sentence)
    if in_prompt:
        return found, 0.7 if "decision" in found else 0.4
    if "cause" not in found or sentence.startswith("let me"):
        if cues.is_narration(sentence):
            return found, 0.0
        status = "status" in found and len(sentence) < LONGEST_STATUS
        if status or "offer" in found or cues.ACKNOWLEDGEMENT.fullmatch(sentence):
            return found, 0.1
    cause = 0.25 if "cause" in found else 0
    outcome = 0.2 if "outcome" in found else 0
    decision = 0.1 if "decision" in found else 0
    identifier = 0.1 if IDENTIFIER.search(text) else 0
    open_ended = 0.2 if sentence.endswith((":", "：", "?", "？")) else 0
    return found, min(1.0, 0.4 + cause + outcome + (decision + identifier) - open_ended)
