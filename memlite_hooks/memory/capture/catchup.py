"""Turn a spool item into memories, with the transcript as the source of truth."""

import os
import re
from collections.abc import Iterator
from sqlite3 import Connection

from memlite_hooks.agents.claude_code.transcript import SEPARATOR, Reader, Turn
from memlite_hooks.base.config import Settings
from memlite_hooks.base.errors import ModelError
from memlite_hooks.base.project import identify
from memlite_hooks.base.records import Exchange, SpoolItem
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.memory.capture.ingest import Ingester, in_batches
from memlite_hooks.privacy import masks, redactor
from memlite_hooks.store import bookmarks, connection, memories
from memlite_hooks.store.bookmarks import Bookmark

# After these, the last turn in the transcript is over, whatever it looks like.
CLOSING_EVENTS = ("SessionEnd", "StopFailure")
# How far apart a prompt's record and its hook can be, for clients that send no prompt id.
SAME_MOMENT_MS = 3_000
ANSWER_BLOCKS = 8


class TurnFailed(Exception):
    """One turn could not be stored, and the others were. `__cause__` says why."""

    def __init__(self, memory_id: str) -> None:
        self.memory_id = memory_id


def process(db: Connection, item: SpoolItem, settings: Settings) -> None:
    catch_up = CatchUp(db, item, settings)
    ingester = Ingester(db, settings)
    failures = [f for batch in in_batches(catch_up.exchanges()) for f in _ingest(ingester, batch)]
    # Saved last: if this process dies first, the turns are read again and found to be known.
    if mark := catch_up.bookmark:
        old = bookmarks.get(db, mark.path) or mark._replace(offset=0)
        # A turn that failed stays ahead of the bookmark, for the session's next event.
        bookmarks.save(db, old._replace(size=mark.size) if failures else mark)
    if failures:
        raise TurnFailed(failures[0][0]) from failures[0][1]


def _ingest(ingester: Ingester, batch: list[Exchange]) -> list[tuple[str, Exception]]:
    """Returns the exchanges that failed. One bad turn must not hold back its neighbours."""
    try:
        ingester.ingest(batch)
    except Exception as error:
        if isinstance(error, ModelError) or connection.is_unavailable(error):
            raise
        if len(batch) == 1:
            return [(batch[0].id, error)]
        return [failure for exchange in batch for failure in _ingest(ingester, [exchange])]
    return []


class CatchUp:
    def __init__(self, db: Connection, item: SpoolItem, settings: Settings) -> None:
        self.db = db
        self.item = item
        self.settings = settings
        self.bookmark: Bookmark | None = None

    def exchanges(self) -> Iterator[Exchange]:
        item = self.item
        seeking = item.event == "Stop"
        mark = bookmarks.get(self.db, item.transcript)
        for turn, is_last in self._turns(mark):
            if seeking and self._is_own(turn, is_last):
                seeking = False
                yield self._with_hook_text(turn)
                continue
            turn.ended |= item.event in CLOSING_EVENTS
            if turn.ended and turn.has_content:
                yield turn.exchange(item.launch_folder)
        if seeking:
            # In a backlog, an earlier item may have moved the bookmark past this one's turn.
            earlier = self._turns(None) if mark and mark.offset else ()
            own = next((turn for turn, is_last in earlier if self._is_own(turn, is_last)), None)
            yield self._with_hook_text(own) if own else self._without_transcript()

    def _turns(self, mark: Bookmark | None) -> Iterator[tuple[Turn, bool]]:
        """The transcript's turns from the bookmark on, each with whether it is the last."""
        item = self.item
        if not os.path.isfile(item.transcript) or not os.access(item.transcript, os.R_OK):
            return
        with open(item.transcript, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            turns = Reader(file, mark.offset if mark else 0, item.cwd).turns()
            turn = next(turns, None)
            if mark and mark.offset and (turn is None or short_id(turn.key) != mark.turn):
                # The file was replaced or cut short.
                turns = Reader(file, 0, item.cwd).turns()
                turn = next(turns, None)
            while turn:
                following = next(turns, None)
                turn.session_id = turn.session_id or item.session_id
                if not following:
                    place = (turn.offset, short_id(turn.key), size)
                    self.bookmark = Bookmark(
                        item.transcript, item.session_id, item.launch_folder, *place
                    )
                yield turn, following is None
                turn = following

    def _is_own(self, turn: Turn, is_last: bool) -> bool:
        item = self.item
        if item.turn:
            return turn.key == item.turn
        if not item.prompts:
            return is_last and turn.timestamp <= item.timestamp
        prompt = item.prompts[-1]
        timely = is_last or abs(turn.timestamp - prompt.timestamp) < SAME_MOMENT_MS
        return timely and any(_is_source(text, prompt.text, prompt.size) for text in turn.prompts)

    def _with_hook_text(self, turn: Turn) -> Exchange:
        """Add what the transcript does not have yet: in a terminal, Stop usually comes first."""
        item, masked_away = self.item, 0
        written = [*turn.answers[-ANSWER_BLOCKS:], SEPARATOR.join(turn.answers)]
        if item.answer and not any(_is_source(t, item.answer, item.answer_size) for t in written):
            turn.answers.append(item.answer)
            # Counted one short, so that the transcript's copy replaces it: only that shows which
            # values were masked, and so lets them be masked in the rest of the turn too.
            masked_away += item.answer_size - len(item.answer) - (masks.OPENING in item.answer)
        if not turn.prompts:
            turn.prompts = [prompt.text for prompt in item.prompts]
            masked_away += sum(
                p.size - len(p.text) - (masks.OPENING in p.text) for p in item.prompts
            )
        return turn.exchange(item.launch_folder, masked_away)

    def _without_transcript(self) -> Exchange:
        item = self.item
        began = item.prompts[0].timestamp if item.prompts else item.timestamp
        key = item.turn or f"{item.session_id}:{began}"
        turn = Turn(key, 0, item.session_id, began, item.cwd, identify(item.cwd).branch)
        stored = memories.version(self.db, short_id(key))
        if not stored or item.prompts:
            return self._with_hook_text(turn)
        # Another hook blocked the first Stop, and the model went on under the same id.
        memory = memories.at_slot(self.db, stored.slot)
        answer = redactor.redact_together([memory.prompt, item.answer], self.settings)[1]
        turn.prompts, turn.answers = [memory.prompt], [memory.response, answer]
        turn.edits = {path: path for path in memory.files}
        repeated = answer in memory.response or _fits(answer, memory.response)
        grown = 0 if repeated else len(SEPARATOR) + item.answer_size
        exchange = turn.exchange(item.launch_folder)
        return exchange.model_copy(update={"source_size": stored.source_size + grown})


def _is_source(original: str, masked: str, size: int) -> bool:
    """Whether a hook's copy, which was `size` long before masking, was made from this text."""
    if clean(original) == masked:
        return True
    return len(original) == size and (
        masked.startswith(masks.OMITTED) or _fits(clean(original), masked)
    )


def _fits(text: str, masked: str) -> bool:
    """Whether the text has all that lies around the masks, in order."""
    first, *rest = re.split(masks.MASK, masked)
    position = len(first) if rest and text.startswith(first) and text.endswith(rest[-1]) else -1
    for piece in rest:
        if position >= 0 and (position := text.find(piece, position)) >= 0:
            position += len(piece)
    return position >= 0
