"""What a classifier sees of a sentence: its words, their pairs, and how it starts and ends."""

import re
from itertools import pairwise

from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.base.text.stem import stem

# Which name, path or number it is says nothing of the kind of sentence.
PLACEHOLDERS = [
    (re.compile(r"`[^`]*`"), " _name "),
    (re.compile(r"\"[^\"]*\"|“[^”]*”|「[^」]*」"), " _quote "),
    (re.compile(r"(?<![a-z])https?://\S+"), " _link "),
    (re.compile(r"(?a)(?<![\w@./-])[\w@./-]*?(?:\w[_./]\w|[a-z][A-Z])[\w./-]*"), " _name "),
    (re.compile(r"\d+"), " _number "),
]
TOKEN = re.compile(r"[a-z_]+|[^\s\x00-\x7f]|[?!:,;(—]")
LONGEST = 400


def of(sentence: str) -> set[str]:
    text = sentence[:LONGEST].replace("**", "").replace("’", "").replace("'", "")
    for pattern, placeholder in PLACEHOLDERS:
        text = pattern.sub(placeholder, text)
    tokens = TOKEN.findall(text.lower())
    found = {*tokens, *map(" ".join, pairwise(["^", *tokens, "$"]))}
    words = [token for token in tokens if len(token) > 4 and token[0] != "_"]
    found.update(f"{stem(word)}~" for word in words)
    found.update(f"~{word[-3:]}" for word in words)
    found.add("^ " + " ".join(tokens[:2]))
    found.add("^~" + "".join(tokens[:1])[-2:])
    found.add(f"size {int(count_tokens(sentence)).bit_length()}")
    return found
