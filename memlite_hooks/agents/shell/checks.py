"""The commands with which a turn built, tested, checked or started the project."""

import re
from collections.abc import Iterator, Sequence

from memlite_hooks.agents.shell import syntax
from memlite_hooks.agents.shell.cures import Run
from memlite_hooks.base.records import TurnPart

# By purpose, the word that shows it. What follows that word only picks files or options.
PURPOSES = {
    "test": re.compile(r"(?:py|vi|c|nex)?test(?:[:-]\w+)?|jest|rspec|phpunit|tox|verify|unittest"),
    "build": re.compile(r"build(?::\w+)?|compile|assemble"),
    "lint": re.compile(r"(?:es|py)?lint(?::\w+)?|typecheck|mypy|tsc|clippy|vet|pre-commit|prek"),
    "run": re.compile(r"dev|serve|start|runserver"),
}
# These take such a word as a name, and build nothing.
OTHERS = frozenset("git gh cp mv rm mkdir touch chmod kill pkill pgrep open curl command".split())
INSTALLING = frozenset("install add remove uninstall show info".split())
MOST_WORDS = 12


def that_worked(runs: Sequence[Run]) -> Iterator[TurnPart]:
    """Yield the last command of each purpose that ran without an error."""
    last: dict[str, str] = {}
    for run in (run for run in runs if run.error is None):
        steps = syntax.steps(run.command)
        # In another folder it may be another project's.
        if not any(step.program == "cd" and step.words[1:] != (".",) for step in steps):
            last |= dict(filter(None, map(_purpose_and_form, steps)))
    return (TurnPart(kind="ran", about=purpose, text=form) for purpose, form in last.items())


def _purpose_and_form(step: syntax.Step) -> tuple[str, str] | None:
    if step.only_looks or step.given or step.program in OTHERS or INSTALLING & set(step.words[:3]):
        return None
    for place, word in enumerate(step.words[:MOST_WORDS]):
        name = word if place else step.program
        for purpose, pattern in PURPOSES.items():
            if pattern.fullmatch(name) and not any(" " in w for w in step.words[:place]):
                return purpose, " ".join([*step.variables, *step.words[: place + 1]])
    return None
