"""Tell the subject of a prompt from its small words, in a language that we have no list for.

Small words are short, and turn up whatever the subject. Those of a request stay in the request,
whereas the answer takes up its subject.
"""

from collections.abc import Collection, Mapping

from memlite_hooks.base.text import layout
from memlite_hooks.base.text.sizes import is_wide
from memlite_hooks.base.text.stopwords import STOP_WORDS
from memlite_hooks.base.text.words import chunks_of

FEWEST_WORDS = 4
# English has more of its own stop words than this, and fewer words that the model does not know.
MOST_ENGLISH, LEAST_UNKNOWN = 0.2, 0.3
# Shorter English stop words are words of many other languages too.
SHORT_BUT_ENGLISH = ("it", "of", "if", "we")
# Two forms of a word mostly start alike.
STEM_LETTERS = 5
# What a term counts for, by where the memory has it.
IN_BOTH, IN_ANSWER, IN_PROMPT = 1.0, 0.7, 0.1
# A fact has no request beside it to show which of its words are its subject.
IN_FACT = 0.5
# A term that most memories in the language hold counts for this much, once there are a few.
WIDESPREAD, FEWEST_HOLDERS = 0.3, 3
# The share of a prompt's weight that a memory on its subject has.
LEAST_SUPPORT = 0.2


def is_foreign(text: str, words: Collection[str], known: Collection[str]) -> bool:
    """Whether a prompt is neither English nor Chinese. The model has `known` as whole words."""
    wide = [letter for letter in text if is_wide(letter)]
    if wide:
        return 4 * sum(not "\u3400" <= letter <= "\u9fff" for letter in wide) > len(wide)
    # Names from code are in no language.
    plain = [c.lower() for c in chunks_of(text) if c[1:].islower() or not c.isascii()]
    plain = [word for word in plain if word.isalpha() or not word.isascii()]
    english = sum(w in STOP_WORDS and (len(w) > 2 or w in SHORT_BUT_ENGLISH) for w in plain)
    unknown = sum(not word.isascii() or (word in words and word not in known) for word in plain)
    size = len(plain)
    return (
        size >= FEWEST_WORDS and english < MOST_ENGLISH * size and unknown >= LEAST_UNKNOWN * size
    )


def tellingness(terms: Collection[str], holders: Mapping[str, int]) -> dict[str, float]:
    """Rate how much each of a prompt's terms says of its subject, from 0 to 1."""
    mean = sum(map(len, terms)) / max(1, len(terms))
    # The commonest is in about every memory of the language.
    most = max(holders.values(), default=0)
    rates = {}
    for term in terms:
        # Japanese writes its endings and particles in hiragana.
        endings = sum("\u3040" <= letter <= "\u309f" for letter in term) / len(term)
        rates[term] = (min(1.0, len(term) / mean) * (1 - endings)) ** 3
        if most >= FEWEST_HOLDERS and 2 * holders.get(term, 0) > most:
            rates[term] *= WIDESPREAD
    return rates


def is_about(telling: Mapping[str, float], terms: str, passages: bytes = b"") -> bool:
    """Whether a memory with these terms is on the prompt's subject."""
    in_prompt = [
        bool(flags & layout.IN_PROMPT) for *_, flags in layout.PASSAGE.iter_unpack(passages)
    ]
    asked: set[str] = set()
    answered: set[str] = set()
    for number, line in enumerate(terms.split(layout.BREAK)):
        is_asked = in_prompt[number : number + 1] == [True]
        (asked if is_asked else answered).update(term[:STEM_LETTERS] for term in line.split())
    support, alone = 0.0, IN_ANSWER if asked else IN_FACT
    for term, rate in telling.items():
        start = term[:STEM_LETTERS]
        if start in answered:
            support += rate * (IN_BOTH if start in asked else alone)
        elif start in asked:
            support += rate * IN_PROMPT
    return support >= LEAST_SUPPORT * sum(telling.values())
