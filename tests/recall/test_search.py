from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.base.text.unicode import clean
from memlite_hooks.recall import search
from memlite_hooks.store import connection
from memlite_hooks.store.selection import Filter
from tests.support.machine import ANSWER, QUESTION

NOTES = {
    "it's": "Well, it's the scheduler.",
    "TKT-42": "That was TKT-42, not TKT-43.",
    "src/app.py": "The entry point is src/app.py.",
    "fix: login": "The login needed a fix.",
    'say "hi': "The bot should say hi.",
    "cache AND": "The cache is warm.",
    "C++": "The codec is written in C++.",
    "缓存": "我们把缓存换成了redis集群",
    "redis": "我们把缓存换成了redis集群",
    "猫": "图标是一只猫。",
    "--dry-run": "Pass --dry-run to preview.",
    "zebra": "Let me look at the zebra module.",
}


def hits(machine, query, limit=10, **changes):
    settings = machine.settings
    vars(settings).update(changes)
    with closing(connection.open_reader(settings.db_path)) as db:
        return [hit.memory for hit in search.search(db, query, Filter(), limit, settings)]


@pytest.fixture
def noted(machine):
    machine.remember(*(("A note for later", note) for note in dict.fromkeys(NOTES.values())))


@pytest.mark.parametrize("fusion", ["scores", "rrf"])
def test_any_query_is_an_ordinary_search(machine, noted, fusion):
    for query, note in NOTES.items():
        assert hits(machine, query, fusion=fusion)[0].response == note, query


def test_an_empty_query_lists_the_newest(machine, noted):
    *_, older, newest = machine.memories()
    assert machine.search("", "--limit", 2) == [newest.id, older.id]


@given(
    st.text(st.characters())
    | st.lists(st.sampled_from([*NOTES, *"* ^ : ( ) NEAR OR \" '".split()])).map(" ".join)
)
def test_no_query_is_syntax(machine, noted, query):
    found = hits(machine, clean(query), limit=3)
    assert len({memory.id for memory in found}) == len(found) <= 3
    assert found or not {"redis", "zebra", "TKT-42"} & set(query.split(" "))


def test_a_paraphrase_is_found_by_its_vector(machine, noted):
    [memory] = machine.remember(
        ("Why were customers charged twice?", "The payment webhook was retried.")
    )
    assert hits(machine, "double billing of buyers")[0].id == memory


def test_the_project_is_filtered_before_the_limit(machine):
    other = machine.repository("other")
    machine.remember(*[(QUESTION, ANSWER)] * 300, cwd=other)
    here = machine.remember(("Tidy the reports.", "The invoice report moved to the new folder."))
    assert machine.search(QUESTION, "--limit", 1) == here
    assert len(machine.search(QUESTION, "--all-projects", "--limit", 400)) == 301
