"""A light English stemmer. A stem need not be a word; forms of one word just have to share it."""

from functools import lru_cache

IRREGULAR = dict(
    pair.split(":")
    for pair in """
    began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build
    came:come caught:catch children:child chose:choose chosen:choose drew:draw drawn:draw
    felt:feel forgot:forget forgotten:forget found:find gave:give given:give grew:grow held:hold
    hid:hide hidden:hide indices:index kept:keep knew:know known:know linter:lint
    linters:lint lost:lose made:make
    meant:mean met:meet paid:pay ran:run rebuilt:rebuild rewrote:rewrite rewritten:rewrite said:say
    saw:see seen:see sent:send shown:show sold:sell spent:spend taken:take taught:teach
    thought:think threw:throw thrown:throw told:tell took:take used:use using:use wrote:write
    written:write
    """.split()
)
# The first suffix that fits is replaced, if the letters before it are at least this many.
DERIVATIONS = (
    ("ification", "ify", 3),
    ("ization", "", 4),
    ("isation", "", 4),
    ("ation", "", 4),
    ("ator", "", 4),
    ("ate", "", 4),
    ("ize", "", 4),
    ("ise", "", 5),
    ("tion", "t", 3),
    ("ssion", "ss", 4),
    ("ment", "", 5),
    ("ness", "", 4),
    ("ency", "ent", 4),
    ("ence", "ent", 4),
    ("ally", "", 5),
    ("ly", "", 5),
    ("ure", "", 4),
)


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    if len(word) < 3 or not word.isascii() or not word.isalpha():
        return word
    word = _uninflected(IRREGULAR.get(word, word))
    for suffix, replacement, least in DERIVATIONS:
        if word.endswith(suffix) and len(word) - len(suffix) >= least:
            word = word[: -len(suffix)] + replacement
            break
    if len(word) > 3 and word[-1] == "y":
        return word[:-1] + "i"
    if len(word) > 3 and (word[-1] == "e" or (word[-1] == word[-2] and word[-1] != "s")):
        return word[:-1]
    return word


def _uninflected(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word[-1] == "s" and len(word) > 3 and not word.endswith(("ss", "us", "sis")):
        word = word[:-1]
    for suffix in ("ing", "ed"):
        root = word.removesuffix(suffix)
        if 3 <= len(root) < len(word) and not word.endswith("eed") and set(root) & set("aeiouy"):
            silent_e = root.endswith(("at", "iz", "ur", "is")) and root[-3] not in "aeo"
            return root + "e" if silent_e else root
    return word
