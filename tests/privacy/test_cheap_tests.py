"""The slow libraries load only after a cheap test, which must hide nothing that they would find."""

import base64
import json
import random
import string
import subprocess
import sys

import pytest
from presidio_analyzer import predefined_recognizers as stock

from memlite_hooks.privacy import personal, providers
from scripts import provider_rules
from tests.support import fakes

CATEGORIES = {"WORD": fakes.ALPHANUMERIC, "DIGIT": string.digits, "SPACE": " "}
SETTINGS = ("{}", "Use {} now", "x = '{}'\n", '{{"a": "{}"}}', "one\n{}\ntwo")


def sample(items, rng):
    """Make up a text that a parsed pattern is likely to match."""
    text = ""
    for kind, value in items:
        match kind.name:
            case "LITERAL":
                text += chr(value)
            case "ANY" | "NOT_LITERAL":
                text += rng.choice(fakes.ALPHANUMERIC)
            case "IN":
                text += one_of(value, rng)
            case "SUBPATTERN":
                text += sample(value[-1], rng)
            case "BRANCH":
                text += sample(rng.choice(value[1]), rng)
            case "MAX_REPEAT" | "MIN_REPEAT":
                least, most, repeated = value
                times = min(most, least + rng.choice((0, 0, 1, 9)))
                text += "".join(sample(repeated, rng) for _ in range(times))
    return text


def one_of(members, rng):
    allowed = ""
    for kind, value in members:
        if kind.name == "NEGATE":
            allowed = fakes.ALPHANUMERIC
            break
        if kind.name == "CATEGORY":
            allowed += CATEGORIES.get(value.name.removeprefix("CATEGORY_"), "x")
        else:
            first, last = value if kind.name == "RANGE" else (value, value)
            allowed += "".join(map(chr, range(first, min(last, 127) + 1)))
    return rng.choice(allowed)


def test_the_listed_rules_are_those_of_the_installed_scanner():
    listed = json.loads(providers.RULES.read_bytes())
    assert listed == [list(row) for row in provider_rules.table()]


@pytest.mark.parametrize("seed", range(3))
def test_whatever_the_scanner_finds_passes_the_cheap_test(seed):
    rng = random.Random(seed)
    patterns = [pattern for _, pattern in json.loads(providers.RULES.read_bytes())]
    found = set()
    for pattern in patterns:
        for setting in SETTINGS:
            made = sample(provider_rules.parse(pattern), rng)
            encoded = base64.b64encode(made.encode()).decode()
            for form in (made, made.upper(), made[:-1], encoded):
                if any(providers.scan(text := setting.format(form))):
                    assert providers.could_match(text), pattern
                    found.add(pattern)
    assert len(found) > 0.8 * len(patterns)


def card(rng):
    start = rng.choice(("4", "51", "55", "6011"))
    digits = [int(d) for d in start] + rng.choices(range(10), k=15 - len(start))
    total = sum(sum(divmod(d * (2 - place % 2), 10)) for place, d in enumerate(digits))
    number = "".join(map(str, [*digits, -total % 10]))
    return rng.choice(("", " ", "-")).join(number[i : i + 4] for i in range(0, 16, 4))


def iban(rng):
    country, size = rng.choice((("DE", 18), ("ES", 20), ("BE", 12), ("NO", 11), ("PL", 24)))
    account = "".join(rng.choices(string.digits, k=size))
    check = 98 - int(account + "".join(str(int(c, 36)) for c in country) + "00") % 97
    whole = f"{country}{check:02}{account}"
    return rng.choice(("", " ")).join(whole[i : i + 4] for i in range(0, len(whole), 4))


def ssn(rng):
    groups = (rng.randint(101, 665), rng.randint(10, 99), rng.randint(1000, 9999))
    return rng.choice("- ").join(map(str, groups))


def phone(rng):
    start = rng.choice(("+44 20 7946 ", "+1 415 867 ", "(212) 736-", "+49 30 2345", "415-867-"))
    return f"{start}{rng.randint(1000, 9999)}"


@pytest.mark.parametrize(
    ("make", "recognizer"),
    [
        (card, stock.CreditCardRecognizer),
        (iban, stock.IbanRecognizer),
        (ssn, stock.UsSsnRecognizer),
        (phone, stock.PhoneRecognizer),
    ],
)
def test_what_presidio_finds_in_the_whole_text_is_among_our_candidates(make, recognizer):
    rng, whole, found = random.Random(1), recognizer(), 0
    for _ in range(100):
        text = rng.choice(SETTINGS).format(make(rng))
        for result in whole.analyze(text, whole.supported_entities, None):
            spans = personal.find(text)
            assert any(start <= result.start and result.end <= end for start, end, _ in spans), text
            found += 1
    assert found > 80


def test_an_ordinary_exchange_loads_neither():
    text = "Commit 3f2a9c1d8e7b6a5f moved src/billing/invoice_2026_export.py on 2026-03-04."
    code = (
        "import sys; from memlite_hooks.privacy import redactor;"
        "from memlite_hooks.base.settings import Settings;"
        "redactor.redact(sys.argv[1], Settings()); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code, text], text=True).split()
    assert {"kingfisher_sdk", "presidio_analyzer"}.isdisjoint(loaded)
