"""Full redaction: the fast mask, the subtler grammars, providers' tokens and personal data."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from memlite_hooks.base import log
from memlite_hooks.base.errors import RedactionError
from memlite_hooks.base.settings import Settings
from memlite_hooks.privacy import (
    fast,
    manifests,
    masks,
    names,
    personal,
    positions,
    prose,
    providers,
    syntax,
    values,
)

MOST_ECHOES = 100
ASKING_CHARS = 300
PATTERN_SECONDS = 2


def redact(text: str, settings: Settings) -> str:
    return redact_together([text], settings)[0]


def redact_together(
    texts: Sequence[str], settings: Settings, found: dict[str, str] | None = None
) -> list[str]:
    """Redact the parts of one exchange. A secret found in one part is masked in all of them.

    `found` holds values already known to be secret, with their kinds, and collects the new ones.
    """
    found = {} if found is None else found
    try:
        masked = [fast.mask(text, settings, found, _search_in_time) for text in texts]
        if not settings.filter_sensitive:
            return masked
        find = partial(_find, settings=settings)
        masked = [masks.apply(text, find, settings.redact_allow, found) for text in masked]
        return _mask_echoes(masked, found, settings)
    except TimeoutError as error:
        raise RedactionError(
            "Redaction ran out of time, so the text was not stored. "
            "Simplify any of your redact_patterns that nests one repetition in another."
        ) from error
    except Exception as error:
        raise RedactionError(
            f"Redaction failed ({log.describe(error)}), so the text was not stored. "
            "Reinstall memlite if this goes on."
        ) from error


def given_in_reply(question: str, reply: str) -> dict[str, str]:
    """Find the secret in a bare reply to a message that ends by asking for one."""
    ending = question[-ASKING_CHARS:]
    named = names.find(ending, fast.lower_in_place(ending))
    asked = [name.kind for name in named if name.trust > names.RANDOM_VALUE]
    words = [word.strip("`\"'.,") for word in reply.split()[:6]]
    if not asked or len(words) > 5:
        return {}
    return {word: asked[-1] for word in words if prose.could_be_secret(word)}


def _search_in_time(pattern: str, text: str) -> Iterator[re.Match[str]]:
    import regex

    matches: Iterator[re.Match[str]] = regex.finditer(pattern, text, timeout=PATTERN_SECONDS)
    return matches


def _find(text: str, settings: Settings) -> Iterator[masks.Span]:
    if masks.OPENING in text:
        yield from fast.find(text, settings, _search_in_time)
    yield from personal.find(text)
    lowered = fast.lower_in_place(text)
    yield from positions.find(text, lowered)
    yield from manifests.find(text)
    yield from syntax.in_tables(text)
    for name in names.find(text, lowered):
        yield from syntax.after_name(text, name)
        yield from prose.near_name(text, name)
    yield from prose.near_sign_in(text)
    yield from providers.find(text)
    yield from prose.unlabelled(text)


def _mask_echoes(texts: list[str], found: dict[str, str], settings: Settings) -> list[str]:
    """Mask the values in `found` wherever else they stand."""
    # A password such as `postgres` is also an ordinary word, so only unusual values are chased.
    unusual = [v for v in found if values.is_password_shaped(v) or v.count("-") > 1][-MOST_ECHOES:]

    def find(text: str) -> Iterator[masks.Span]:
        for value in unusual:
            if value in text:
                for match in re.finditer(re.escape(value), text):
                    yield (*match.span(), found[value])

    def find_all(text: str) -> Iterator[masks.Span]:
        yield from find(text)
        yield from _find(text, settings)

    return [
        masks.apply(text, find_all, settings.redact_allow) if any(find(text)) else text
        for text in texts
    ]
