"""Check the triggers that a person or a program gives."""

import os

from memlite_hooks.base import limits
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import Project
from memlite_hooks.base.records import Triggers
from memlite_hooks.base.text.unicode import clean, one_line

# A shorter piece would be found in every output.
SHORTEST_ERROR = 4


def checked(given: Triggers, here: Project | None) -> Triggers:
    """Put each on one line, drop the empty and the repeated, and make paths relative."""
    tidy = Triggers(**{kind: _tidy(kind, listed) for kind, listed in vars(given).items()})
    if any(len(error) < SHORTEST_ERROR for error in tidy.errors):
        raise InputError(f"Give at least {SHORTEST_ERROR} characters of an error's text.")
    if here:
        tidy.files = [here.relative(path) if os.path.isabs(path) else path for path in tidy.files]
    return tidy


def _tidy(kind: str, listed: list[str]) -> list[str]:
    if len(listed) > limits.TRIGGERS:
        raise InputError(f"A fact takes at most {limits.TRIGGERS} {kind}. Give fewer.")
    if any(len(text) > limits.TRIGGER_CHARS for text in listed):
        raise InputError(
            f"One of the {kind} is over the limit of {limits.TRIGGER_CHARS} characters. Shorten it."
        )
    return list(dict.fromkeys(filter(None, (one_line(clean(text)) for text in listed))))
