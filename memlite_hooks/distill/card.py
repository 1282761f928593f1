"""The four-field card: what was asked, how it ended, and the words to find it by."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from memlite_hooks.distill import entities
from memlite_hooks.distill.passages import CAUSE, OUTCOME, Passage
from memlite_hooks.text.stem import stem
from memlite_hooks.text.unicode import count_tokens, shorten
from memlite_hooks.text.words import analyse, terms_of

CORE_TOKENS, CONTEXT_TOKENS = 15, 20
MOST_TAGS, MOST_ENTITIES = 8, 4
# Words that any programming conversation uses.
GENERIC = frozenset(
    terms_of(
        """
        add update change fix file code use make check run see look work new first last next like
        right line function test create remove implement issue problem current existing following
        call case way two three summary done set show pass read write keep try take give know
        think correct specific actual properly simple value result return find based include
        ensure provide start end sure part type name user src com https http users dev true false
        """
    )
)
PLEASANTRY = re.compile(
    r"(?i)^(?:(?:ok(?:ay)?|so|now|also|and|hey|hi|great|good|thanks|done|please|yes|well"
    r"|(?:can|could|would|will) (?:you|we)|i(?: want| need|'d like| would like)(?: you)? to|let'?s)"
    r"[\s,.!:—-]+|请问?|請問?|帮我|幫我|麻烦|麻煩)+"
)
MARKUP = re.compile(r"\*\*|`|\[Image #\d+\]|(?<![\w:/])(?:[~.]?/?[\w.@-]{1,60}/){2,12}(?=[\w.-])")


@dataclass(frozen=True)
class Card:
    core: str
    context: str
    tags: list[str]
    entities: dict[str, str]


def make(passages: Sequence[Passage], files: Sequence[str]) -> Card:
    weights, spellings = _keywords(passages)
    asked = [p for p in passages if p.in_prompt]
    answered = [p for p in passages if not p.in_prompt]
    request = _best(asked, weights, CORE_TOKENS)
    core = shorten(request or _best(answered, weights, CORE_TOKENS), CORE_TOKENS)
    context = _context(answered or asked, weights, core)

    # Labels spend what room there is on words that the two sentences lack.
    size = sum(count_tokens(passage.text) for passage in passages)
    room = min(22.0, 6 + size / 45)
    shown = set(terms_of(f"{core} {context}"))
    named = _fit(entities.extract(passages, files), room * 0.45)
    shown.update(terms_of(" ".join(named)))
    room -= count_tokens(" ".join(named))
    ranked = sorted(weights, key=lambda term: (term in shown, -weights[term]))
    tags: list[str] = []
    for term in ranked[:MOST_TAGS]:
        room -= count_tokens(spellings[term]) + 0.25
        if tags and (room < 0 or term in shown):
            break
        tags.append(spellings[term])
    return Card(core, context, tags, named)


def _keywords(passages: Sequence[Passage]) -> tuple[dict[str, float], dict[str, str]]:
    """Weigh each stem by how often and where it was said, and remember a word for it."""
    counts: dict[str, float] = Counter()
    spellings: dict[str, str] = {}
    asked, answered = set(), set()
    for passage in passages:
        for word in dict.fromkeys(analyse(passage.text)[0]):
            term = stem(word)
            if term not in GENERIC:
                spellings.setdefault(term, word)
                counts[term] += 0.3 + passage.worth + 0.3 * (passage.form == "heading")
                (asked if passage.in_prompt else answered).add(term)
    both = asked & answered
    weights = {term: math.log1p(n) * (1.5 if term in both else 1) for term, n in counts.items()}
    return weights, spellings


def _tidy(text: str) -> str:
    text = " ".join(MARKUP.sub("", text).split()).strip("|: ")
    return PLEASANTRY.sub("", text) or text


def _best(passages: Sequence[Passage], weights: dict[str, float], tokens: float) -> str:
    """The passage whose opening says most about the subject."""

    def merit(passage: Passage) -> float:
        opening = set(terms_of(shorten(_tidy(passage.text), tokens)))
        return (1 + sum(weights.get(term, 0) for term in sorted(opening))) * passage.worth

    prose = [passage for passage in passages if passage.is_prose or passage.form == "heading"]
    return _tidy(max(prose or passages, key=merit).text) if passages else ""


def _context(passages: Sequence[Passage], weights: dict[str, float], core: str) -> str:
    """The cause and the fix where there are both, or else the most telling sentences."""
    known = set(terms_of(core))
    weights = {term: weight * (0.4 if term in known else 1) for term, weight in weights.items()}
    left = [p for p in passages if p.worth and shorten(_tidy(p.text), CORE_TOKENS) != core]
    first = _best(left, weights, CONTEXT_TOKENS)
    left = [p for p in left if p.is_prose and p.worth >= 0.4 and _tidy(p.text) != first]
    explains = CAUSE.search(first)
    partners = [p for p in left if (OUTCOME if explains else CAUSE).search(p.text)]
    if not partners and count_tokens(first) > CONTEXT_TOKENS / 2:
        return shorten(first, CONTEXT_TOKENS)
    second = _best(partners or left, weights, CONTEXT_TOKENS / 2)
    share = CONTEXT_TOKENS * 0.65
    return " ".join(shorten(sentence, share) for sentence in (first, second) if sentence)


def _fit(found: dict[str, str], tokens: float) -> dict[str, str]:
    kept: dict[str, str] = {}
    for name in list(found)[:MOST_ENTITIES]:
        tokens -= count_tokens(name) + 0.25
        if len(kept) < 3 or tokens >= 0:
            kept[name] = found[name]
    return kept
