import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import languages
from memlite_hooks.base.text.words import terms_of


@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("Größenänderung", "grossenanderung"),
        ("Łódź", "lodz"),
        ("İzmir ılık", "IZMIR ILIK"),
        ("đường", "duong"),
        ("παραγγελίες", "ΠΑΡΑΓΓΕΛΙΕΣ"),
        ("отчёт", "ОТЧЕТ"),
        ("فَاتُورَة", "فاتورة"),
        ("ｒｅｄｉｓ ﬁlter", "redis filter"),
        ("ｶﾀﾛｸ", "カタロク"),
    ],
)
def test_two_ways_of_typing_a_word_have_the_same_terms(stored, typed):
    assert terms_of(stored) == terms_of(typed) != []


@given(st.text("aeiouçñéüếİßйёά청구が ", max_size=20))
def test_every_unicode_form_has_the_same_terms(text):
    assert terms_of(unicodedata.normalize("NFD", text)) == terms_of(text)


def test_a_word_is_not_cut_at_its_vowel_signs():
    assert terms_of("किताब की सूची") == ["किताब", "की", "सूची"]


@pytest.mark.parametrize("language", ["de", "uk", "ja"])
def test_a_subject_calls_up_its_turn_and_the_same_small_words_do_not(machine, language):
    cases = json.loads((languages.CASES / "tuned.json").read_text("utf-8"))
    [case] = [case for case in cases if case["language"] == language]
    ids = machine.remember(*((turn["prompt"], turn["answer"]) for turn in case["turns"]))
    machine.add(case["turns"][0]["prompt"])
    assert f"[{ids[1]}]" in machine.ask(case["turns"][1]["prompt"])
    assert [machine.ask(prompt) for prompt in case["unrelated"][1:3]] == ["", ""]
