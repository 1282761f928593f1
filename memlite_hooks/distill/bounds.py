"""Cut a turn's parts down to what is worth keeping. They must be joined and redacted first."""

import re
from collections.abc import Sequence

from memlite_hooks.base import limits
from memlite_hooks.base.records import TurnPart
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.distill import passages

# The most characters of a part's text. If a turn has too much, the first kinds are kept first.
TEXT_CHARS = {
    "refusal": 1_000,
    "answer": 1_000,
    "choice": 300,
    "plan": 3_000,
    "commit": 700,
    "failure": 300,
    "pull_request": 900,
    "message": 600,
    "subagent": 600,
    "ran": 200,
    "after": 0,
}
QUESTION_CHARS, COMMAND_CHARS, SAID_CHARS = 300, 200, 300
COMMANDS = ("cure", "first", "tried")
MOST_OF_A_KIND = 12
FENCED = re.compile(r"(?ms)^[ \t]*```.*?(?:^[ \t]*```[^\n]*|\Z)")
CHECKLIST = re.compile(r"(?im)^#+ *test(?:ing)? plan\b[^#]*")
LEAD_IN = re.compile(r"^(?:Based on my|Here(?:'s| is| are)|I now have|Now I have)\b|[:：]\W*$")
CONCLUSION = re.compile(
    r"(?im)^(?:#+ *|\*\*)\W{0,4}(?:(?:executive |overall |final |key )?(?:summary|conclusions?"
    r"|verdict|findings|root cause|recommendation|tl;dr)|结论|結論|总结|總結)\W*$"
)


def of(parts: Sequence[TurnPart], slack: int = 1) -> list[TurnPart]:
    """Bound the parts. With `slack` they were bounded before, and masks may have grown them."""
    kinds = list(TEXT_CHARS)

    def priority(place: int) -> tuple[int, bool]:
        part = parts[place]
        return kinds.index(part.kind) if part.kind in kinds else len(kinds), not part.cure

    kept: dict[int, TurnPart] = {}
    room = slack * limits.PART_CHARS
    for place in sorted(range(len(parts)), key=priority)[: slack * limits.PARTS]:
        part = parts[place] if slack > 1 else _essence(parts[place])
        size = sum(map(len, part.texts.values()))
        is_wanted = (part.texts or part.files) and part not in kept.values()
        has_place = sum(other.kind == part.kind for other in kept.values()) < MOST_OF_A_KIND
        if part.kind == "wrapper":
            kept[place] = part.model_copy(update={"text": part.text[: limits.STORED_PROMPT_CHARS]})
        elif is_wanted and has_place and size <= room:
            kept[place], room = part, room - size
    return [kept[place] for place in sorted(kept)]


def joined(part: TurnPart) -> TurnPart:
    """Put a part's question and commands on one line each, and unwrap a commit's message."""
    if part.kind not in TEXT_CHARS:
        return part
    fields = {name: one_line(getattr(part, name)) for name in ("about", *COMMANDS)}
    fields["text"] = _unwrapped(part.text) if part.kind == "commit" else part.text
    return part.model_copy(update=fields)


def _essence(part: TurnPart) -> TurnPart:
    if part.kind not in TEXT_CHARS:
        return part
    text, chars = part.text, TEXT_CHARS[part.kind]
    if len(text) > chars and part.kind in ("plan", "pull_request", "subagent"):
        text = re.sub(r"\n{2,}", "\n", CHECKLIST.sub("", FENCED.sub("", text)))
    if len(text) > chars and part.kind == "subagent":
        text = _conclusion(text)
    about = QUESTION_CHARS if part.kind in ("choice", "answer") else COMMAND_CHARS
    commands = {name: _cut(getattr(part, name), COMMAND_CHARS) for name in COMMANDS}
    commands["said"] = _cut(part.said, SAID_CHARS)
    fields = {"text": _cut(text.strip(), chars), "about": _cut(part.about, about)}
    return part.model_copy(update=fields | commands)


def _conclusion(report: str) -> str:
    """Start at a report's summary if it has one, and leave out the narration."""
    heading = CONCLUSION.search(report)
    rest = report[heading.end() :] if heading and report[heading.end() :].strip() else report
    found = passages.split("", "", rest[: 8 * TEXT_CHARS["subagent"]])
    return (
        "\n".join(
            p.text.strip()
            for p in found
            if p.is_prose and p.worth > 0.25 and not LEAD_IN.search(p.text)
        )
        or rest
    )


def _unwrapped(message: str) -> str:
    """Join the lines that a commit message's width has broken, so that its sentences are whole."""
    return re.sub(r"(?<=\S)\n *(?![-*#|\s]|\d+\. )", " ", message)


def _cut(text: str, chars: int) -> str:
    """Cut at the end of a line or a sentence if there is one near, or else between words."""
    if len(text) <= chars:
        return text
    whole = max(text.rfind(end, chars // 2, chars) for end in ("\n", ". ", "。"))
    space = text.rfind(" ", chars // 2, chars)
    return (
        text[: whole + 1].strip() if whole > 0 else f"{text[: space if space > 0 else chars - 1]}…"
    )
