import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.base.text.stem import stem
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.base.text.words import LONGEST_TERM, terms_of


@pytest.mark.parametrize(
    "forms",
    [
        "migrate migrates migrated migrating migration migrations",
        "cache caches cached caching",
        "retry retries retried retrying",
        "run runs running ran",
        "commit commits committed",
        "fail failed failure failures",
    ],
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1
    assert stem(forms.split()[0]).startswith(forms[:3])


def test_an_identifier_gives_its_parts_and_itself():
    assert terms_of("parseHTTPHeader") == terms_of("parse_http_header")
    assert set(terms_of("parse HTTP header")) < set(terms_of("parseHTTPHeader"))
    assert terms_of("C++ and C#") == ["c++", "c#"]


def test_chinese_gives_pairs_beside_latin_words():
    assert {"缓存", "集群", *terms_of("redis")} <= set(terms_of("我们把缓存换成了redis集群"))


@given(st.text(st.characters()) | st.text("aB1_.-+#\"'缓存 é"))
def test_a_term_is_one_plain_token(text):
    terms = terms_of(clean(f"{text} zebra"))
    assert "zebra" in terms
    for term in terms:
        assert 0 < len(term) <= LONGEST_TERM
        assert all(c.isalnum() or c in ".-+#_" or not c.isascii() for c in term)
        assert term.split() == [term]
