"""Read a statement as what it affirms or denies. SessionStart imports this, so it stays light."""

import re
from functools import lru_cache

from memlite_hooks.base.text.layout import PINNED_DATE
from memlite_hooks.base.text.words import terms_of

# Of a longer text, the start says what it claims.
LONGEST = 600
SPARE_TERMS = 5

# Words that frame a statement, and are not what it is about.
FRAME = frozenset(
    """
    always never use uses used using remember decide decided decision chose agreed prefer switch
    switched switching changed move moved moving migrate migrated migrating replace replaced stop
    stopped longer anymore forward future rule project repo repository codebase team stick make
    pick picked adopt settled set avoid went keep directly straight
    """.split()
)
CHINESE_FRAME = re.compile(
    "记住|記住|以后|以後|今后|今後|从现在[起开]始?|從現在[起開]始?|现在|現在|一律|始终|始終|永远|永遠|总是|總是"
    "|绝对|絕對|决定|決定|确定|確定|最终|最終|定了|统一|統一|必须|必須|务必|務必|[这這]?[个個]?(?:项目|專案)|我们|我們"
    "|改用|改成|改为|改為|设为|設為|换成|換成|使用|采用|採用|[不别別]要?|禁止|[用都请請把是再]"
)
PREAMBLE = re.compile(
    r"from now on|从现在[起开]|從現在[起開]|^change of plans?|from here on|^in future"
    r"|^new (?:rule|convention)"
)
NEGATION = re.compile(
    r"\b(?:not|no|never|dont|stop(?:ped)?|avoid|without|dropp(?:ed|ing))\b|n't\b|[不别別没沒勿禁]"
)
# Stop words to the index, but they turn a statement around.
DIRECTIONS = frozenset("before after on off up down above below over under more less only".split())
LINKS = DIRECTIONS | {"to", "into", "from", "than", "then"}
NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split()
REASON = re.compile(
    r"[,，]? ?(?:\b(?:because|since|so that)\b|因为|因為|由于|由於| — ).*", re.DOTALL
)
_NAME = r"[^,，。;；]{1,40}?"
_END = r"(?=[,，。;；]|\.?$|\. | for | in | to | any ?more|了)"
REJECTED = re.compile(
    r"(?:instead of|rather than|, not|\band not|, never|(?<=\w) over|而不是|而非|，不要?再?用"
    rf"|代替|替代) ?(?:use |using )?({_NAME}){_END}"
    rf"|\bfrom (?!now\b|here\b)({_NAME})(?= to )|\breplac\w+ ({_NAME})(?= with )"
    rf"|[从從] ?({_NAME})(?= ?(?:改|换|換|迁|遷|切))"
    r"|(?:(?:no longer|stop(?:ped)?|don'?t|do not|never) (?:use|using)|scrap|drop|ditch(?:ing)?"
    r"|no more)"
    rf" ({_NAME})(?: any ?more)?[,;] (?=.*\b(?:use|now|instead|will be|go(?:ing)? with)\b)"
    rf"|(?:不要|别|別|不)再?用 ?({_NAME})(?=了?[，,] ?(?:[改要统統一律]{{0,2}}用|换|換))"
)
# Each reads a statement as: the subject has this value.
ASSIGNMENTS = [
    re.compile(pattern)
    for pattern in (
        r"\b(?:switch\w*|chang\w+|mov\w+|migrat\w+|set) (?P<subject>.+?) to (?P<value>.+)",
        r"\b(?:use|using|uses|with|chose|picked|adopt\w*|to|on|prefer) (?P<value>.+?)"
        r" (?:for|as) (?P<subject>.+)",
        r"^(?:for|in) (?P<subject>.+?),? (?:we |always |let's )*(?:use|prefer|(?:go"
        r"|went) with) (?P<value>.+)",
        r"^(?P<subject>.+?) (?:is|are|will be|runs on|listens on|lives in|runs at|has moved to"
        r"|moved to|changed to) (?!(?:going|using)\b)(?P<value>.+)",
        r"^(?P<subject>.*?)用 ?(?P<value>[ -~]+) ?(?:做|作为|作為|当|當|来|來)(?P<rest>.+)",
        r"^(?P<subject>.+?)(?:改用|改成|改为|改為|设为|設為|换成|換成|使用|是|用)(?P<value>.+)",
    )
]
ADDITION = re.compile(r"\b(?:also|too|as well|in addition|alongside)\b|也|还要|還要|同时|同時")
REVISION = re.compile(
    r"\b(?:now|instead|switch\w*|changed|moved|moving|migrat(?:ed|ing)|actually)\b|改|换|換|现在|現在"
)
STANDING = re.compile(r"\balways\b|始终|始終|总是|總是")
NAME_OR_IDENTIFIER = r"`[^`]+`|(?<=[^.:!?] )(?<!in )[A-Z]\w+|(?<=[^ -~])[A-Za-z]\w+|\w+[./_-]\w\S*"


class Claim:
    """What a statement affirms, or with `negated` denies, and what it turns down in passing."""

    def __init__(self, text: str, whole: bool) -> None:
        plain = PREAMBLE.sub("", text.replace("’", "'").replace("`", "").lower())
        if not whole:
            plain = REASON.sub("", plain)
        kept = re.sub("[a-z]+", _as_digit, REJECTED.sub("", plain))
        self.order = _terms(kept)
        self.terms = frozenset(self.order)
        self.negated = bool(NEGATION.search(kept))
        names = (name for match in REJECTED.finditer(plain) for name in match.groups() if name)
        self.rejected = frozenset(_terms(" ".join(names))) - self.terms
        match = next(filter(None, (pattern.search(kept) for pattern in ASSIGNMENTS)), None)
        parts = match.groupdict() if match else {}
        self.subject = frozenset(_terms(f"{parts.get('subject', '')} {parts.get('rest', '')}"))
        self.value = frozenset(_terms(parts.get("value", "")))
        # Whether it says "use this for that", and not "that is this".
        self.chooses = bool(match) and not re.search(r" is | are |是", kept)
        spoken = re.findall(r"[a-z]+", re.sub(r"settled on|decided on", "", kept))
        self.directions = [word for word in spoken if word in DIRECTIONS]
        # Its terms among the words that say which way they relate.
        self.sequence: list[str] = []
        for word in kept.split():
            self.sequence += [word] if word in LINKS else _terms(word)
        self.dates = re.findall(PINNED_DATE, kept)
        self.names = frozenset(terms_of(" ".join(re.findall(NAME_OR_IDENTIFIER, text))))
        self.adds = bool(ADDITION.search(plain))
        self.revises = bool(REVISION.search(plain))
        self.is_standing = bool(STANDING.search(plain))


@lru_cache(maxsize=20_000)
def read(text: str, whole: bool = False) -> Claim:
    """Read a statement as a claim. Unless it is read `whole`, its reason is left out."""
    return Claim(text[:LONGEST], whole)


def says_only(exchange: str, statements: str) -> bool:
    """Whether an exchange has little in it but these statements and a word of thanks."""
    return len(set(_terms(exchange)) - set(_terms(statements))) <= SPARE_TERMS


def without_dates(text: str) -> str:
    """Remove the days that were added after relative dates."""
    return re.sub(PINNED_DATE, "", text)


def _as_digit(word: re.Match[str]) -> str:
    return str(NUMBER_WORDS.index(word[0])) if word[0] in NUMBER_WORDS else word[0]


def _terms(text: str) -> list[str]:
    text = text if text.isascii() else CHINESE_FRAME.sub(" ", text)
    words = [w for w in without_dates(text).split() if w.lower().strip(".,:;!") not in FRAME]
    return list(dict.fromkeys(terms_of(" ".join(words))))
