"""Text as it really arrives: odd encodings, broken characters, any length."""

from __future__ import annotations

import re

from memlite_hooks import limits
from memlite_hooks.errors import InputError

ESCAPE_SEQUENCE = r"\x1b(?:\[[0-9;:?]{0,40}[@-~]|\][^\x07\x1b\n]{0,300}(?:\x07|\x1b\\))"
# Controls but tab and newline, zero-width and direction marks, and halves of surrogate pairs.
INVISIBLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
# Counting UTF-8 lead bytes is far quicker than looking at each character.
NOT_WIDE_LEADS = bytes([*range(0xE4), *range(0xEE, 0x100)])
KANA_LEADS = (b"\xe3\x81", b"\xe3\x82", b"\xe3\x83")
WIDE_ENCODINGS = {b"\xff\xfe": "utf-16", b"\xfe\xff": "utf-16"}


def clean(text: str) -> str:
    """Make text safe to store and to print, with nothing hidden inside a word."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(INVISIBLE, "", re.sub(ESCAPE_SEQUENCE, "", text))


def decode(data: bytes) -> str:
    """Decode a file as an editor or PowerShell may have saved it."""
    try:
        return data.decode(WIDE_ENCODINGS.get(data[:2], "utf-8")).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8, so save the file as UTF-8") from None


def decode_leniently(data: bytes) -> str:
    return data.decode(WIDE_ENCODINGS.get(data[:2], "utf-8"), "replace").removeprefix("\ufeff")


def read_text_file(path: str) -> str:
    with open(path, "rb") as file:
        data = file.read(limits.SETTINGS_FILE_BYTES + 1)
    if len(data) > limits.SETTINGS_FILE_BYTES:
        raise InputError(f"it is larger than the limit of {limits.SETTINGS_FILE_BYTES:,} bytes")
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")


def is_wide(character: str) -> bool:
    """Whether this is Chinese, Japanese or Korean. A regex range of them compiles too slowly."""
    return "\u3040" <= character <= "\u9fff" or "\uac00" <= character <= "\ud7af"


def count_tokens(text: str) -> float:
    """Estimate a model's tokens: one per wide character, one per four others."""
    wide = 0
    if not text.isascii():
        data = text.encode(errors="replace")
        wide = len(data.translate(None, NOT_WIDE_LEADS)) + sum(map(data.count, KANA_LEADS))
    return wide + (len(text) - wide) / 4


def shorten(text: str, tokens: float) -> str:
    """Cut text to about this many tokens, between words where there are any."""
    if count_tokens(text[: int(tokens * 4) + 1]) <= tokens:
        return text
    end = int(tokens * 4)
    while end > 1 and (excess := count_tokens(text[:end]) - tokens) > 0:
        end -= max(1, int(excess))
    space = text.rfind(" ", 0, end + 1)
    return text[: space if space > end * 0.6 else end].rstrip(" ,;:，、") + "…"


def keep_ends(text: str, chars: int, gap: str = "\n[…]\n") -> str:
    """Leave out the middle of a long text: requests and conclusions lie at its ends."""
    half = (chars - len(gap)) // 2
    return text if len(text) <= chars else text[:half] + gap + text[-half:]
