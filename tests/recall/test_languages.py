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


def test_small_words_seldom_call_up_a_turn_and_its_subject_mostly_does():
    scores = languages.score(languages.CASES / "tuned.json", show=False)
    assert (scores["silent"] >= 0.95, scores["found"] >= 0.6) == (True, True)


def test_small_words_call_up_no_fact(machine):
    fact = machine.add("Las facturas de otro país no se envían cuando falta el código postal.")
    assert f"[{fact}]" in machine.ask("¿Qué pasa con las facturas sin código postal?")
    assert machine.ask("¿Por qué el gato de otro dibujo no se mueve cuando hay ruido?") == ""
