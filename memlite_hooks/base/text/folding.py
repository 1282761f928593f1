"""One spelling for a word, with or without its accents, in any Unicode form."""

from unicodedata import normalize

# Accents, and the vowel points that Hebrew and Arabic mostly leave out. Other scripts need theirs.
OPTIONAL = (*range(0x300, 0x370), *range(0x591, 0x5C3), *range(0x64B, 0x660), 0x640, 0x670)
# These do not come apart into a letter and an accent.
LETTERS = "ı:i ł:l đ:d ø:o ð:d ħ:h ŧ:t ə:e ß:ss æ:ae œ:oe þ:th"
PLAIN: dict[int, str | None] = dict.fromkeys(OPTIONAL)
for letter, _, plain in (pair.partition(":") for pair in LETTERS.split()):
    PLAIN[ord(letter)] = plain
    if not letter.upper().isascii():
        PLAIN[ord(letter.upper())] = plain.upper()
PLAIN[ord("ẞ")] = "SS"


def fold(word: str) -> str:
    """Take the accents off. The case stays, as it shows the parts of an identifier."""
    return normalize("NFC", normalize("NFKD", word).translate(PLAIN))
