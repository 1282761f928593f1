"""A model never reads a note's secrets, and never costs the file one."""

import pytest

from memlite_hooks.base.errors import InputError
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.notes import hidden

FIRST, SECOND = (f"DB_PASSWORD={word}{2000 + len(word)}" for word in ("Otter", "Badger"))
LINES = [
    "# Staging",
    FIRST,
    "<private>",
    "Ask Finance.",
    "</private>",
    "## Live",
    SECOND,
    "The end.",
]


def shown():
    return [line for _, stretch in hidden.stretches(LINES, Settings()) for line in stretch]


def written(lines):
    return hidden.restored("\n".join(lines), LINES, Settings()).split("\n")


def test_each_line_is_shown_in_its_place_without_its_secret():
    mask = "DB_PASSWORD=[REDACTED:password]"
    assert shown() == ["# Staging", mask, "[REDACTED:private]", "", "", "## Live", mask, "The end."]


def test_what_is_written_back_has_the_files_own_lines():
    assert written([*shown(), "More."]) == [*LINES, "More."]
    assert written(filter(None, shown())) == LINES
    assert written(shown()[5:]) == LINES[5:]
    assert sorted(written([*shown()[5:], *shown()[:5]])) == sorted(LINES)


def test_a_change_to_a_masked_line_is_refused():
    with pytest.raises(InputError, match="would lose that secret"):
        written([line.replace("DB_", "PG_") for line in shown()])
