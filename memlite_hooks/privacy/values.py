"""What a value looks like: a stand-in, a piece of code, a password or something random."""

import re

from memlite_hooks.privacy.masks import OPENING

LONGEST = 4_096
KEYWORDS = frozenset(
    """
    none null nil undefined true false yes no on off empty required optional string str bytes int
    bool boolean number text varchar any object unknown secretstr await new async function lambda
    self this not the password passwd pass pwd secret token key value redacted hidden masked
    filtered todo tbd n/a example placeholder include omit same-origin bearer basic env default
    auto enabled disabled prompt ask missing invalid expired unset set ok error failed
    """.split()
)
SECRET_ENDINGS = ("password", "passwd", "pwd", "secret", "token", "apikey")
PLACEHOLDER = (
    r"\$(?:[{(].*|[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*(?:[:.\[-].*)?|\d)|[#%@]?\{.*\}|\{\{.*|<.*>|<[%<].*"
    r"|[~^>=< ]{1,4}\d[\d.]*|%(?:\(\w+\))?[svd]|%\w+%|[:@][a-z_]+|![A-Za-z]+|\[[\w ]*\]"
    r"|[*xX•.…_#?-]+|.*(?:\.\.\.|…|\*\*\*|xxxx).*"
    r"|(?i:(?:your|insert|replace|enter)[-_ ][a-z_ -]+|[a-z_ -]+[-_ ]here)"
)
LOCATION = r"(?:~|\.{1,2})?/[a-z.][\w.-]*(?:/[\w.@-]*)*|[A-Z]:\\.*|[a-z][a-z0-9+]*://.*|(?:arn|vault|env|file):.*"
# Words with digits in them that are part of the trade.
TRADE_WORDS = (
    r"(?:sha3?|md|aes|rsa|[hrep]s|base|b|utf|u?int|float|[uif]|ipv|https?|tls|ssl|oauth|argon|pkcs"
    r"|pbkdf|x|ed|curve|chacha|poly|blake|secp|iso|rfc|cve|python|py|node|es|ec|s|p|v|win|arm|amd"
    r"|auth|log|fido|ntlmv|psycopg|sqlite|boto|krb)[-_.]?\d+(?:[-.]\d+)*(?:id|mb4|[a-z]\d?(?![a-z]))?"
    r"|i18n|l10n|a11y|k8s|e2e|2fa|1password|\d+(?:\.\d+)?-?(?:bits?|bytes?|char\w*|digits?|[kmg]i?b"
    r"|m?s|sec\w*|min\w*|h|hours?|d|days?|px|x|k|m|st|nd|rd|th)\b"
)
NUMBERED_TYPES = (
    r"(?:U?[Ii]nt|Float|Bytes|[HU]|Sha|SHA|Aes|AES|Base|Utf|Pkcs|PKCS|Argon|OAuth|Fido|Ipv)"
    r"(?:[1248]|12|16|32|64|128|256|384|512)|(?:Ed|X|Curve)(?:25519|448|509)|Secp\d{3}[kr]1"
)


def is_placeholder(value: str) -> bool:
    """Whether this only stands for a secret: a variable, a template, a path or a stock word."""
    if not value.strip() or value.lower() in KEYWORDS or value.startswith(OPENING):
        return True
    if value.isalnum():
        return not value.lower().strip("x")
    if len(value) > LONGEST:
        return False
    if value.replace("_", "").isalpha() and value.isupper():
        return True
    located = ("/" in value or ":" in value) and re.fullmatch(LOCATION, value)
    if located and not (value[0] == "/" and is_random(value)):
        return True
    return re.fullmatch(PLACEHOLDER, value) is not None


def is_code(value: str) -> bool:
    """Whether this is an attribute, a call, a subscript or a generic type, and not a literal."""
    expression = r"[&*!(]*[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*(!?[(\[<].*)?[!?]?"
    match = re.fullmatch(expression, value)
    if not match or value.strip("&*!(?").replace("_", "").isalnum():
        return False
    head = value[: match.start(1)] if match[1] else value
    rest = re.sub(TRADE_WORDS, "", head, flags=re.I) if has_digit(head) else head
    parts = re.findall(r"[A-Za-z0-9]+", rest)
    return all((part.islower() and part.isalpha()) or is_worded(part) for part in parts)


def is_type(value: str, following: str) -> bool:
    """Whether what follows a name and a colon is a type with a digit, such as Uint8Array."""
    name = re.split(r"[\[<|?]", value)[0]
    if not name[:1].isupper() or not has_digit(name):
        return False
    is_in_code = name != value or following.lstrip().startswith(tuple(",);=|`{"))
    known = rf"(?:[A-Z][a-z]+|I)*(?:{NUMBERED_TYPES})(?:[A-Z][a-z]+)*"
    worded = r"[A-Za-z]+\d{1,3}(?:[A-Z][a-z]{2,})+"
    return bool(re.fullmatch(known, name) or (is_in_code and re.fullmatch(worded, name)))


def is_variable(value: str) -> bool:
    """Whether this is a name such as user_input, hashedPassword or SecretString."""
    name = value.lstrip("&*").rstrip("!?")
    if not name.replace("_", "").isalpha():
        return False
    several_words = "_" in name or (not name[1:].islower() and is_worded(name))
    return several_words or is_secret_word(name.lower()) or name.lower() in KEYWORDS


def is_secret_word(word: str) -> bool:
    return word == "key" or word.endswith(SECRET_ENDINGS)


def has_digit(value: str) -> bool:
    return any(map(str.isdigit, value))


def is_worded(value: str) -> bool:
    """Whether this reads as words run together, as in AbstractOAuth2Handler."""
    words = re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}", value)
    sayable = [w for w in words if len(w) < 14 and not set(w.lower()).isdisjoint("aeiouy")]
    letters = sum(map(len, sayable))
    vowels = sum(letter in "aeiouy" for word in sayable for letter in word.lower())
    mostly_words = letters >= 0.72 * len(value) and len(value) < 12 * len(words)
    return mostly_words and vowels >= 0.27 * letters


def is_random(value: str) -> bool:
    """Whether this was generated: it keeps switching between capitals, small letters and digits."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+", value[:200])
    characters = sum(map(len, runs))
    if characters < 12 or len(runs) < 3 or not any(map(str.isalpha, value)):
        return False
    # Base32 has few digits, so it switches seldom.
    one_case = characters >= 16 and value.isalnum() and (value.isupper() or value.islower())
    switches = one_case or (len(runs) >= 5 and characters < 3.7 * len(runs))
    return switches and not is_worded("".join(runs))


def is_password_shaped(value: str) -> bool:
    """Whether this mixes letters with digits or symbols in a way that words and code do not."""
    if not 6 <= len(value) <= LONGEST or not any(map(str.isalpha, value)):
        return False
    if is_placeholder(value) or is_code(value) or value.startswith("--"):
        return False
    whole_words = rf"(?:(?<![A-Za-z0-9])|(?=[A-Z][A-Za-z]))(?:{TRADE_WORDS})(?![a-z0-9])"
    rest = re.sub(whole_words, "", value, flags=re.I) if has_digit(value) else value
    return has_digit(rest) or not set(rest.rstrip("!?")).isdisjoint("!@#$%^&*+~") or is_random(rest)
