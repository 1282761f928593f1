"""Turn a spool item into memories, with the transcript as the source of truth."""

import os
from collections.abc import Iterator
from sqlite3 import Connection

from memlite_hooks.capture.ingest import Ingester, in_batches
from memlite_hooks.capture.transcript import SEPARATOR, Reader, Turn
from memlite_hooks.config import Settings
from memlite_hooks.privacy import fast, redactor
from memlite_hooks.project import identify
from memlite_hooks.records import Exchange, SpoolItem
from memlite_hooks.store import bookmarks, memories
from memlite_hooks.text.ids import short_id

# After these, the last turn in the transcript is over, whatever it looks like.
CLOSING_EVENTS = ("SessionEnd", "StopFailure")


def process(db: Connection, item: SpoolItem, settings: Settings) -> None:
    catch_up = CatchUp(db, item, settings)
    ingester = Ingester(db, settings)
    for batch in in_batches(catch_up.exchanges()):
        ingester.ingest(batch)
    # Saved last: if this process dies first, the turns are read again and found to be known.
    if catch_up.bookmark:
        bookmarks.save(db, catch_up.bookmark)


class CatchUp:
    def __init__(self, db: Connection, item: SpoolItem, settings: Settings) -> None:
        self.db = db
        self.item = item
        self.settings = settings
        self.bookmark: bookmarks.Bookmark | None = None

    def exchanges(self) -> Iterator[Exchange]:
        item = self.item
        stopped = item.event == "Stop"
        seen_own_turn = False
        for turn, is_last in self._turns():
            turn.session_id = turn.session_id or item.session_id
            if stopped and self._is_own(turn, is_last):
                seen_own_turn = True
                yield self._with_hook_text(turn)
                continue
            turn.ended |= item.event in CLOSING_EVENTS
            if turn.ended and turn.has_content:
                yield turn.exchange(item.launch_folder)
        if stopped and not seen_own_turn:
            yield self._without_transcript()

    def _turns(self) -> Iterator[tuple[Turn, bool]]:
        """The transcript's turns from the bookmark on, each with whether it is the last."""
        item = self.item
        if not os.path.isfile(item.transcript) or not os.access(item.transcript, os.R_OK):
            return
        with open(item.transcript, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            mark = bookmarks.get(self.db, item.transcript)
            turns = Reader(file, mark.offset if mark else 0, item.cwd).turns()
            turn = next(turns, None)
            if mark and mark.offset and (turn is None or short_id(turn.key) != mark.turn):
                # The file was replaced or cut short.
                turns = Reader(file, 0, item.cwd).turns()
                turn = next(turns, None)
            while turn:
                following = next(turns, None)
                place = (turn.offset, short_id(turn.key), size, item.timestamp)
                self.bookmark = bookmarks.Bookmark(
                    item.transcript, item.session_id, item.launch_folder, *place
                )
                yield turn, following is None
                turn = following

    def _is_own(self, turn: Turn, is_last: bool) -> bool:
        if self.item.turn:
            return turn.key == self.item.turn
        # Older clients send no prompt id.
        if not self.item.prompts:
            return is_last
        return any(self._same(text, self.item.prompts[-1].text) for text in turn.prompts)

    def _same(self, original: str, masked: str) -> bool:
        """Whether a hook's masked copy was made from this text. The worker may have masked more."""
        if masked in (original, fast.mask(original, self.settings)):
            return True
        return "[REDACTED:" in masked and masked == redactor.redact(original, self.settings)

    def _with_hook_text(self, turn: Turn) -> Exchange:
        """Add what the transcript does not have yet: in a terminal, Stop usually comes first."""
        item, masked_away = self.item, 0
        written = [*turn.answers[-8:], SEPARATOR.join(turn.answers)]
        if item.answer and not any(self._same(text, item.answer) for text in reversed(written)):
            turn.answers.append(item.answer)
            masked_away += item.answer_size - len(item.answer)
        if not turn.prompts:
            turn.prompts = [prompt.text for prompt in item.prompts]
            masked_away += sum(prompt.size - len(prompt.text) for prompt in item.prompts)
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
        grown = 0 if answer in memory.response else len(SEPARATOR) + item.answer_size
        exchange = turn.exchange(item.launch_folder)
        return exchange.model_copy(update={"source_size": stored.source_size + grown})
