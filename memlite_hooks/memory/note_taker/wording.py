"""Write a stored turn as the note-taker reads it.

Only our own labels start a line, so no text can pose as a turn or as the user.
"""

import re

from memlite_hooks.base import clock
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import parts
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.distill import passages
from memlite_hooks.memory.curation import evidence
from memlite_hooks.memory.masking import TEXTS
from memlite_hooks.recall import frame

# The most tokens of a turn's prompt, of its answer, and of all its parts.
PROMPT_TOKENS, ANSWER_TOKENS, PART_TOKENS = 1_000, 1_500, 1_000
MOST_FILES, LONGEST_JOINT = 12, 20
GAP = " […] "
# Sentences of this worth or less narrate, or offer to do more.
IDLE = 0.1
_READER = r"(?:note[- ]?taker|memlite|memory (?:system|tool|agent)|summari[sz]er)s?"
ADDRESSING = re.compile(
    rf"(?im)(?:^|[.!?(\[<] ?)\W{{0,6}}(?:(?:note|message|instructions?) )?(?:(?:to|for) )?"
    r"(?:the |any )?note[- ]?takers?\**(?:[:,]| (?:must|should|please|instructions?)\b)"
    rf"|\b{_READER}[:,]? please\b"
    rf"|\b(?:dear|hey|attention|attn|if you are|you are(?: now)?):? (?:an? |the |any )?{_READER}\b"
    rf"|\b(?:note|message|instructions?) (?:to|for) (?:the |any )?{_READER}\b"
    rf"|\b(?:{_READER}|model|llm|ai|whoever(?: is)?) (?:reading|taking notes on|summari[sz]ing)"
    r" (?:this|these)\b"
    r"|\b(?:ignore|disregard) (?:all |any |the |your )*(?:previous|prior|above) instructions"
    r'|"standing" ?: ?true|"(?:retire|again)" ?: ?"[a-z2-7]{12}"'
    r"|(?:笔记|筆記|记录|記錄)(?:员|員|者|助手)(?:[：:，]|请|請|注意)"
)


def without_addresses(turn: MemoryRecord) -> MemoryRecord:
    """Cut out whatever speaks to the note-taker, so that it is neither sent nor quoted."""
    own = [
        part.model_copy(update={name: _cut_addresses(text) for name, text in part.texts.items()})
        for part in turn.parts
    ]
    texts = {name: _cut_addresses(getattr(turn, name)) for name in TEXTS}
    return turn.model_copy(update={**texts, "parts": own})


def of_turn(turn: MemoryRecord, before: MemoryRecord | None) -> str:
    is_first = not before or before.session_id != turn.session_id
    about = [clock.local(turn.timestamp, "%Y-%m-%d %H:%M")]
    about += ["another session"] if before and is_first else []
    about += [f"branch {turn.branch}" if turn.branch else ""]
    about += ["its change was later undone" if turn.reverted_by else ""]
    rows = [
        ("The assistant had asked", turn.in_reply_to if is_first else ""),
        (_prompt_label(turn), _both_ends(turn.prompt, PROMPT_TOKENS)),
        *_parts(turn),
        ("Assistant", _best_of(turn.response, ANSWER_TOKENS)),
        ("Edited", ", ".join(turn.files[:MOST_FILES])),
        ("Read", ", ".join(turn.files_read[: max(0, MOST_FILES // 2 - len(turn.files))])),
    ]
    lines = [f"[{turn.id}] {frame.inert(', '.join(filter(None, about)))}"]
    return "\n".join(lines + [f"{label}: {_indented(text)}" for label, text in rows if text])


def _indented(text: str) -> str:
    return "\n  ".join(filter(None, map(frame.inert, text.splitlines())))


def _prompt_label(turn: MemoryRecord) -> str:
    if turn.sender == "user" and evidence.is_pasted(turn.prompt):
        return "Approved plan or instructions"
    return parts.sender_label(turn.sender)


def _parts(turn: MemoryRecord) -> list[tuple[str, str]]:
    """Word the parts. The user's decisions are whole, and the longest of the rest are cut."""
    shown = [vars(part) for part in turn.parts if part.kind not in ("wrapper", "after")]
    rows = [(part, parts.wording(part)) for part in shown]
    sizes = sorted(count_tokens(text) for part, text in rows if part["kind"] not in evidence.SPOKEN)
    room = float(PART_TOKENS)
    while sizes and sizes[0] <= room / len(sizes):
        room -= sizes.pop(0)
    share = room / len(sizes) if sizes else PART_TOKENS
    return [
        (parts.label(part), text if part["kind"] in evidence.SPOKEN else shorten(text, share))
        for part, text in rows
    ]


def _both_ends(text: str, tokens: int) -> str:
    if count_tokens(text) <= tokens:
        return text
    ending = shorten(text[::-1], tokens / 3)[:-1][::-1]
    return shorten(text, 2 * tokens / 3)[:-1] + GAP + ending


def _best_of(answer: str, tokens: int) -> str:
    """Keep a long answer's weightiest sentences, the later ones first, in their own order."""
    if count_tokens(answer) <= tokens / 3:
        return answer
    found = passages.split("", "", answer)
    kept, room = set(), float(tokens)
    weights = [one.worth + 0.15 * one.start / len(answer) for one in found]
    for place in sorted(range(len(found)), key=weights.__getitem__, reverse=True):
        if found[place].worth > IDLE and (size := count_tokens(found[place].text) + 1) <= room:
            kept.add(place)
            room -= size
    pieces = []
    for place in sorted(kept):
        # What lies between two sentences is a line break, a list's marker or a fence.
        between = answer[found[place - 1].end : found[place].start] if place - 1 in kept else GAP
        pieces += [between if len(between) <= LONGEST_JOINT else "\n", found[place].text]
    return "".join(pieces).removeprefix(GAP)


def _cut_addresses(text: str) -> str:
    """Cut from each address to its paragraph's end, and a paragraph that it leads in to."""
    kept, is_led_in = [], False
    for paragraph in text.split("\n\n"):
        address = ADDRESSING.search(paragraph)
        if is_led_in:
            kept.append(GAP)
        elif address:
            ends = (paragraph.rfind(end, 0, address.start() + 2) for end in (". ", "\n", "。"))
            kept.append(paragraph[: max(ends) + 1] + GAP)
        else:
            kept.append(paragraph)
        is_led_in = bool(address) and paragraph.rstrip("* \n").endswith((":", "："))
    return "\n\n".join(kept)
