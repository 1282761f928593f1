"""The commands with which a turn built, tested, checked or started the project."""

import re
from collections.abc import Iterator, Sequence

from memlite_hooks.agents.shell import syntax
from memlite_hooks.agents.shell.cures import Run
from memlite_hooks.base.records import TurnPart
from memlite_hooks.base.text import commands

# By purpose, the word that shows it.
PURPOSES = {
    "test": re.compile(r"(?:py|vi|c|nex)?test(?:[:-]\w+)?|jest|rspec|phpunit|tox|verify|unittest"),
    "build": re.compile(r"build(?::\w+)?|compile|assemble"),
    "lint": re.compile(r"(?:es|py)?lint(?::\w+)?|typecheck|mypy|tsc|clippy|vet|pre-commit|prek"),
    "run": re.compile(r"dev|serve|start|runserver"),
}
# These take such a word as a name, and build nothing.
OTHERS = frozenset("git gh cp mv rm mkdir touch chmod kill pkill pgrep open curl command".split())
INSTALLING = frozenset("install add remove uninstall show info".split())
LOUDNESS = re.compile(r"-[qvxs]+|--(?:quiet|verbose|tb=\w+|no-header|nologo)|-nologo")
PICKING = re.compile(
    r"^(?:-k|-t|-run|-v\w*|--filter|--grep|--test\S*|-only\S*)$|[/\s<>*]|::|\.\w+$"
)
NAME, FLAG = re.compile(r"[\w.-]{1,30}"), re.compile(r"-[a-zA-Z]{1,2}|--[a-z-]{1,20}")
MOST_WORDS = 12
RECENT_RUNS, MOST_ACTIONS, MOST_FLAGS = 12, 4, 2


def that_worked(runs: Sequence[Run]) -> Iterator[TurnPart]:
    """Yield the last command of each purpose and program that ran without an error."""
    last: dict[tuple[str, str], str] = {}
    for run in (run for run in runs if run.error is None):
        steps = syntax.steps(run.command)
        # In another folder it may be another project's.
        if not any(step.program == "cd" and step.words[1:] != (".",) for step in steps):
            for purpose, form in filter(None, map(_purpose_and_form, steps)):
                last[purpose, form.split()[0]] = form
    return (TurnPart(kind="ran", about=purpose, text=form) for (purpose, _), form in last.items())


def last_actions(runs: Sequence[Run]) -> list[str]:
    """Give the last few things that were run, each with its subcommand and flags, and no value."""
    acting = (
        s for run in runs[-RECENT_RUNS:] for s in syntax.steps(run.command) if not s.only_looks
    )
    forms = []
    for step in (step for step in acting if not step.given and NAME.fullmatch(step.program)):
        start = commands.start_of([step.program, *filter(None, step.words[1:])])
        flags = [word for word in step.words if FLAG.fullmatch(word)]
        forms.append(" ".join([*start, *flags[:MOST_FLAGS]]))
    return list(dict.fromkeys(reversed(forms)))[:MOST_ACTIONS][::-1]


def _purpose_and_form(step: syntax.Step) -> tuple[str, str] | None:
    if step.only_looks or step.given or step.program in OTHERS or INSTALLING & set(step.words[:3]):
        return None
    for place, word in enumerate(step.words[:MOST_WORDS]):
        name = word if place else step.program
        for purpose, pattern in PURPOSES.items():
            if pattern.fullmatch(name) and not any(" " in w for w in step.words[:place]):
                options = _options(step.words[place + 1 : MOST_WORDS])
                return purpose, " ".join([*step.variables, *step.words[: place + 1], *options])
    return None


def _options(words: Sequence[str]) -> list[str]:
    """Keep what says how a command runs, up to what only picks this turn's tests or output."""
    kept = []
    for word in (word for word in words if not LOUDNESS.fullmatch(word)):
        if PICKING.search(word) and word != "./...":
            break
        kept.append(word)
    return kept
