"""What the assistant reports: a choice with its reason, a convention, a catch, where things are."""

import re
from collections.abc import Iterator, Sequence

from memlite_hooks.distill.facts import wording
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.distill.passages import Passage

# For each type: words of which every match holds one, as they are far quicker to look for.
STATEMENTS = {
    "decision": (
        "decid|decision|went with|chose|opted|settled|deliberate|on purpose|by design|rather than"
        "|instead of|定|刻意|最终|最終",
        r"^(?:design )?decision: |^we(?:'ve| have)? (?:decided|went with|chose|settled on)\b"
        r"|^i(?:'ve| have)? (?:decided|went with|chose|opted)\b.*\b(?:because|since|so|over"
        r"|instead of|rather than|since|to avoid|for)\b"
        r"|^(?:i )?(?:placed|put|kept) .*\bsince\b|^i (?:used|kept|put|made) .*\b(?:rather than"
        r"|instead of)\b.*\b(?:because|since|so that|to avoid)\b"
        r"|(?<!not )\b(?:deliberately|on purpose|by design)\b.*(?:\b(?:because|since|so)\b|[:—(])"
        r"|^(?:我们|我們|最终|最終)?(?:决定|決定)(?:用|使用|采用|採用|不)|^最[终終](?:采用|採用|选|選)|刻意不",
    ),
    "pattern": (
        "convention|pattern|例|定是|范|範|做法",
        r"^(?:the |our )?(?:\w+(?:'s)? ){0,3}(?:convention|pattern)(?: (?:here|in this \w+"
        r"|for [\w` ]{3,30}))? is(?: to| that|:)? "
        r"|^(?:every|each|all) [\w` ]{3,30} follows? (?:the same|one) (?:pattern|convention): "
        r"|统一的做法是|統一的做法是"
        r"|^by convention\b|^(?:\w+ )?convention: |^pattern: |(?:惯例|慣例|约定|約定|规范|規範)是",
    ),
    "insight": (
        "turns out|gotcha|takeaway|注意的是|insight|lesson|support|no way|by default|expects|支|原"
        "|其",
        r"^(?:it )?turns out\b|^(?:the |one |a )?(?:key )?(?:gotcha|insight"
        r"|takeaway|lesson(?: learned)?)(?: here)?(?::| is)"
        r"|^(?:note that )?[\w`/ .'-]{2,40} (?:(?:doesn't|does not|don't|do not) support"
        r"|only supports?|has no way to) "
        r"|\b(?:enables|disables|ignores|caches|buffers|uses|treats) [^,]{3,40} by default, (?:so"
        r"|meaning|which) "
        r"|^[\w`/ .-]{2,30} ?不支[持援]|^值得注意的是|^原来|^原來|[发發][现現].{2,20}其[实實]",
    ),
    "architecture": (
        "live|stored in|responsible|consists|split into|moved|extracted|组成|組成|source of truth"
        "|entry point|architecture|责|責|集中在",
        r"^(?:the |all )?[\w`/ ,.'-]{2,70} (?:(?:now )?lives? in `|(?:is|are) (?:now )?stored in "
        r"|is responsible for |consists of "
        r"|(?:is|as) (?:now )?the (?:single |only |main |primary )?(?:source of truth"
        r"|entry point)(?: for |\.))"
        r"|^(?:the )?architecture(?::| is) |^[^，,]{2,24}(?:负责|負責).{6}"
        r"|^(?:moved|extracted) .{3,80} (?:to|into) (?:a shared (?:\w+ )?(?:in |at )?)?`x`(?:\."
        r"|,? (?:so|as|for) )|^.{2,12}由.{4,40}[组組]成|^the [\w` ]{2,30} is split into \w+ \w+: "
        r"|(?:所有|都).{0,20}集中在 ?`",
    ),
}
_PATTERNS = {name: re.compile(pattern) for name, (_, pattern) in STATEMENTS.items()}
_HINTS = [(hint, name) for name, (hints, _) in STATEMENTS.items() for hint in hints.split("|")]
# A proposal, or the state of things that the turn is about to change.
UNSETTLED = re.compile(
    r"\b(?:should|will|let me|once|currently|still|needs?|recommend\w*|suggest\w*|problem|bug)\b"
    r"|'ll |建议|建議|我会|我會|可以"
)
FEWEST_TERMS = 4


def find(answer: Sequence[Passage]) -> Iterator[Found]:
    """Yield the facts that an answer reports, the last said first."""
    whole = "\n".join(passage.text for passage in answer).lower()
    hints = [(hint, name) for hint, name in _HINTS if hint in whole]
    for place, passage in reversed(list(enumerate(answer))):
        lower = passage.text.lower()
        hinted = [name for hint, name in hints if hint in lower]
        text = wording.assertion(passage) if hinted else ""
        if not text:
            continue
        plain = wording.lowered(text)
        without_idioms = plain.removeprefix("it turns").replace("here is", "")
        if wording.POINTER.search(without_idioms) or UNSETTLED.search(plain):
            continue
        kind = next((name for name in hinted if _PATTERNS[name].search(plain)), None)
        # On the way to a change, how things are is about to be how they were.
        in_flux = kind == "architecture" or "insight" in plain
        if in_flux and place < wording.start_of_report(answer):
            continue
        if kind and wording.substance(text) >= FEWEST_TERMS:
            yield Found(f"answer/{place}", kind, text)
