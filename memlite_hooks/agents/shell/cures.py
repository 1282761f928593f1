"""Pair a turn's failed commands with what was done before they worked."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from memlite_hooks.agents.shell import syntax
from memlite_hooks.agents.shell.syntax import Step
from memlite_hooks.base.records import TurnPart

# How many later commands are looked through for the cure, and how many failures are followed up.
REACH, MOST_FAILURES = 12, 60
MOST_FILES = 4
ALIKE = 0.6
# The fault is in the code, so running less of it is no cure.
IN_THE_CODE = re.compile(r"FAIL|\(fail\)|[Aa]ssert|\d+ fail|error [A-Z]{2}\d|:\d+:\d+")


PASSING = re.compile(r"(?<!ModuleNotFound)(?<!Import)Error: ")


class Run(NamedTuple):
    """A command, its error if any, the files edited since the last, and what was `said` next."""

    command: str
    error: str | None
    edited: Sequence[str]
    said: str = ""


def failures(runs: Sequence[Run]) -> Iterator[TurnPart]:
    """Yield each failure once, with its cure if the turn found one."""
    failed = ((place, run) for place, run in enumerate(runs) if run.error is not None)
    seen = set()
    for place, run in islice(failed, MOST_FAILURES):
        # A script that was written for the moment will not be run again.
        is_passing = any(step.given for step in _acting(run.command)) and PASSING.search(
            run.error or ""
        )
        if (key := run.error or run.command) not in seen and not is_passing:
            seen.add(key)
            part = _followed_up(run, runs[place + 1 : place + 1 + REACH])
            if part.text or part.cure:
                yield part


def _followed_up(failure: Run, later: Sequence[Run]) -> TurnPart:
    part = TurnPart(kind="failure", about=syntax.plain(failure.command), text=failure.error or "")
    part.said = failure.said
    edited: list[str] = []
    first = ""
    for run in later:
        edited += run.edited
        if not _tries_again(failure, run, has_changed=bool(edited or first)):
            first = run.command if run.error is None and _acting(run.command) else first
        elif not (edited or first) and _is_only_trimmed_anew(failure, run):
            continue
        elif run.error is None:
            part.cure, part.files = (
                syntax.plain(run.command),
                list(dict.fromkeys(edited))[:MOST_FILES],
            )
            # Beside an edit or a changed command, another command was more likely a look around.
            is_same = _acting(run.command) == _acting(failure.command)
            part.first = syntax.plain(first) if is_same and not edited else ""
            break
        elif run.error == failure.error:
            part.tried = syntax.plain(first) if first else part.tried
            edited, first = [], ""  # what has been tried so far did not help
    return part


def _is_only_trimmed_anew(failure: Run, run: Run) -> bool:
    """Another `grep` or `tail` may hide the same error."""
    is_same = syntax.plain(run.command) == syntax.plain(failure.command)
    return is_same and run.command != failure.command and "|" in run.command


def _tries_again(failure: Run, run: Run, *, has_changed: bool) -> bool:
    """Whether a command attempts what the failed one did."""
    if run.command == failure.command:
        return True
    wanted = _acting(failure.command) or syntax.steps(failure.command)
    error = failure.error or ""
    # Of a chain, the step that the error names is the one that failed, or else take the last.
    step = next(
        (one for one in wanted if f"{one.program}: " in error), wanted[-1] if wanted else None
    )
    tried = syntax.steps(run.command)
    return step is not None and any(_redoes(step, again, error, has_changed) for again in tried)


def _redoes(step: Step, again: Step, error: str, has_changed: bool) -> bool:
    old, new = step.operands, again.operands
    if (
        not old
        or not new
        or (step.given != again.given and step.words == again.words and not has_changed)
    ):
        return False
    if IN_THE_CODE.search(error):
        is_wider = has_changed and len(new) >= min(2, len(old)) and new == old[: len(new)]
        is_set_up_anew = again.variables != step.variables or len(new) > len(old)
        return is_wider or ((has_changed or is_set_up_anew) and new[-len(old) :] == old)
    remaining = iter(new)
    if all(word in remaining for word in old):
        return True
    if len(old) > 1 and new[1 - len(old) :] == old[1:]:
        return step.program in error or not again.only_looks
    changed = [pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]]
    if len(old) != len(new) or len(changed) != 1:
        return False
    [(wrong, right)] = changed
    return wrong in error and SequenceMatcher(None, wrong[:200], right[:200]).ratio() >= ALIKE


def _acting(command: str) -> list[Step]:
    return [step for step in syntax.steps(command) if not step.only_looks]
