"""Text as it really arrives: odd encodings, and broken or hidden characters."""

import json
import re

from memlite_hooks.base import limits
from memlite_hooks.base.errors import InputError

ESCAPE_SEQUENCE = r"\x1b(?:\[[0-9;:?]{0,40}[@-~]|\][^\x07\x1b\n]{0,300}(?:\x07|\x1b\\))"
# Controls but tab and newline, zero-width and direction marks, and halves of surrogate pairs.
INVISIBLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"


def clean(text: str) -> str:
    """Make text safe to store and to print, with nothing hidden inside a word."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(INVISIBLE, "", re.sub(ESCAPE_SEQUENCE, "", text))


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
