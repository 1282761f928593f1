"""Builders of fake values for the redaction cases. All are invented and model-written.

In a template, `«name»` stands for `VALUES[name](rng)` and `«!name»` for such a value that must be
masked. Tokens are assembled at run time, so no file holds one. They follow each provider's prefix,
length and alphabet, but their embedded checksums are random. Cards, IBANs and Chinese resident ids
have valid check digits.
"""

import base64
import json
import string
import textwrap
import uuid
from collections.abc import Callable
from datetime import UTC, datetime
from random import Random

Builder = Callable[[Random], str]

DIGITS = string.digits
LOWER = string.ascii_lowercase
UPPER = string.ascii_uppercase
LETTERS = string.ascii_letters
ALNUM = LETTERS + DIGITS
URLSAFE = ALNUM + "-_"
BASE64 = ALNUM + "+/"
BASE32 = UPPER + "234567"
HEX = DIGITS + "abcdef"
CROCKFORD = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
BECH32 = "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L"

WORDS = """
    anchor autumn badger banana basket breeze cactus candle canyon castle cobalt coffee dolphin
    dragon falcon forest garden ginger harbor jasmine lantern maple marble meadow monkey orange
    otter panda pepper phoenix pirate planet rabbit rocket salmon shadow silver summer sunset
    thunder tiger velvet walnut winter
""".split()
PINYIN = "woaini xiaomao tiantian kuaile xingfu dahai feiyang mingtian xiaoyu pingan".split()
GIVEN_NAMES = "amara bruno carys dmitri elif farid greta hiro ines jonas kavya lena mateo".split()
SURNAME_STARTS = "brav corl dren falk grim harn kelv lorn marv pelt quen tarv".split()
SURNAME_ENDS = "ander icott owick enby ridal oski ueva stram".split()
MAIL_HOSTS = """
    gmail.com outlook.com yahoo.com hotmail.co.uk icloud.com proton.me gmx.de web.de orange.fr
""".split()
IBAN_LAYOUTS = {
    "DE": "#" * 18,
    "GB": "AAAA" + "#" * 14,
    "NL": "AAAA" + "#" * 10,
    "FR": "#" * 23,
    "ES": "#" * 20,
    "CH": "#" * 17,
    "AT": "#" * 16,
}


def _draw(rng: Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(alphabet, k=length))


def _join(*parts: str | tuple[str, int] | Builder) -> Builder:
    """Concatenate literals, (alphabet, length) runs and the results of other builders."""

    def build(rng: Random) -> str:
        pieces = []
        for part in parts:
            if isinstance(part, str):
                pieces.append(part)
            elif isinstance(part, tuple):
                pieces.append(_draw(rng, *part))
            else:
                pieces.append(part(rng))
        return "".join(pieces)

    return build


def _one_of(*options: str) -> Builder:
    return lambda rng: rng.choice(options)


def _number(low: int, high: int) -> Builder:
    return lambda rng: str(rng.randint(low, high))


def _fill(rng: Random, layout: str) -> str:
    """Replace `#` by a digit, `N` by a digit from 2 to 9 and `A` by a capital letter."""
    alphabets = {"#": DIGITS, "N": DIGITS[2:], "A": UPPER}
    return "".join(rng.choice(alphabets[c]) if c in alphabets else c for c in layout)


def _layout(*layouts: str) -> Builder:
    return lambda rng: _fill(rng, rng.choice(layouts))


def _base64(size: int) -> Builder:
    return lambda rng: base64.b64encode(rng.randbytes(size)).decode()


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _in_fours(builder: Builder, separator: str) -> Builder:
    return lambda rng: separator.join(textwrap.wrap(builder(rng), 4))


def _uuid(rng: Random) -> str:
    return str(uuid.UUID(bytes=rng.randbytes(16), version=4))


def _jwt(rng: Random) -> str:
    header = {"alg": "HS256", "typ": "JWT"}
    claims = {"sub": _uuid(rng), "exp": rng.randint(1_700_000_000, 1_800_000_000)}
    parts = [json.dumps(part, separators=(",", ":")).encode() for part in (header, claims)]
    return ".".join(_base64url(part) for part in (*parts, rng.randbytes(32)))


def _private_key(kind: str, opening: str, size: int, width: int) -> Builder:
    def build(rng: Random) -> str:
        body = opening + _base64(size)(rng)
        lines = [body[start : start + width] for start in range(0, len(body), width)]
        label = f"{kind} PRIVATE KEY".strip()
        return "\n".join([f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"])

    return build


def _discord_bot(rng: Random) -> str:
    account = _base64url(str(rng.randint(10**18, 13 * 10**17)).encode())
    return f"{account}.G{_draw(rng, URLSAFE, 5)}.{_draw(rng, URLSAFE, 38)}"


def _word(rng: Random) -> str:
    return rng.choice(WORDS)


def _title_word(rng: Random) -> str:
    return _word(rng).title()


def _leet_password(rng: Random) -> str:
    table = str.maketrans("aeios", "43105")
    return "".join(word.title().translate(table) for word in rng.sample(WORDS, 2))


def _strong_password(rng: Random) -> str:
    symbols = "!@#$%^&*"
    characters = [rng.choice(group) for group in (LOWER, UPPER, DIGITS, symbols)]
    characters += rng.choices(ALNUM + symbols, k=rng.randint(8, 16))
    rng.shuffle(characters)
    return "".join(characters)


def _human_password(rng: Random) -> str:
    return VALUES[rng.choice(["pw_word", "pw_year", "pw_leet", "pw_symbol", "pw_random"])](rng)


def _basic_auth(rng: Random) -> str:
    pair = f"{rng.choice(GIVEN_NAMES)}:{_title_word(rng)}{rng.randint(100, 9999)}"
    return base64.b64encode(pair.encode()).decode()


def _mailbox(rng: Random) -> str:
    given = rng.choice(GIVEN_NAMES)
    family = rng.choice(SURNAME_STARTS) + rng.choice(SURNAME_ENDS)
    number = rng.randint(10, 99)
    return rng.choice([f"{given}.{family}", given[0] + family, f"{given}_{family}{number}"])


def _card(prefixes: tuple[str, ...], length: int) -> Builder:
    def build(rng: Random) -> str:
        prefix = rng.choice(prefixes)
        body = prefix + _draw(rng, DIGITS, length - len(prefix) - 1)
        total = sum(
            sum(divmod(int(digit) * (2 - place % 2), 10))
            for place, digit in enumerate(reversed(body))
        )
        return body + str(-total % 10)

    return build


def _amex_spaced(rng: Random) -> str:
    number = _card(("34", "37"), 15)(rng)
    return f"{number[:4]} {number[4:10]} {number[10:]}"


def _iban(rng: Random) -> str:
    country = rng.choice(list(IBAN_LAYOUTS))
    account = _fill(rng, IBAN_LAYOUTS[country])
    number = int("".join(str(int(c, 36)) for c in f"{account}{country}00"))
    return f"{country}{98 - number % 97:02}{account}"


def _ssn(rng: Random) -> str:
    return f"{rng.randint(1, 665):03}-{rng.randint(1, 99):02}-{rng.randint(1, 9999):04}"


def _resident_id(rng: Random) -> str:
    region = rng.choice(["110105", "310115", "440305", "330106", "510107", "420111", "320102"])
    birth = f"{rng.randint(1960, 2004)}{rng.randint(1, 12):02}{rng.randint(1, 28):02}"
    body = f"{region}{birth}{rng.randint(1, 999):03}"
    total = sum(int(digit) * pow(2, 17 - place, 11) for place, digit in enumerate(body))
    return body + "10X98765432"[total % 11]


def _time(layout: str) -> Builder:
    def build(rng: Random) -> str:
        moment = datetime.fromtimestamp(rng.randint(1_650_000_000, 1_780_000_000), UTC)
        return moment.strftime(layout)

    return build


_CARD = _card(("4", "51", "52", "53", "54", "55"), 16)
_US_AREA = _one_of("206", "212", "303", "312", "415", "503", "512", "617", "646", "919")
_CN_MOBILE = _one_of("135", "138", "139", "150", "158", "177", "186", "189", "199")
_DE_MOBILE = _one_of("151", "152", "176")
_UK_MOBILE = _one_of("74", "75", "77", "78", "79")

PROVIDERS: dict[str, Builder] = {
    "age": _join("AGE-SECRET-", "KEY-1", (BECH32, 58)),
    "airtable": _join("pat", (ALNUM, 14), ".", (HEX, 64)),
    "alibaba": _join("LTAI", "5t", (ALNUM, 18)),
    "anthropic": _join("sk-ant-", "api03-", (URLSAFE, 93), "AA"),
    "atlassian": _join("ATATT3", "xFfGF0", (URLSAFE, 171), "=", (DIGITS + "ABCDEF", 8)),
    "aws_key_id": _join("AKIA", (BASE32, 16)),
    "databricks": _join("dapi", (HEX, 32)),
    "digitalocean": _join("dop_", "v1_", (HEX, 64)),
    "discord_bot": _discord_bot,
    "docker": _join("dckr_", "pat_", (URLSAFE, 27)),
    "doppler": _join("dp.", "pt.", (ALNUM, 43)),
    "github_app": _join("ghs_", (ALNUM, 36)),
    "github_classic": _join("ghp_", (ALNUM, 36)),
    "github_fine": _join("github_", "pat_11", (UPPER + DIGITS, 7), (ALNUM, 13), "_", (ALNUM, 59)),
    "gitlab": _join("glpat-", (URLSAFE, 20)),
    "google_access": _join("ya29.", "a0", (URLSAFE, 160)),
    "google_api": _join("AIza", "Sy", ("ABCD", 1), (URLSAFE, 32)),
    "google_client": _join("GOCSPX-", (URLSAFE, 28)),
    "grafana": _join("glsa_", (ALNUM, 32), "_", (HEX, 8)),
    "groq": _join("gsk_", (ALNUM, 20), "WGdyb3FY", (ALNUM, 24)),
    "huggingface": _join("hf_", (LETTERS, 34)),
    "jwt": _jwt,
    "langsmith": _join("lsv2_", "pt_", (HEX, 32), "_", (HEX, 10)),
    "linear": _join("lin_", "api_", (ALNUM, 40)),
    "mailchimp": _join((HEX, 32), "-us", _number(1, 21)),
    "mailgun": _join("key-", (HEX, 32)),
    "new_relic": _join("NRAK-", (UPPER + DIGITS, 27)),
    "notion": _join("ntn_", (DIGITS, 11), (ALNUM, 35)),
    "npm": _join("npm_", (ALNUM, 36)),
    "openai": _join("sk-", "proj-", (URLSAFE, 74), "T3Blbk", "FJ", (URLSAFE, 74)),
    "openai_legacy": _join("sk-", (ALNUM, 20), "T3Blbk", "FJ", (ALNUM, 20)),
    "openrouter": _join("sk-or-", "v1-", (HEX, 64)),
    "pem_openssh": _private_key("OPENSSH", "b3BlbnNzaC1rZXktdjEA", 243, 70),
    "pem_rsa": _private_key("RSA", "MIIEowIBAAKCAQEA", 1179, 64),
    "perplexity": _join("pplx-", (ALNUM, 48)),
    "postman": _join("PMAK-", (HEX, 24), "-", (HEX, 34)),
    "pulumi": _join("pul-", (HEX, 40)),
    "pypi": _join("pypi-", "AgEIcHlw", "aS5vcmc", (URLSAFE, 159)),
    "replicate": _join("r8_", (ALNUM, 37)),
    "sendgrid": _join("SG.", (URLSAFE, 22), ".", (URLSAFE, 43)),
    "sentry": _join("sntryu_", (HEX, 64)),
    "shopify": _join("shpat_", (HEX, 32)),
    "slack_bot": _join("xoxb-", (DIGITS, 13), "-", (DIGITS, 13), "-", (ALNUM, 24)),
    "square": _join("sq0atp-", (URLSAFE, 22)),
    "stripe": _join("sk_", "live_", "51", (ALNUM, 97)),
    "stripe_webhook": _join("whsec_", (ALNUM, 32)),
    "supabase": _join("sbp_", (HEX, 40)),
    "telegram_bot": _join(_number(5 * 10**9, 8 * 10**9), ":AA", ("EFGH", 1), (URLSAFE, 32)),
    "tencent": _join("AKID", (ALNUM, 32)),
    "twilio": _join("SK", (HEX, 32)),
    "vault": _join("hvs.", "CAES", (URLSAFE, 87)),
}

SECRETS: dict[str, Builder] = {
    "pw_word": _join(_word, _number(10, 9999)),
    "pw_year": _join(_title_word, _number(1985, 2026)),
    "pw_leet": _leet_password,
    "pw_symbol": _join(_title_word, ("@#_$", 1), _number(10, 2026), _one_of("", "!", "!", "*")),
    "pw_strong": _strong_password,
    "pw_random": lambda rng: _draw(rng, ALNUM, rng.randint(10, 20)),
    "pw_phrase": lambda rng: "-".join(rng.sample(WORDS, rng.randint(3, 4))),
    "pw_lower": lambda rng: "".join(rng.sample(WORDS, 2)),
    "pw_pinyin": _join(_one_of(*PINYIN), _one_of("520", "1314", "888", "666", "2023")),
    "human_password": _human_password,
    "base64_password": lambda rng: base64.b64encode(_human_password(rng).encode()).decode(),
    "pw_encoded": _join(_title_word, _one_of("%40", "%23", "%21"), _number(100, 9999)),
    "pin": _layout("####", "######"),
    "pin6": _layout("######"),
    "hex32": _join((HEX, 32)),
    "hex40": _join((HEX, 40)),
    "hex64": _join((HEX, 64)),
    "alnum24": _join((ALNUM, 24)),
    "alnum32": _join((ALNUM, 32)),
    "urlsafe43": lambda rng: _base64url(rng.randbytes(32)),
    "b64_16": _base64(16),
    "b64_32": _base64(32),
    "b64_64": _base64(64),
    "b64_password": lambda rng: base64.b64encode(_leet_password(rng).encode()).decode(),
    "uuid_secret": _uuid,
    "aws_secret": _join((BASE64, 40)),
    "basic_auth": _basic_auth,
    "totp_seed": _join((BASE32, 32)),
}

PERSONAL: dict[str, Builder] = {
    "email": _join(_mailbox, "@", _one_of(*MAIL_HOSTS)),
    "email_plus": _join(_mailbox, "+", _word, "@", _one_of("gmail.com", "fastmail.com")),
    "email_work": _join(
        _mailbox,
        "@",
        _word,
        _one_of("forgelabs", "-logistik", "peakdata"),
        _one_of(".com", ".io", ".de", ".co.uk"),
    ),
    "email_cn": _join(
        _one_of(*PINYIN), "_", (DIGITS, 5), "@", _one_of("163.com", "126.com", "foxmail.com")
    ),
    "email_qq": _join(_number(10**8, 3 * 10**9), "@", "qq.com"),
    "phone_us": _join("(", _US_AREA, _layout(") N#N-####")),
    "phone_us_dashed": _join(_US_AREA, _layout("-N#N-####", "-N#N-####", ".N#N.####")),
    "phone_us_intl": _join("+1 ", _US_AREA, _layout(" N#N ####", "-N#N-####")),
    "phone_us_e164": _join("+1", _US_AREA, _layout("N#N####")),
    "phone_uk": _join("0", _UK_MOBILE, _layout("## ######")),
    "phone_uk_intl": _layout("+44 20 7### ####", "+44 78## ######", "+4479########"),
    "phone_de": _join("0", _DE_MOBILE, _layout(" ########", "/########")),
    "phone_de_intl": _layout("+49 30 N#######", "+49 176 ########", "+49 (0)89 N######"),
    "phone_cn": _join(_CN_MOBILE, (DIGITS, 8)),
    "phone_cn_spaced": _join(_CN_MOBILE, _layout(" #### ####", "-####-####")),
    "phone_cn_intl": _join("+86", _one_of(" ", "-", ""), _CN_MOBILE, (DIGITS, 8)),
    "phone_cn_landline": _layout("010-6#######", "021-5#######", "0755-8#######"),
    "phone_tw": _layout("09##-###-###", "+886 9## ### ###"),
    "phone_fr": _layout("06 ## ## ## ##", "+33 6 ## ## ## ##"),
    "phone_other": _layout(
        "+91 98### #####", "+81 90-N###-####", "+61 4## ### ###", "+55 11 9####-####"
    ),
    "card": _CARD,
    "card_spaced": _in_fours(_CARD, " "),
    "card_dashed": _in_fours(_CARD, "-"),
    "card_amex": _amex_spaced,
    "card_unionpay": lambda rng: _card(("6222", "6217", "6228"), rng.choice([16, 19]))(rng),
    "iban": _iban,
    "iban_spaced": _in_fours(_iban, " "),
    "ssn": _ssn,
    "ssn_plain": lambda rng: _ssn(rng).replace("-", ""),
    "resident_id": _resident_id,
}

HARMLESS: dict[str, Builder] = {
    "git_sha": _join((HEX, 40)),
    "git_short": _join((HEX, 7)),
    "md5": _join((HEX, 32)),
    "sha256": _join((HEX, 64)),
    "sha256_b64": _base64(32),
    "integrity": _join("sha512-", _base64(64)),
    "fingerprint": _join("SHA256:", lambda rng: _base64(32)(rng).rstrip("=")),
    "uuid": _uuid,
    "ulid": _join("01J", (CROCKFORD, 23)),
    "object_id": _join("66", (HEX, 22)),
    "container_id": _join((HEX, 12)),
    "trace_id": _join((HEX, 32)),
    "span_id": _join((HEX, 16)),
    "request_id": _join("req_", (ALNUM, 24)),
    "short_id": _join((ALNUM, 14)),
    "asset_hash": _join((ALNUM, 8)),
    "pod_suffix": _join((HEX, 10), "-", ("bcdfghjklmnpqrstvwxz2456789", 5)),
    "instance_id": _join("i-0", (HEX, 16)),
    "address": _join("0x00007f", (HEX, 10)),
    "version": _join(_number(0, 12), ".", _number(0, 30), ".", _number(0, 20)),
    "long_version": _layout("12#.0.6###.1##", "10.0.2####.N###"),
    "timestamp": _time("%Y-%m-%dT%H:%M:%SZ"),
    "log_time": _time("%Y-%m-%d %H:%M:%S"),
    "compact_time": _time("%Y%m%d%H%M%S"),
    "epoch": _number(1_650_000_000, 1_780_000_000),
    "epoch_ms": _number(1_650_000_000_000, 1_780_000_000_000),
    "snowflake": _number(11 * 10**17, 19 * 10**17),
    "order_number": _join(_time("%Y%m%d%H%M%S"), (DIGITS, 4)),
    "big_number": _number(10**9, 10**11),
    "count": _number(100, 99_999),
    "decimal": _join("0.", (DIGITS, 16)),
    "port": _number(1024, 65_535),
    "private_ip": _join("10.", _number(0, 255), ".", _number(0, 255), ".", _number(1, 254)),
}

VALUES: dict[str, Callable[[Random], str]] = {**PROVIDERS, **SECRETS, **PERSONAL, **HARMLESS}
