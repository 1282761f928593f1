"""Text as it really arrives: odd encodings, and broken or hidden characters."""

import json
import re

from memlite_hooks.base import limits
from memlite_hooks.base.errors import InputError

ESCAPE_SEQUENCE = r"\x1b(?:\[[0-9;:?]{0,40}[@-~]|\][^\x07\x1b\n]{0,300}(?:\x07|\x1b\\))"
# Controls but tab and newline, halves of surrogate pairs, and what Unicode says to draw as nothing:
# direction marks, fillers, tags and selectors, in which whole messages can be hidden.
INVISIBLE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b"
    "\u200e\u200f\u202a-\u202e\u2060-\u206f\u3164\ud800-\udfff\ufe00-\ufe0d\ufeff\uffa0"
    "\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
# One or two of these shape an emoji, or letters in Persian or Hindi. They do nothing after ASCII.
STRAY_SHAPERS = (
    "(?<![^\x00-\x7f])(?!\ufe0f\u20e3)[\u200c\u200d\ufe0e\ufe0f]+|[\u200c\u200d\ufe0e\ufe0f]{3,}"
)
# How those of them start in UTF-8 that Python takes for printable.
PRINTABLE_STARTS = (
    *(b"\xcd\x8f", b"\xe1\x85", b"\xe1\x9e", b"\xe1\xa0"),
    *(b"\xe3\x85", b"\xef\xb8", b"\xef\xbe", b"\xf3"),
)


def clean(text: str) -> str:
    """Make text safe to store and to show to a person or a model, with nothing hidden in it."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    is_printable = text.replace("\n", "").replace("\t", "").isprintable()
    if is_printable and (text.isascii() or not any(map(text.encode().count, PRINTABLE_STARTS))):
        return text
    text = re.sub(INVISIBLE, "", re.sub(ESCAPE_SEQUENCE, "", text))
    return text if text.isascii() else re.sub(STRAY_SHAPERS, "", text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def from_argument(text: str) -> str:
    """Repair a command-line argument. Under LANG=C, UTF-8 arrives as escaped bytes."""
    return text.encode(errors="surrogateescape").decode(errors="replace")


def decode(data: bytes) -> str:
    """Decode a file as an editor or PowerShell may have saved it."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"line {line} is not UTF-8, so save the file as UTF-8") from None


def decode_leniently(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), "replace")


def read_text_file(path: str) -> str:
    with open(path, "rb") as file:
        data = file.read(limits.SETTINGS_FILE_BYTES + 1)
    if len(data) > limits.SETTINGS_FILE_BYTES:
        raise InputError(f"it is larger than the limit of {limits.SETTINGS_FILE_BYTES:,} bytes")
    return decode(data).replace("\r\n", "\n").replace("\r", "\n")
