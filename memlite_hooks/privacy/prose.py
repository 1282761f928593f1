"""Secrets that people mention in sentences, in English or Chinese, or paste with no label."""

import re
from collections.abc import Iterator

from memlite_hooks.base.text.stopwords import STOP_WORDS
from memlite_hooks.privacy import bindings, names, values
from memlite_hooks.privacy.masks import OPENING, Span

REACH_AFTER, REACH_BEFORE = 110, 70
SENTENCE_END = re.compile(r"[。；]|[.;]\s|(?<![:：\n])\n")
CLAUSE_END = re.compile(r"$|[\n,.;]| ?[^ -~]| (?:and|but|if|so|for|now)\b")
CANDIDATE = re.compile(r"[!#-&+\--9:<-Z^_a-z~][!#-&(-+\--9:<-_a-z~]*")

# "The password for the wiki is ...", "密码改成了...": whatever follows is meant as the value.
STATEMENT = re.compile(
    r"(?i)[`*\"']{0,2}(?: (?:for|of|on|to|in|at) [^\n,.:;]{1,40}?)?"
    r"(?:'s|(?: (?:is|was|(?:changed |reset |set )?to|be|as|being|remains|stays))+)"
    r"(?: (?:now|still|just|set to|currently))?:? "
    r"|(?:（[^）\n]{1,20}）| ?\([^)\n]{1,20}\))[:：] ?"
    r"|(?: ?[码碼])? ?(?:已[经經]?)?"
    r"(?:[就还還也都]?[是为為]|[改换換设設][成为為]|[设設重]置[成为為]|我?用的?是?)了?[:：]? ?"
)
NEXT_TO = re.compile(r"[`*\"' ]{0,4}(?:我?[就还還]?[设設改][成为為] ?)?")
# The value alone on the next line, or after "密钥我发你：".
HANDED_OVER = re.compile(
    r"(?:\s{0,3}\n\s{0,3}|[^\x00-\x7f。，]{1,8}[:：] ?)([!-~]{6,200})[ \t]{0,9}(?=\n|$)"
)
PREDICATES = frozenset(
    """
    wrong right correct incorrect blank weak strong short long safe secure unsafe insecure valid
    fine good bad fixed gone lost sent shown known given stale there here different same similar
    present absent mandatory necessary unnecessary public private ready random unique simple common
    temporary secret sensitive important enough itself everyone anyone users login disk stdout stdin
    stderr logs plaintext cleartext bcrypt scrypt vault keychain config memory expire change match
    work verify continue proceed connect server client database below above elsewhere overwritten
    written broken chosen forgotten reset again something anything nothing default production
    """.split()
)
PREDICATE_ENDINGS = ("ed", "ing", "ble", "al", "ly", "ive", "less", "ous", "ent", "ory", "ant")
# Signing in implies a password without naming one.
SIGN_IN = re.compile(
    r"(?i)\b(?:log(?:ged|ging)? ?-?(?:in|on)(?:to)?|sign(?:ed|ing)? ?-?in|authenticate[sd]?"
    r"|ssh in(?:to)?|unlocks?|decrypts?)\b|登[录錄入陆陸]|[账帐帳][号號户戶密]|解[锁鎖压壓]"
)
BEFORE_PASSWORD = re.compile(r"(?:/|／|with|using|use|and|try|用|[，,])\s?[`\"']?$")
# Ids, hashes, files and versions that often stand near the word "token".
HARMLESS = re.compile(
    r"[A-Z][A-Z0-9]{1,9}-\d+|#\d+|v?\d+(?:\.\d+)+\S*|\d{4}-\d\d-\d\d\S*|\S+\.[a-z]{1,5}(?:[:#/]\S*)?"
    r"|[a-z@/.-]+[@:][\^~v]?\d{1,2}(?:[.-][\w.-]*)?|[a-z.-]+:\d+|[A-Z0-9]+(?:_[A-Z0-9]+)+|[\w.-]+=\S*[^=]|[0-9a-f]{7,40}\.{2,3}[0-9a-f]{7,40}|[A-Z]{1,5}\d{3,5}|0x\w+"
)
SEPARATED_WORDS = re.compile(r"(?![A-Z][a-z]+[-_.]\d{3,}$)[@/.]?\w+(?:[-_./:]+\w+)+/?")
NAMES_SOMETHING_ELSE = re.compile(
    r"(?i)(?:commit|traceid|requestid|revert|sha\d*|hash|digest|checksum|md5|etag|id|uuid|branch|version|rev|pr|trace"
    r"|request|fingerprint|user(?:name)?|account|as|host|pod|build|job|run|in|since|by|kid|nonce|integrity"
    r"|public key|[RD]SA key|ssh-\w+|提交|版本|哈希|用[户戶]名?|[账帐帳][号號])"
    r"(?: is|是)?[\s:：=`\"'#-]{1,4}$"
)
UNLABELLED = re.compile(
    r"(?<![\w+/.:,;@%\\-])[A-Za-z0-9][\w+/-]{19,255}(?:\.[\w-]{6,255}){0,3}={0,2}(?![\w+/=-]|\.\w)",
    re.A,
)
# Ids of API objects, and public keys.
PUBLIC_ID = re.compile(r"[a-z]{2,12}[_-]|sha\d+-|AAAA|MII|Qm|iVBOR")


def near_name(text: str, name: names.Name) -> Iterator[Span]:
    statement = STATEMENT.match(text, name.end) if name.trust > names.RANDOM_VALUE else None
    if statement and (stated := list(_stated(text, statement.end(), name))):
        yield from stated
        return
    if name.needs_digits:
        return
    # Tests pass all day, so that word speaks only for its neighbour.
    telling = name.trust > names.RANDOM_VALUE and name.written.lower() != "pass"
    if telling and (handed := HANDED_OVER.match(text, name.end)):
        value = handed[1]
        chosen = could_be_secret(value) and not SEPARATED_WORDS.fullmatch(value)
        if chosen and values.has_digit(value):
            yield (*handed.span(1), name.kind)
    if name.kind == "password" and (gap := NEXT_TO.match(text, name.end)):
        yield from _beside(text, gap.end(), name)
    if telling or name.written.lower() in ("key", "keys", "pat"):
        human = name.kind == "password" or name.written.lower().startswith("cred")
        yield from _in_sentence(text, name.start, name.end, name.kind, human=human)


def near_sign_in(text: str) -> Iterator[Span]:
    for cue in SIGN_IN.finditer(text):
        for start, end, kind in _in_sentence(text, *cue.span(), "password", human=True):
            if BEFORE_PASSWORD.search(text[max(0, start - 8) : start]):
                yield start, end, kind


def unlabelled(text: str) -> Iterator[Span]:
    """Find long random strings in mixed case. Hexadecimal is left, as hashes are everywhere."""
    for match in UNLABELLED.finditer(text):
        value = match[0]
        rarer_case = min(sum(map(str.isupper, value)), sum(map(str.islower, value)))
        mixed = len(value) >= 28 and rarer_case >= len(value) / 5 and values.is_random(value)
        if mixed and not PUBLIC_ID.match(value) and not _names_something_else(text, match.start()):
            yield (*match.span(), "secret")


def could_be_secret(value: str) -> bool:
    plain = _is_short_hash(value) or HARMLESS.fullmatch(value) or not value.isascii()
    return values.is_password_shaped(value) and not plain


def _stated(text: str, position: int, name: names.Name) -> Iterator[Span]:
    """Find the value in a statement such as "the password is v"."""
    if quoted := bindings.quoted_at(text, position):
        start, end = quoted
        value = text[start:end]
        if not values.is_variable(value) and not values.is_code(value) and not _is_predicate(value):
            yield from bindings.literal_at(text, position, name)
        return
    value = bindings.bare_at(text, position, name.start)
    end = position + len(value)
    if value.replace("-", "").isalpha() and not values.is_random(value):
        ends_clause = CLAUSE_END.match(text[end : end + 8])
        lone_word = ends_clause and "-" not in value and len(value) >= 6 and value.islower()
        worded = (lone_word and not _is_predicate(value)) or _is_passphrase(value, words=3)
        sure = name.trust == names.ANY_VALUE or (name.kind == "secret" and "-" in value)
        if worded and sure and not values.is_placeholder(value):
            yield position, end, name.kind
        return
    if name.kind != "password" and SEPARATED_WORDS.fullmatch(value) and not values.is_random(value):
        return
    if value.isdigit() or (values.is_password_shaped(value) and not HARMLESS.fullmatch(value)):
        yield from bindings.literal_at(text, position, name)


def _beside(text: str, position: int, name: names.Name) -> Iterator[Span]:
    """Find a value right after its name, as in "with password v" and "密码v"."""
    value = bindings.bare_at(text, position, name.start).rstrip("*")
    if text[name.end : position] in (" '", ' "') and name.trust == names.ANY_VALUE:
        yield from _stated(text, position - 1, name)
    chosen = values.has_digit(value) and values.is_password_shaped(value) and "/" not in value
    worded = name.trust == names.ANY_VALUE and _is_passphrase(value, words=3)
    if value[:1].isalnum() and (worded or (chosen and not HARMLESS.fullmatch(value))):
        yield position, position + len(value), name.kind


def _is_passphrase(value: str, words: int) -> bool:
    parts = value.lower().split("-")
    ordinary = any(part in STOP_WORDS or values.is_secret_word(part) for part in parts)
    return len(parts) >= words and all(map(str.isalpha, parts)) and not ordinary


def _is_short_hash(value: str) -> bool:
    return len(value) <= 12 and not value.strip("0123456789abcdef")


def _is_predicate(word: str) -> bool:
    return word.isalpha() and (word.lower() in PREDICATES or word.endswith(PREDICATE_ENDINGS))


def _in_sentence(text: str, start: int, end: int, kind: str, *, human: bool) -> Iterator[Span]:
    """Find values near a cue. A `human` may choose a password; tokens are long and random."""
    first = max(0, start - REACH_BEFORE)
    first = max((m.end() for m in SENTENCE_END.finditer(text, first, start)), default=first)
    stop = SENTENCE_END.search(text, end, end + REACH_AFTER)
    last = stop.start() if stop else end + REACH_AFTER
    for match in CANDIDATE.finditer(text, max(0, first - 200), last + 200):
        position = match.start()
        if not first <= position < last or position <= start < match.end():
            continue
        value = bindings.bare_at(text, position, position).rstrip("?*")
        if value.endswith(("(", "[")) or "${" in value:
            continue
        words = 3 if text.startswith(" as ", position + len(value)) else 4
        if human and _is_passphrase(value, words) and not _names_something_else(text, position):
            yield position, position + len(value), kind
        is_mask = OPENING[1:] in value
        if is_mask or HARMLESS.fullmatch(value) or not values.is_password_shaped(value):
            continue
        generated = len(value) >= 16 and values.is_random(value) and value.count("/") < 3
        chosen = human and len(value) >= 7 and not SEPARATED_WORDS.fullmatch(value)
        varied = values.has_digit(value) or re.search(r"[a-z][@$!][a-z$]|^\w+!$", value)
        secret = generated or (chosen and varied and not _is_short_hash(value))
        if secret and not _names_something_else(text, position):
            yield position, position + len(value), kind


def _names_something_else(text: str, position: int) -> bool:
    before = text[max(0, position - 24) : position]
    label = NAMES_SOMETHING_ELSE.search(before)
    if not label:
        return False
    inside_word = before[: label.start()][-1:].isalpha() and before[label.start()].islower()
    return not inside_word
