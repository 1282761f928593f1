"""Find names that say a secret follows: DB_PASSWORD, apiKey, --client-secret, 密码."""

import re
from collections.abc import Iterator

from memlite_hooks.base import limits
from memlite_hooks.privacy import languages
from memlite_hooks.privacy.masks import OPENING, CannotFinish

# How sure a name makes us, and so how little the value itself has to show.
ANY_VALUE, UNWORDLIKE_VALUE, RANDOM_VALUE = 3, 2, 1
REACH = 60
NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

TRIGGERS = (
    "pass pw psw secret token key cred auth psk pin salt sig sess sid cookie otp pat appid".split()
)
CHINESE = {
    "password": "密码 密碼 口令 暗号 暗號 授权码 授權碼 验证码 驗證碼 通行码 通行碼".split(),
    "secret": "密钥 密鑰 秘钥 秘鑰 金钥 金鑰 私钥 私鑰 凭证 憑證 凭据 憑據".split(),
    "token": "令牌 权杖 權杖".split(),
}
# These may follow the telling word, as in PASSWORD_PROD or secret_key_base.
QUALIFIERS = frozenset(
    """
    prod production dev staging stage test live local old new current value val raw plain plaintext
    str string hex b base confirm confirmation again admin root db primary secondary backup v data
    """.split()
)
PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passcode", "pwd", "pswd")
PASS_OWNERS = tuple("db store key ssh smtp user admin root become require auth mail sql".split())
NOT_A_PASS = ("bypass", "compass", "surpass", "overpass", "askpass", "renderpass", "proxypass")
SECRET_KEYS = tuple(
    f"{word}key"
    for word in """
    api access secret private signing sign encryption encrypt enc master license licence auth app
    account client session hmac shared service admin deploy subscription consumer crypto aes jwt
    webhook write recovery activation role application
    """.split()
)
PLAIN_KEYS = tuple(
    f"{word}key"
    for word in """
    public pub primary foreign cache partition sort idempotency object row routing project lock
    publishable site dedupe dedup shard s host unique index message storage translation issue
    """.split()
)
PLAIN_TOKENS = tuple(f"{word}token" for word in "page next continuation cancel pagination".split())
WEAK_WORDS = frozenset("auth salt sig session sessionid sid cookie pat appid totp key keys".split())
WEAK_ENDINGS = ("secretid", "sessid", "jsessionid", "authorization")


class Name:
    def __init__(self, text: str, start: int, end: int, kind: str, trust: int) -> None:
        self.written = text[start:end]
        self.start = start
        self.end = end
        self.kind = kind
        self.trust = trust
        # Any other pin than a number fixes a version, or is the leg of a chip.
        self.needs_digits = self.written.lower().endswith("pin")


def find(text: str, lowered: str) -> Iterator[Name]:
    for count, name in enumerate(_names(text, lowered)):
        if count >= limits.SECRET_NAMES:
            raise CannotFinish
        yield name


def _names(text: str, lowered: str) -> Iterator[Name]:
    seen = set()
    for trigger in filter(lowered.__contains__, TRIGGERS):
        end = 0
        while (hit := lowered.find(trigger, end)) >= 0:
            before = text[max(0, hit - REACH) : hit]
            after = text[hit : hit + REACH]
            start = hit - len(before) + len(before.rstrip(NAME_CHARACTERS))
            end = hit + max(len(after) - len(after.lstrip(NAME_CHARACTERS)), len(trigger))
            written = text[start:end].rstrip(".-")
            if end not in seen and not text.endswith(OPENING, 0, start):
                seen.add(end)
                meaning = _two_words(text, start, written) or classify(written)
                if meaning and not _is_a_verdict(text, start, written):
                    yield Name(text, start, start + len(written), *meaning)
    for start, end, is_sure in languages.find(text, lowered):
        yield Name(text, start, end, "password", ANY_VALUE if is_sure else UNWORDLIKE_VALUE)
    if not text.isascii():
        yield from _chinese_names(text)


def _two_words(text: str, start: int, written: str) -> tuple[str, int] | None:
    """Classify "API key" and "pre-shared key", as prose spells them."""
    before = text[max(0, start - 20) : start].lower()
    is_key = written.lower() == "key" and before.endswith(" ")
    if is_key and f"{before[:-1]}key".endswith(SECRET_KEYS):
        return "secret", UNWORDLIKE_VALUE
    return None


def _is_a_verdict(text: str, start: int, written: str) -> bool:
    """Whether it is PASS before a test, which is named by a path or as Go or pytest would."""
    after = text[start + len(written) : start + len(written) + REACH]
    test = r":? +(?:\S*(?:/\S*\.\w|\.(?:test|spec)\.|::)|\S+ \([\d.]+ ?m?s\)|(?i:test|benchmark))"
    return written == "PASS" and bool(re.match(test, after))


def _chinese_names(text: str) -> Iterator[Name]:
    for kind, words in CHINESE.items():
        trust = ANY_VALUE if kind == "password" else UNWORDLIKE_VALUE
        for word in words:
            end = 0
            while (start := text.find(word, end)) >= 0:
                end = start + len(word)
                yield Name(text, start, end, kind, trust)


def classify(name: str) -> tuple[str, int] | None:
    """Return the kind of secret that a name holds, and our trust. Its last word decides."""
    if name.isalpha() and name[1:].islower():
        words = [name.lower()]
    else:
        words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    while len(words) > 1 and words[-1] in QUALIFIERS:
        words.pop()
    last = words[-1] if words else ""
    joined = "".join(words)
    if joined.endswith(PASSWORD_ENDINGS) or last in ("pw", "psk", "rootpw", "bindpw"):
        return "password", ANY_VALUE
    if joined.endswith("pass") and not joined.endswith(NOT_A_PASS):
        # `secondPass` and `first_pass` count rounds.
        is_variable = name.isupper() and "_" in name
        owned = is_variable or joined.removesuffix("pass").endswith(PASS_OWNERS)
        return "password", ANY_VALUE if owned else UNWORDLIKE_VALUE
    if (
        joined == "passwords"
        or last in ("pin", "otp")
        or joined.endswith(("pincode", "masterauth"))
    ):
        return "password", UNWORDLIKE_VALUE
    if joined.endswith(("existingsecret", "pullsecret")):
        return None  # Kubernetes and Helm give a secret's name here
    if joined.endswith(("secret", "credential", "credentials", "creds", *SECRET_KEYS)):
        return "secret", UNWORDLIKE_VALUE
    if joined.endswith("token") and not joined.endswith(PLAIN_TOKENS):
        return "token", UNWORDLIKE_VALUE
    weak = last in WEAK_WORDS or joined.endswith(WEAK_ENDINGS)
    return ("secret", RANDOM_VALUE) if weak and not joined.endswith(PLAIN_KEYS) else None
