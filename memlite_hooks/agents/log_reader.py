"""Read turns from a JSON Lines file whose first record describes the session."""

import os
from collections import deque
from collections.abc import Iterator

from memlite_hooks.agents import turns
from memlite_hooks.agents.turns import Rewinds, Turn
from memlite_hooks.base import jsonl
from memlite_hooks.base.jsonl import Record
from memlite_hooks.base.text.ids import short_id


def first_record(path: str) -> Record:
    try:
        return next((line.record for line in jsonl.read(path)), None) or {}
    except OSError:
        return {}


class LogReader:
    """A subclass takes each record, and calls `open` and `rewind` as it comes upon them."""

    def __init__(self, path: str, start: int = 0, cwd: str = "") -> None:
        self.records = 0
        self.bad_lines: list[int] = []
        self.path = path
        self.cwd = cwd
        self.session_id = ""
        # Of the record that is being taken.
        self.offset = start
        self.turn: Turn | None = None
        self.start = start
        self._finished: list[Turn] = []
        self._standing: list[str] = []
        self._rewound: list[str] = []
        self._has_rewound = False

    def begin(self, header: Record) -> bool:
        """Take the first record. Return whether the rest is a conversation of the user's."""
        raise NotImplementedError

    def take(self, record: Record) -> None:
        raise NotImplementedError

    def end(self) -> None:
        """Do what is left when there are no more records."""

    def lose_a_line(self) -> None:
        """It was probably the next prompt, so what follows is not the last one's answer."""
        if self.turn and self.turn.ended:
            self._close()

    def open(self, turn: Turn) -> None:
        self._close()
        self.turn = turn
        turn.timestamp = turn.timestamp or int(os.path.getmtime(self.path) * 1000)
        self._standing.append(turn.key)

    def rewind(self, count: int) -> None:
        """Take back the last turns."""
        self._has_rewound = True
        self._close()
        kept = max(0, len(self._standing) - count)
        self._rewound += self._standing[kept:]
        del self._standing[kept:]

    def turns_since(self, key: str) -> int:
        """Count the turns from this one on, or give 0 if it is none that stands."""
        return len(self._standing) - self._standing.index(key) if key in self._standing else 0

    def turns(self) -> Iterator[Turn]:
        return turns.placed(self._read())

    @property
    def rewinds(self) -> Rewinds:
        if self._has_rewound and self.start:
            whole = type(self)(self.path, 0, self.cwd)
            deque(whole._read(), maxlen=0)
            return whole.rewinds
        standing = dict.fromkeys(map(short_id, self._standing), self.session_id)
        rewound = dict.fromkeys(map(short_id, self._rewound), self.session_id)
        return Rewinds(standing, rewound, set())

    def _read(self) -> Iterator[Turn]:
        if not self.begin(first_record(self.path)):
            self.records = 1
            return
        for line in jsonl.read(self.path, self.start):
            if line.record is None:
                self.bad_lines.append(line.number)
                self.lose_a_line()
            else:
                self.records += 1
                self.offset = line.offset
                self.take(line.record)
            while self._finished:
                yield self._finished.pop(0)
        self.end()
        yield from [*self._finished, *filter(None, [self.turn])]

    def _close(self) -> None:
        if self.turn:
            self.turn.ended = True
            self._finished.append(self.turn)
        self.turn = None
