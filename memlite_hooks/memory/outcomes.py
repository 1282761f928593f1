"""What can become of a turn or a record that is offered to the store."""

from enum import StrEnum, auto


class Outcome(StrEnum):
    STORED = auto()
    COMPLETED = auto()
    UPDATED = auto()
    DELETED = auto()
    KNOWN = auto()
    TRIVIAL = auto()
    UNANSWERED = auto()
    EXCLUDED = auto()
    # These are also the reasons that a tombstone can give.
    PAUSED = auto()
    FORGOTTEN = auto()
    WITHDRAWN = auto()
    DISMISSED = auto()
