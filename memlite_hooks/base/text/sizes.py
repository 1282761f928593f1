"""How long a text is to a model, and cutting it to fit."""

# Counting UTF-8 lead bytes is far quicker than looking at each character.
NOT_WIDE_LEADS = bytes([*range(0xE4), *range(0xEE, 0x100)])
KANA_LEADS = (b"\xe3\x81", b"\xe3\x82", b"\xe3\x83")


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
    cut = space if space > end * 0.6 else end
    return text[:cut].rstrip(" ,;:，、") + "…"


def keep_ends(text: str, chars: int, gap: str = "\n[…]\n") -> str:
    """Leave out the middle of a long text: requests and conclusions lie at its ends."""
    half = (chars - len(gap)) // 2
    return text if len(text) <= chars else text[:half] + gap + text[-half:]
