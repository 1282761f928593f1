import json

from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.agents import jsonc
from memlite_hooks.agents.settings.json_edits import updated

KEYS = st.sampled_from(["a", "b", "//", 'q"', ",}", "/*"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(0, 2) | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(KEYS, VALUES, max_size=4)
GAPS = st.sampled_from(["", " ", "\n  ", ' // "note", }\n', "/* note, ] */"])


def written(value, draw, with_commas):
    """Write a value with spaces and comments wherever they may stand."""
    if isinstance(value, dict):
        inner = [f"{json.dumps(k)}:{written(v, draw, with_commas)}" for k, v in value.items()]
    elif isinstance(value, list):
        inner = [written(item, draw, with_commas) for item in value]
    else:
        return draw(GAPS) + json.dumps(value) + draw(GAPS)
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    comma = "," if inner and with_commas and draw(st.booleans()) else ""
    members = ",".join(draw(GAPS) + member for member in inner)
    return f"{draw(GAPS)}{opening}{members}{comma}{draw(GAPS)}{closing}{draw(GAPS)}"


def read(text, with_commas):
    plain = jsonc.without_comments(text)
    return json.loads(jsonc.without_trailing_commas(plain) if with_commas else plain)


@given(OBJECTS, OBJECTS, st.booleans(), st.data())
def test_the_text_has_the_new_value_in_no_looser_a_syntax(old, new, with_commas, data):
    text = written(old, data.draw, with_commas)
    assert updated(text, old) == text
    assert read(updated(text, new), with_commas) == new


@given(OBJECTS, VALUES, st.booleans(), st.data())
def test_adding_and_removing_an_entry_keeps_every_comment(old, value, with_commas, data):
    text = written(old, data.draw, with_commas)
    added = updated(text, old | {"ours": value})
    assert added.count("note") == text.count("note")
    assert "".join(updated(added, old).split()) == "".join(text.split())
