"""Whether one fact repeats another, replaces it, or has nothing to do with it."""

import re
from functools import lru_cache

from memlite_hooks.text.stem import stem
from memlite_hooks.text.words import terms_of

REPEATS, REPLACES = "repeats", "replaces"
# Of a longer text, the start says what it claims.
LONGEST = 600
SPARE_TERMS = 5
PINNED_DATE = r" \((?:week of )?\d{4}-\d\d(?:-\d\d)?\)"

# Words that frame a statement, and are not what it is about.
FRAME = frozenset(
    terms_of(
        """
        always never use used remember decide decided decision chose agreed prefer switch changed
        move migrate replace stop longer anymore forward future rule project repo repository
        codebase team stick make pick adopt settled set avoid
        """
    )
)
CHINESE_FRAME = re.compile(
    "记住|記住|以后|以後|今后|今後|从现在[起开]始?|现在|現在|一律|始终|始終|永远|永遠|总是|總是|决定|決定|统一|統一|必须|必須"
    "|[这這]?[个個]?(?:项目|專案)|我们|我們|改用|改成|改为|改為|换成|換成|使用|采用|採用|[不别別]要?再?|禁止|[用都请請把是]"
)
NEGATION = re.compile(
    r"\b(?:not|no|never|stop(?:ped)?|avoid|without|dropped)\b|n't\b|[不别別没沒勿禁]"
)
# Stop words to the index, but they turn a statement around.
DIRECTIONS = frozenset("before after on off up down above below over under more less only".split())
OPPOSITES = [
    {"before", "after"},
    {"on", "off"},
    *({stem(a), stem(b)} for a, b in [("enable", "disable")]),
]
REASON = re.compile(
    r"[,，]? ?(?:\b(?:because|since|so that)\b|因为|因為|由于|由於| — ).*", re.DOTALL
)
_NAME = r"[^,，。;；]{1,40}?"
_END = r"(?=[,，。;；]|\.?$|\. | for | in | to | any ?more|了)"
REJECTED = re.compile(
    r"(?:instead of|rather than|, not|\band not|, never|(?<=\w) over|而不是|而非|，不要?再?用"
    rf"|代替|替代) ?(?:use |using )?(?P<a>{_NAME}){_END}"
    rf"|\bfrom (?!now\b|here\b)(?P<b>{_NAME})(?= to )|\breplac\w+ (?P<c>{_NAME})(?= with )"
    rf"|从 ?(?!现在)(?P<d>{_NAME})(?= ?(?:改|换|換|迁|遷|切))"
    r"|(?:no longer|stop(?:ped)?|don't|do not|never) (?:use"
    rf"|using) (?P<e>{_NAME})(?=(?: any ?more)?[,;] (?:use|we use|go with) )"
    rf"|(?:不要|别|別|不)再?用 ?(?P<f>{_NAME})(?=了?[，,] ?(?:改用|要用|用|换))"
)
# Each reads a statement as: the subject has this value.
ASSIGNMENTS = [
    re.compile(pattern)
    for pattern in (
        r"\b(?:switch\w*|chang\w+|mov\w+|migrat\w+|set) (?P<subject>.+?) to (?P<value>.+)",
        r"\b(?:use|using|uses|with|chose|picked|adopt\w*|to|on|prefer) (?P<value>.+?) (?:for"
        r"|as) (?P<subject>.+)",
        r"^(?:for|in) (?P<subject>[^,]+), .*?\b(?:use|prefer|go with) (?P<value>.+)",
        r"^(?P<subject>.+?) (?:is|are|runs on|listens on|lives in|moved to|changed to) (?!(?:going"
        r"|using)\b)(?P<value>.+)",
        r"^(?P<subject>.*?)用 ?(?P<value>[ -~]+) ?(?:做|作为|作為|当|當|来|來)(?P<rest>.+)",
        r"^(?P<subject>.+?)(?:改用|改成|改为|改為|换成|換成|使用|是|用)(?P<value>.+)",
    )
]
ADDITION = re.compile(r"\b(?:also|too|as well|in addition|alongside)\b|也|还要|還要|同时|同時")
REVISION = re.compile(
    r"\b(?:now|instead|switch\w*|changed|moved|migrat\w+|actually)\b|改|换|換|现在|現在"
)
# A project picks one of each group, so naming another is a change even with no subject given.
RIVALS = [
    frozenset(terms_of(group))
    for group in (
        "npm pnpm yarn bun",
        "pip uv poetry pipenv",
        "jest vitest mocha",
        "pytest unittest",
        "tabs spaces",
        "maven gradle",
        "webpack vite",
        "eslint biome",
        "flake8 ruff",
        "black ruff",
    )
]


class Claim:
    """What a statement affirms, or with `negated` denies, and what it turns down in passing."""

    def __init__(self, text: str, whole: bool) -> None:
        plain = text.replace("’", "'").replace("`", "").lower()
        plain = plain if whole else REASON.sub("", plain)
        kept = REJECTED.sub("", plain)
        self.terms = _terms(kept)
        self.negated = bool(NEGATION.search(kept))
        names = (name for match in REJECTED.finditer(plain) for name in match.groups() if name)
        self.rejected = _terms(" ".join(names)) - self.terms
        match = next(filter(None, (pattern.search(kept) for pattern in ASSIGNMENTS)), None)
        parts = match.groupdict() if match else {}
        self.subject = _terms(f"{parts.get('subject', '')} {parts.get('rest', '')}")
        self.value = _terms(parts.get("value", ""))
        # Numbers, directions and dates, in order.
        spoken = re.findall(r"[a-z]+|\d+", without_dates(kept).replace("now on", ""))
        self.particulars = [word for word in spoken if word in DIRECTIONS or word.isdigit()]
        self.particulars += re.findall(PINNED_DATE, kept)
        self.adds = bool(ADDITION.search(plain))
        self.revises = bool(REVISION.search(plain))


@lru_cache(maxsize=20_000)
def read(text: str, whole: bool = False) -> Claim:
    """Unless it is read `whole`, the reason that a statement gives is no part of it."""
    return Claim(text[:LONGEST], whole)


def says_only(exchange: str, statements: str) -> bool:
    """Whether an exchange has little in it but these statements and a word of thanks."""
    return len(_terms(exchange) - _terms(statements)) <= SPARE_TERMS


def without_dates(text: str) -> str:
    """As it was said, without the days that its relative dates meant."""
    return re.sub(PINNED_DATE, "", text)


def relation(newer: Claim, older: Claim) -> str | None:
    if not newer.terms or not older.terms:
        return None
    same_side = newer.negated == older.negated
    if newer.terms == older.terms:
        if not same_side:
            return REPLACES
        if (newer.particulars, newer.value or older.value) == (
            older.particulars,
            older.value or newer.value,
        ):
            return REPEATS
        differing = set(newer.particulars) ^ set(older.particulars)
        return REPLACES if differing in OPPOSITES or any("(" in p for p in differing) else None
    if newer.adds:
        return None
    if newer.negated:
        # "Do not use Redis any more" ends every use of it, and "not for sessions" only that one.
        return REPLACES if not older.negated and _is_named(newer.terms, older) else None
    if older.negated:
        return REPLACES if not newer.subject and _is_named(older.terms, newer) else None
    return REPLACES if _changes(newer, older) else None


def related_terms(claim: Claim) -> frozenset[str]:
    """Any fact that this one can repeat or replace holds one of these."""
    return claim.terms.union(claim.rejected, *(group for group in RIVALS if group & claim.terms))


def _is_named(terms: frozenset[str], claim: Claim) -> bool:
    return terms <= claim.terms and (
        len(claim.terms) <= len(terms) + 1 or (bool(claim.value) and claim.value <= terms)
    )


def _changes(newer: Claim, older: Claim) -> bool:
    """Both affirm something, and they cannot both hold."""
    other_subject = newer.subject and older.subject and newer.subject.isdisjoint(older.subject)
    if (
        newer.rejected
        and not other_subject
        and _is_named(newer.rejected | (newer.subject & older.terms), older)
    ):
        return True
    gained, lost = newer.terms - older.terms, older.terms - newer.terms
    if not gained or not lost:
        return False
    if newer.subject and newer.subject == older.subject:
        return max(len(newer.value), len(older.value)) <= (6 if newer.revises else 3)
    if any(gained | lost <= group for group in (*RIVALS, *OPPOSITES)):
        return True
    if (
        newer.revises
        and not other_subject
        and any(gained & group and lost & group for group in RIVALS)
    ):
        return not newer.subject or bool(older.subject)
    # One number in the same sentence, as in "wrap lines at 100".
    numbers = all(term[0].isdigit() for term in gained | lost)
    return (
        numbers
        and len(gained) == len(lost) == 1
        and len(newer.terms) > 1
        and not (gained & newer.subject)
    )


def _terms(text: str) -> frozenset[str]:
    text = text if text.isascii() else CHINESE_FRAME.sub(" ", text)
    return frozenset(terms_of(without_dates(text))) - FRAME
