"""Find the turns that were rewound. They stay in the file, and only `parentUuid` shows it."""

from memlite_hooks.agents.events import as_text
from memlite_hooks.base.jsonl import Record

# The turn before the first.
START = ""


class Lineage:
    """Follows which turn each record descends from.

    `rewound` has the keys of the turns that were left. `resumed` has those that went on after all,
    as when two terminals hold one session. A read that `began_midway` may lack what is needed.
    """

    def __init__(self, *, began_midway: bool) -> None:
        self.rewound: set[str] = set()
        self.resumed: set[str] = set()
        self.lacks_the_start = False
        self._began_midway = began_midway
        self._turn_of: dict[str, str] = {}
        self._parents: dict[str, str] = {}
        self._current = START
        self._is_linked = False

    def follow(self, record: Record) -> None:
        """Note a record that opens no turn."""
        parent = as_text(record.get("parentUuid"))
        # A compaction may hang on an earlier record, but sums up what came after and undoes none.
        sums_up = record.get("isCompactSummary") or record.get("subtype") == "compact_boundary"
        if sums_up:
            owner = self._current
        elif parent or not self._is_new_root(record):
            owner = self._turn_of.get(parent, self._current)
        else:
            owner = START
        self._miss(parent)
        self._is_linked |= parent in self._turn_of
        if uuid := as_text(record.get("uuid")):
            self._turn_of[uuid] = owner

    def open(self, key: str, record: Record, *, clears: bool) -> None:
        """Note the prompt that opens a turn. One that `clears` the context undoes nothing."""
        parent = as_text(record.get("parentUuid"))
        self._miss(parent)
        before = START if self._is_new_root(record) else self._turn_of.get(parent, self._current)
        if key not in self._parents:
            if before in self.rewound:
                self._resume(before)
            elif not clears:
                self._leave_for(before)
            self._parents[key] = before
        self._current = key
        if uuid := as_text(record.get("uuid")):
            self._turn_of[uuid] = key

    def _is_new_root(self, record: Record) -> bool:
        """Whether it starts again from nothing, in a file whose records do name their parents."""
        is_root = self._is_linked and record.get("parentUuid", "") is None
        return is_root and record.get("subtype") != "compact_boundary"

    def _miss(self, parent: str) -> None:
        is_unknown = bool(self._turn_of) and bool(parent) and parent not in self._turn_of
        self.lacks_the_start |= self._began_midway and is_unknown

    def _leave_for(self, before: str) -> None:
        left, turn = [], self._current
        while turn not in (before, START) and turn not in self.resumed:
            left.append(turn)
            turn = self._parents[turn]
        if turn == before:
            self.rewound.update(left)
        self.lacks_the_start |= self._began_midway and bool(left) and turn == START

    def _resume(self, turn: str) -> None:
        while turn in self.rewound:
            self.rewound.remove(turn)
            self.resumed.add(turn)
            turn = self._parents[turn]
