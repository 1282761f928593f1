"""What is kept of a turn's commands."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlite_hooks.agents import turns
from memlite_hooks.agents.shell import errors, messages, syntax
from memlite_hooks.agents.turns import Part, Turn

LOCALE = "sphinx-build: error: unsupported locale setting"
FAILED = "FAILED tests/test_cart.py::test_total"


def failures(*steps):
    """A step is a path that was edited, or a command with its output. Any output is an error."""
    turn = Turn("t", "s", 0, "/")
    for step in steps:
        if isinstance(step, str):
            turn.parts.append(Part("edit", "assistant", step))
        else:
            turn.parts += turns.of_command(*step, failed=bool(step[1]) and "|" not in step[0])
    return [
        (p.about, p.cure, p.first, p.files) for p in turn.exchange().parts if p.kind == "failure"
    ]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ('git commit -am "Lower it" -m "It drops payloads."', "Lower it\n\nIt drops payloads."),
        ("git -C shop commit --message='Lower it'", "Lower it"),
        (
            "git add . && git commit -m \"$(cat <<'EOF'\nDon't \"retry\"\n\n# Why\n\n"
            'Co-Authored-By: A <a@example.org>\nEOF\n)"',
            'Don\'t "retry"\n\n# Why',
        ),
        ("# it's ready\ngit commit -q -F - <<EOF\nLower it\nEOF\ngit push", "Lower it"),
        ('gh pr create --title "Batch" --body "## Why\nIt drops."', "Batch\n\n## Why\nIt drops."),
        ('echo "git commit -m nothing"', None),
        ('git commit -m "$MESSAGE"', None),
        ('git commit --dry-run -m "Lower it"', None),
    ],
)
def test_the_message_of_a_commit_or_a_pull_request(command, message):
    found = [text for _, text in messages.find(command, "", failed=False)]
    assert found == ([message] if message else [])


def test_a_commit_counts_only_if_it_was_made():
    def found(command, output):
        return [text for _, text in messages.find(command, output, failed=True)]

    assert found('git commit -m "Lower it"', "ruff.....Failed") == []
    assert found('git commit -m "Lower it" && git push', "[main 1a2b3c4] Lower it\nrejected") == [
        "Lower it"
    ]
    assert found("git revert HEAD", '[main 1a2b3c4] Revert "Lower it"') == ['Revert "Lower it"']


@pytest.mark.parametrize(
    ("command", "output", "failed", "error"),
    [
        ("make docs", f"Exit code 2\nbuilding\n\x1b[31m{LOCALE}\x1b[0m\ndone", True, LOCALE),
        ("pytest | tail -3", f"...F\n{FAILED}\n1 failed, 9 passed", False, FAILED),
        ("pytest | tail -3", "10 passed, 0 failed", False, None),
        ("./report", "error: this line is only data", False, None),
        ("cat build.log | tail", LOCALE, False, None),
        ("docker logs api 2>&1 | tail", "ERROR: card declined", False, None),
        ("grep -r nothing .", "Exit code 1", True, None),
        ("gh pr diff 3 --stat", "Exit code 1\nunknown flag: --stat", True, "unknown flag: --stat"),
        ("make", "noise\n" * 20_000 + LOCALE, True, LOCALE),
    ],
    ids=range(9),
)
def test_the_telling_lines_of_an_error(command, output, failed, error):
    assert errors.of(command, output, failed=failed) == error


@pytest.mark.parametrize(
    ("failing", "error", "later", "is_cure"),
    [
        ("make docs", LOCALE, "LC_ALL=C.UTF-8 make docs", True),
        ("npm install", "npm error ERESOLVE", "npm install --legacy-peer-deps", True),
        ("python app.py", "sh: python: command not found", "python3 app.py", True),
        ("pytest", "ModuleNotFoundError: No module named 'shop'", "uv run pytest", True),
        ("make docs", LOCALE, "make clean", False),
        ("make docs", LOCALE, "make docs | grep built", False),
        ("pytest tests/test_cart.py", FAILED, "pytest tests/test_tax.py", False),
        ("pytest tests", FAILED, "pytest tests -k tax", False),
        ("pytest tests", FAILED, "git status", False),
    ],
)
def test_a_changed_command_is_the_cure_only_if_it_does_the_same_job(failing, error, later, is_cure):
    assert failures((failing, error), (later, "")) == [(failing, later if is_cure else "", "", [])]


def test_the_cure_is_what_was_done_since_the_error_was_last_seen():
    run = "pytest -q 2>&1 | tail -5"
    steps = [(run, FAILED), "wrong.py", (run, FAILED), "cart.py", ("ls", ""), (run, "")]
    assert failures(*steps) == [("pytest -q", "pytest -q", "", ["cart.py"])]
    steps = [("tsc", "sh: tsc: command not found"), ("npm ci", ""), ("tsc", "")]
    assert failures(*steps) == [("tsc", "tsc", "npm ci", [])]


PIECES = [
    "git commit",
    " -m ",
    "<<EOF",
    "\n",
    "EOF",
    '"',
    "'",
    "$(cat ",
    ")",
    " | tail",
    "\\",
    syntax.MARK,
    "0",
    " ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.booleans())
def test_any_command_line_can_be_read(command, failed):
    first, *_ = turns.of_command(command, LOCALE, failed=failed)
    assert first.text == command
    assert len(failures((command, LOCALE), (command, ""))) <= 1
