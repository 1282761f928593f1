from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.base.text import commands, triggers

words = st.lists(st.from_regex(r"[a-z]{6,9}", fullmatch=True), min_size=1, max_size=14)


@given(st.text() | st.text(" \n\"'<;&|()=\\aE-"))
def test_any_text_is_read_as_steps_that_have_words(text):
    for step in commands.steps(text):
        assert all(commands.spellings(step)[0]) and triggers.of_command(step)


@given(words, st.integers(1, 14), st.sampled_from(["", "cd a && ", "A=1 ", "uv run ", "x; /bin/"]))
def test_any_start_of_a_command_is_one_of_its_keys(command, length, before):
    [wanted] = triggers.keys([], [" ".join(command[:length])], [])
    steps = commands.steps(f"{before}{' '.join(command)} | tail")
    spellings = [spelling for step in steps for spelling in commands.spellings(step)]
    assert any(wanted in triggers.of_command(spelling) for spelling in spellings)


@given(words, st.integers(1, 14))
def test_any_folder_above_a_file_is_one_of_its_keys(names, depth):
    endings, folders = triggers.of_path("/".join([*names, "file.py"]))
    assert triggers.file_key("/".join(names[:depth]) + "/") in folders
    assert triggers.file_key("file.py") in endings
