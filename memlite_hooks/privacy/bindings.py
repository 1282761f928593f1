"""A secret-like name bound to a literal, in config, code, a URL or escaped JSON."""

import re
from collections.abc import Iterator

from memlite_hooks.base.text.sizes import is_wide
from memlite_hooks.privacy import names, values
from memlite_hooks.privacy.masks import Span

# What may close the name, a type annotation, and the operator.
ASSIGNMENT = (
    r"[\\\"'`\]*]{0,9}"
    r"(?:(?: ?: ?&?[A-Za-z][\w.<>\[\]|?' ]{1,24}?| (?i:(?:as )?string|text|str)) (?==[^=]))?"
    r"[ \t\xa0\u202f\u3000]{0,40}"
    r"(?:=>|:=|\?=|\|\|=|={1,3}|!==?|<-|:(?!:)|：|＝|%3[dD])\*{0,2}[ \t\xa0\u202f\u3000]{0,40}"
)
# An opening quote, with a string prefix or a wrapper such as SecretStr( or []byte(.
QUOTE = (
    r"(?:(?:new )?(?:\[\]byte|Secret\w{0,20}|String::from|Some|Buffer\.from)\(|[bruNL@])?"
    r"(\"{3}|'{3}|\\{0,7}[\"'`]|[“‘「])"
)
CLOSING_QUOTES = {"“": "”", "‘": "’", "「": "」"}
OPENERS = {")": "(", "]": "[", "}": "{"}
BARE = r"(?:(?!\\[nr\"]|</)[!#-&(-_a-~\xc0-\xff])+"
# A value is judged by this much of it, which bounds the work for each name.
JUDGED = 160
LONGEST_PHRASE = 80
MESSAGE_WORDS = frozenset("must should required invalid characters enter least cannot".split())


def find(text: str, name: names.Name) -> Iterator[Span]:
    following = text[name.end : name.end + 48]
    if text.endswith("${", 0, name.start):
        return  # a reference, or a default, which `syntax` reads
    if not any(operator in following for operator in "=:：＝<%"):
        return
    if operator := re.compile(ASSIGNMENT).match(text, name.end):
        yield from literal_at(text, operator.end(), name)


def literal_at(text: str, position: int, name: names.Name) -> Iterator[Span]:
    """Yield the value that starts here if it is a secret, given the name it is bound to."""
    for start, end, kind in _literal_at(text, position, name):
        if text[start:end].isdigit() or not name.needs_digits:
            yield start, end, kind


def _literal_at(text: str, position: int, name: names.Name) -> Iterator[Span]:
    if quoted := quoted_at(text, position):
        start, end = quoted
        if _quoted_is_secret(text[start : min(end, start + JUDGED)], name):
            yield start, end, name.kind
    elif value := bare_at(text, position, name.start):
        end = position + len(value)
        tight = name.written.isupper() and text[name.end : position] == "="
        following, _, _ = text[end : end + 24].partition("\n")
        is_annotation = text[name.end : position].strip("? ") == ":"
        if is_annotation and values.is_type(value, following):
            return
        if _bare_is_secret(value, following, name, tight=tight):
            was_cut = len(value) >= JUDGED - 4
            rest = re.compile(BARE).match(text, end, end + values.LONGEST) if was_cut else None
            yield position, rest.end() if rest else end, name.kind


def quoted_at(text: str, position: int) -> tuple[int, int] | None:
    """Return the span inside a quote that opens here. An unclosed one ends at the first space."""
    opening = re.compile(QUOTE).match(text, position)
    if not opening:
        return None
    start = opening.end()
    quote = CLOSING_QUOTES.get(opening[1], opening[1])
    line = text[start : start + values.LONGEST].partition("\n")[0]
    end = line.find(quote)
    last = line.rfind(quote)
    while 0 < end < last and line[end - 1] == "\\":
        end = line.find(quote, end + 1)
    if end < 0:
        end = len(line.partition(" ")[0])
    return start, start + end


def bare_at(text: str, position: int, name_start: int) -> str:
    match = re.compile(BARE).match(text, position, position + JUDGED)
    value = match[0] if match else ""
    # In NAME=value the whole rest of the word is the value.
    if ("=" in value or ";" in value) and not text[name_start:position].isupper():
        # The next field of a query or connection string.
        value = re.split(r"[;&,][A-Za-z_]{2,}=|;[A-Z][a-z]+$", value)[0]
    if text[name_start - 1 : name_start] in ("?", "&"):
        value = value.partition("&")[0]
    value = value.rstrip(".,;:\\").removesuffix("**")
    while value[-1:] in OPENERS and value.count(value[-1]) > value.count(OPENERS[value[-1]]):
        value = value[:-1].rstrip(".,;")
    return value


def _quoted_is_secret(value: str, name: names.Name) -> bool:
    if len(value) < 3 or value != value.strip() or values.is_placeholder(value) or "${" in value:
        return False
    if " " in value or any(map(is_wide, value)):
        return name.trust == names.ANY_VALUE and _is_passphrase(value, name)
    if name.trust == names.ANY_VALUE:
        # `forgotPassword` and `auth.reset_password` are the names of things.
        named = values.is_code(value) or values.is_variable(value.replace("-", "_"))
        return not (named and "password" in value.lower() and not value.lower().startswith("my"))
    return _shows_enough(value, name) or _is_worded_secret(value, name)


def _is_passphrase(value: str, name: names.Name) -> bool:
    """Whether several words are a password, and not a label or a message about one."""
    words = value.lower().replace(".", " ").replace("?", " ").split()
    about = "密" in value or "password" in words or not MESSAGE_WORDS.isdisjoint(words)
    typed = value[0].islower() or values.has_digit(value) or name.written.isupper()
    return len(value) <= LONGEST_PHRASE and value[0].isascii() and typed and not about


def _bare_is_secret(value: str, following: str, name: names.Name, *, tight: bool) -> bool:
    """Whether an unquoted value is a secret. `tight` means NAME=value, as in an environment."""
    if len(value) < 3 or values.is_placeholder(value) or (value[0] in "{[(|>=" and len(value) < 8):
        return False
    if value.startswith(("${", "$(", "{{")):
        return False
    if values.is_code(value):
        # DB_PASSWORD=Summer.Time, but not DB_PASSWORD=settings.password.
        chosen = value.istitle() and "(" not in value and "Pass" not in value
        return tight and name.trust == names.ANY_VALUE and chosen
    ends_line = not following.strip() or following[0] in "\\`&" or following.startswith(" #")
    # In NAME=value and `a=b password=value c=d`, a bare word is text and not a variable.
    among_pairs = following[:1] == " " and "=" in following and following[1:2].isalpha()
    is_text = name.written.isupper() or name.written.startswith("-") or among_pairs
    # Random letters can pass for a name in camel case, but an environment holds no such names.
    is_variable = values.is_variable(value) and not (tight and _is_in_camel_case(value))
    if name.trust == names.ANY_VALUE and not is_variable:
        if values.has_digit(value) or values.is_password_shaped(value):
            return len(value) >= 4
        return value[0].isalnum() and (ends_line or is_text or "-" in value)
    return _shows_enough(value, name) or (ends_line and _is_worded_secret(value, name))


def _is_in_camel_case(value: str) -> bool:
    is_mixed = value.isalpha() and not value[1:].islower() and not value.isupper()
    return is_mixed and not values.is_secret_word(value.lower())


def _shows_enough(value: str, name: names.Name) -> bool:
    if name.trust == names.RANDOM_VALUE:
        # Claude Code's own session ids are UUIDs, and people quote them all day.
        session_id = "sess" in name.written.lower() and value.count("-") >= 3
        path = value.count("/") + value.count(":") > 1 and value.islower()
        return len(value) >= 16 and values.is_random(value) and not session_id and not path
    if value.isdigit():
        return len(value) >= (4 if name.kind == "password" else 12)
    return values.is_password_shaped(value)


def _is_worded_secret(value: str, name: names.Name) -> bool:
    """Whether words are a secret, as in JWT_SECRET=purple-otter, not a name like db-credentials."""
    if name.trust == names.RANDOM_VALUE or name.kind == "token" or len(value) < 6:
        return False
    named = re.search(r"(?i)pass|pwd|secret|token|(?<!mon)(?<!don)(?<!tur)key|cred|tls|cert", value)
    return not values.is_variable(value) and (not named or name.written.isupper())
