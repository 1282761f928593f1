"""Cut an exchange into sentences, and judge how much each is worth remembering."""

import re
from dataclasses import dataclass

LONGEST = 320
IN_PASSING = 0.6
SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\d)[.!?]\**\s+(?![a-z])|(?<=[^*\s]\d)\.\s+(?=[A-Z])|[。！？]+"
)
LINE_MARKER = re.compile(r"\s*(?:(?:[-*+•>]|#{1,6}|\d{1,2}[.)])\s+)*")

NARRATION = re.compile(
    r"(?i)\W*(?:(?:ok(?:ay)?|good|great|perfect|excellent|now|next|first|then|alright|wait|actually"
    r"|also|finally|and|so)\W+)*"
    r"(?:let me|let's|i'll|i will|i(?:'m| am) going to|i need to|i can see|i (?:now )?(?:have|understand)"
    r" (?:a |the |all |every|enough|now)|(?:checking|looking|reading|running|searching|verifying)\b"
    r"|here(?:'s| is| are) (?:a |the |what|my )[^:]{0,50}:\W*$|you're (?:absolutely )?right\W*$"
    r"|(?:good|great) (?:question|catch|point|idea|call)\W*$|$)"
    r"|(?i:now) (?!(?:it|the|we|you|they|that|this|all|both)\b)\S"
    r"|(?i:.{0,200}[—,:;-] (?:so |now )?let me )"
    r"|\W*(?:好的?|现在|現在|接下来|接下來|接着|接著|首先|然后|然後)?[，, ]?"
    r"(?:让我|讓我|我来|我來|我先|我将|我將|我会|我會|我需要|先看|先检查|先檢查|好问题|好問題)"
)
OFFER = re.compile(
    r"(?i)\b(?:want me to|would you like|shall i|should i|let me know|feel free)\b|要我|需要我|要不要"
)
CAUSE = re.compile(
    r"(?i)\b(?:because|root cause|caused?|due to|the (?:\w+ )?(?:issue|problem|bug|reason|culprit)"
    r" (?:is|was)|turns out|so that|otherwise)\b|因为|因為|原因|由于|由於|导致|導致|根因|问题在|問題在|造成"
)
OUTCOME = re.compile(
    r"(?i)\b(?:fix(?:ed)?|added|removed|replaced|renamed|moved|changed|switched|implemented|created"
    r"|updated|deleted|reverted|resolved|raised|increased|reduced|solution|now|no longer|instead)\b"
    r"|修[复復好正]|解[决決]|[改换換][成为為用]|新增|添加|[删刪移]除|已经|已經|已[将將把]|[实實][现現]|不再"
)
DECISION = re.compile(
    r"(?i)\b(?:decided?|decision|chose|always|never|must|prefer|convention|from now on|remember"
    r"|default|recommend|we use|do not|don't)\b|[决決]定|[记記]住|以[后後]|一律|必[须須]|不要|[默預预][认認设設]|建[议議]"
)
# True when it was said, and of no use a day later.
STATUS = re.compile(
    r"(?i)\b(?:tests?|checks?|lint\w*|build|typecheck|ci)\b[^.]{0,30}\b(?:pass\w*|green|clean|succe\w+)\b"
    r"|\b(?:committed|pushed|working tree|pr created)\b|[测測][试試].{0,6}通[过過]|已提交"
)
ACKNOWLEDGEMENT = re.compile(
    r"(?i)\W*(?:(?:all |that )?(?:done|clean|fixed|good|makes sense|set)|got it|noted|understood|agreed"
    r"|sure|right|exactly|found it|i see|好的?|完成了?|明白了?|收到|搞定)\W*"
)
IDENTIFIER = re.compile(r"`[^`]+`|\w[_./]\w|[a-z][A-Z]|\d")


@dataclass(frozen=True)
class Passage:
    """A stretch of the prompt or the response. `worth` runs from 0 (narration) to 1."""

    in_prompt: bool
    start: int
    end: int
    text: str
    form: str
    worth: float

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
            worths = [_worth(line[start:end], form, in_prompt) for start, end in spans]
            # What is said on the way to a "Let me..." is a passing observation.
            discount = IN_PASSING if worths and not worths[-1] else 1
            for (start, end), worth in zip(spans, worths, strict=True):
                piece, worth = line[start:end], worth * discount
                passages.append(
                    Passage(in_prompt, position + start, position + end, piece, form, worth)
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


def _worth(text: str, form: str, in_prompt: bool) -> float:
    if form != "sentence":
        return {"code": 0.2, "row": 0.35, "heading": 0.25}[form]
    text = text.strip().replace("’", "'")
    if in_prompt:
        return 0.4 + 0.3 * bool(DECISION.search(text))
    cause = CAUSE.search(text)
    if NARRATION.match(text) and not cause:
        return 0.0
    if OFFER.search(text) or STATUS.search(text) or ACKNOWLEDGEMENT.fullmatch(text):
        return 0.1
    worth = 0.4 + 0.25 * bool(cause) + 0.2 * bool(OUTCOME.search(text))
    worth += 0.1 * bool(DECISION.search(text)) + 0.1 * bool(IDENTIFIER.search(text))
    return min(1.0, worth - 0.2 * text.endswith((":", "：", "?", "？")))
