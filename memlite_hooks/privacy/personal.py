"""Personal data. Bounded patterns propose candidates, and Presidio's recognizers confirm them.

Presidio takes seconds to import, so text without a candidate never loads it. Its AnalyzerEngine
is not used: that downloads a language model, which then takes tools' names for people's.
"""

from __future__ import annotations

import re
import socket
import sys
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal

from memlite_hooks.privacy.masks import Span

if TYPE_CHECKING:
    from presidio_analyzer import EntityRecognizer

Check = Literal["email", "card", "iban", "ssn", "phone"]
PHONE_REGIONS = ("US", "GB", "DE", "FR", "CN", "TW", "JP", "IN", "BR", "AU")

# ASCII mode, because Chinese would otherwise count as part of a word.
EMAIL = re.compile(
    r"(?<![\w.+-])\w[\w.+'-]{0,63}(?:@|%40)(?:[\w-]{1,63}\.){1,6}[A-Za-z]{2,24}\b", re.A
)
NUMBER = re.compile(
    r"(?<![\w.+/#$-])[+(]{0,2}\d(?:\d|[ .-](?=[\d(])|\) ?-?|\(|/(?=\d{6})){6,28}[\dXx]"
    r"(?![\w/]|[.:-]\w)",
    re.A,
)
IBAN = re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b", re.A)
CARD = re.compile(
    r"(?:[3-6]\d|2[2-7])\d\d(?:\d{10,15}|([ -])\d{4,6}\1\d{4,5}(?:\1\d{4}(?:\1\d{3})?)?)"
)
SSN = re.compile(r"\d{3}([ -])\d\d\1\d{4}")
RESIDENT_ID = re.compile(r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]")
# Written in a way that other numbers seldom are.
PHONE = re.compile(
    r"\(?\+[1-9].{7,}|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[ .-]\d{4}"
    r"|1[3-9]\d([ -]?)\d{4}\1\d{4}"
    r"|\(?0[1-9]\d{0,3}\)?[ /-]\d{3,8}(?:[ -]\d{3,4})?|0[1-9](?:[ .]\d\d){4}"
)
PHONE_CUE = re.compile(
    r"(?i)phone|\btel\b|mobile|\bcell\b|\bfax|\bcall(?: \w+)? (?:at|on|me)|\bsms|whatsapp|\btext me"
    r"|reach \w+ (?:at|on)|contact|msisdn"
    r"|[电電][话話]|手[机機]|[联聯][系繫絡]|[号號][码碼]|短信|[简簡][讯訊]"
)
SSN_CUE = re.compile(r"(?i)ssn|social.?security|tax.?id")
NOT_A_CARD = re.compile(r"(?i)(?:id|seed|nonce|offset|hash|size|bytes)\W{0,4}$")
COUNTS = re.compile(
    r"(?i)(?:(?:\b|_)(?:build|version|size|id|count|total|bytes|timestamp|offset|seed|order|ticket|run|seen)"
    r"(?: ?code| number| no\.?)?(?: is| was)?\W{0,4}|[/-]\w+:|\bfrom \d{1,6} to )$"
)
UNIT = re.compile(
    r"(?i) ?(?:(?:bytes?|[kmg]i?b|b|[mnµ]?s|rows|records|items|tokens|lines|requests|files)\b"
    r"|[筆笔条條行字])"
)
USUAL_ENDINGS = frozenset("com org net edu gov info biz dev app example email mail online".split())
NOBODY = ("git@", "noreply@", "no-reply@", "user@example.", "you@example.", "name@example.")
NOT_A_MAILBOX = re.compile(r"(?:://|\b(?:ssh|scp|sftp|rsync|mosh)(?: -\S+(?: \S+)??)* )$")


def find(text: str) -> Iterator[Span]:
    if "@" in text or "%40" in text:
        for match in EMAIL.finditer(text):
            if _is_mailbox(match[0], _before(text, match), _after(text, match)):
                yield (*match.span(), "email")
    for match in IBAN.finditer(text):
        for start, end in _recognise("iban", match[0]):
            yield match.start() + start, match.start() + end, "iban"
    for match in NUMBER.finditer(text):
        yield from _in_number(match[0], match.start(), _before(text, match), _after(text, match))


def _after(text: str, match: re.Match[str]) -> str:
    return text[match.end() : match.end() + 16]


def _before(text: str, match: re.Match[str]) -> str:
    return text[max(0, match.start() - 50) : match.start()]


def _is_mailbox(address: str, before: str, after: str) -> bool:
    machine = address.lower().startswith(NOBODY) or after.startswith((":/", ":~"))
    # OpenSSH names its ciphers like addresses, and `\n@CLAUDE.md` is a file.
    machine |= address.endswith(("@openssh.com", "@libssh.org", ".md"))
    if machine or NOT_A_MAILBOX.search(before) or _is_product(address, before, after):
        return False
    return bool(_recognise("email", address.replace("%40", "@")))


def _is_product(address: str, before: str, after: str) -> bool:
    """Whether it multiplies matrices, as in `W@x.data`: many attributes are domains too."""
    local, _, domain = address.partition("@")
    name, _, ending = domain.rpartition(".")
    if len(ending) == 2 or ending.lower() in USUAL_ENDINGS or "." in name:
        return False
    is_in_code = before.rstrip().endswith(("=", "+", "*", "return")) or after.startswith(("(", "["))
    return is_in_code or len(name) < 3 or (len(local) < 3 and local != local.lower())


def _in_number(number: str, start: int, before: str, after: str) -> Iterator[Span]:
    digits = sum(map(str.isdigit, number))
    end = start + len(number)
    card = CARD.match(number.lstrip("("))
    if RESIDENT_ID.fullmatch(number) and _has_resident_checksum(number):
        yield start, end, "national_id"
    elif card and not NOT_A_CARD.search(before) and _recognise("card", card[0]):
        first = start + number.index(card[0])
        yield first, first + len(card[0]), "card"
    elif SSN.fullmatch(number) or (digits == 9 and SSN_CUE.search(before)):
        if SSN_CUE.search(before) or _recognise("ssn", number):
            yield start, end, "national_id"
    elif 8 <= digits <= 15 and not re.match(r"\d{4}-\d\d-\d\d|(?:\d{1,3}\.){3}\d{1,3}$", number):
        phone = number if ")" in number else number.removeprefix("(")
        is_count = not any(mark in number for mark in " ()") and (
            COUNTS.search(before) or UNIT.match(after)
        )
        if not is_count and _is_phone(phone, digits, before):
            yield end - len(phone), end, "phone"


def _is_phone(number: str, digits: int, before: str) -> bool:
    cued = bool(PHONE_CUE.search(before))
    if not PHONE.fullmatch(number):
        grouped = digits >= 10 and not number.isdigit()
        return cued and (grouped or bool(_recognise("phone", number)))
    # A number in an unassigned range is still one when it is written with + or brackets.
    evident = cued or (digits >= 10 and not number.isdigit() and number[0] in "+(")
    return evident or bool(_recognise("phone", number))


def _has_resident_checksum(number: str) -> bool:
    """Check ISO 7064 MOD 11-2, which Chinese resident ids use."""
    digits = [10 if digit in "Xx" else int(digit) for digit in number]
    return sum(digit * 2**power for power, digit in enumerate(reversed(digits))) % 11 == 1


def _recognise(kind: Check, candidate: str) -> list[tuple[int, int]]:
    recognizer = _recognizers()[kind]
    results = recognizer.analyze(candidate, recognizer.supported_entities, None)  # type: ignore[arg-type]
    return [(result.start, result.end) for result in results]


def _import_urllib3_without_a_socket() -> None:
    """Import urllib3 before Presidio does, and stop it from binding a socket to probe for IPv6."""
    if "urllib3" not in sys.modules:
        supported, socket.has_ipv6 = socket.has_ipv6, False
        try:
            from urllib3.util import connection
        finally:
            socket.has_ipv6 = supported
        connection.HAS_IPV6 = supported


@cache
def _recognizers() -> dict[Check, EntityRecognizer]:
    _import_urllib3_without_a_socket()
    from presidio_analyzer import Pattern
    from presidio_analyzer import predefined_recognizers as stock
    from tldextract import TLDExtract

    # The stock check would fetch the list of domain suffixes.
    split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None)

    class OfflineEmailRecognizer(stock.EmailRecognizer):
        def validate_result(self, pattern_text: str) -> bool:
            return bool(split_domain(pattern_text).fqdn) or pattern_text.endswith(".example")

    whole = [Pattern("candidate", r".+", 0.5)]
    return {
        "email": OfflineEmailRecognizer(patterns=whole),
        "card": stock.CreditCardRecognizer(patterns=whole),
        "iban": stock.IbanRecognizer(),
        "ssn": stock.UsSsnRecognizer(),
        "phone": stock.PhoneRecognizer(supported_regions=PHONE_REGIONS),
    }
