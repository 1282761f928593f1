"""Read Claude Code's transcripts as turns. The tables at the end say what each record gives."""

import os
import secrets
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from memlite_hooks.agents.claude_code import prompts
from memlite_hooks.agents.events import as_text
from memlite_hooks.agents.turns import Part, Turn
from memlite_hooks.base import jsonl
from memlite_hooks.base.jsonl import Record
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.unicode import clean

INTERRUPTION = "[Request interrupted by user"
# A turn's key is the first of these that its prompt has.
KEY_FIELDS = ("turnPromptId", "promptId", "uuid")
LATEST_MS = 10**13


class Reader:
    def __init__(self, path: str, start: int = 0, cwd: str = "") -> None:
        self.records = 0
        self.bad_lines: list[int] = []
        self._path = path
        self._offset = start
        self._cwd = cwd
        self._time = 0
        self._turn: Turn | None = None
        self._seen: set[str] = set()
        self._prompt_id = ""
        self._last_answered = ""
        self._after_bad_line = False

    def turns(self) -> Iterator[Turn]:
        self._time = int(os.path.getmtime(self._path) * 1000)
        for line in jsonl.read(self._path, self._offset):
            if line.record is None:
                self.bad_lines.append(line.number)
                self._after_bad_line = True
                continue
            previous = self._turn
            self._offset = line.offset
            self._take(line.record)
            if previous and previous is not self._turn:
                previous.ended = True
                yield previous
        if self._turn:
            yield self._turn

    def _take(self, record: Record) -> None:
        kind, uuid = as_text(record.get("type")), as_text(record.get("uuid"))
        if kind:
            self.records += 1
        is_repeated = uuid and uuid in self._seen
        if kind in BY_RECORD_TYPE and not is_repeated and record.get("isSidechain") is not True:
            self._seen.add(uuid)
            BY_RECORD_TYPE[kind](self, record)

    def _user(self, record: Record) -> None:
        self._after_bad_line = False
        blocks = _blocks(_object(record.get("message")).get("content"))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for result in results:
            call = as_text(result.get("tool_use_id"))
            if self._turn and call and result.get("is_error"):
                self._turn.parts = [part for part in self._turn.parts if part.call != call]
        if blocks and not results and not record.get("isCompactSummary"):
            self._prompt(record, _texts(blocks))

    def _prompt(self, record: Record, texts: list[str]) -> None:
        earlier_id = self._prompt_id
        self._prompt_id = as_text(record.get("promptId")) or earlier_id
        if record.get("isMeta"):
            # Under a new id it opens a turn that nobody typed, such as a scheduled one.
            if self._prompt_id == earlier_id or not (self._turn and self._turn.ended):
                return
            texts = []
        if texts and texts[0].startswith(INTERRUPTION):
            if self._turn:
                self._turn.ended = True
            return
        key = next(filter(None, (as_text(record.get(name)) for name in KEY_FIELDS)), "")
        is_command = any(map(prompts.is_command, texts))
        if not self._turn or key != self._turn.key:
            self._turn = self._new_turn(record, key or secrets.token_hex(16))
        elif is_command:
            return  # /exit and its like reuse the last turn's id
        if words := _own_words(texts, record):
            self._turn.parts.append(Part("command" if is_command else "message", "user", words))
            self._turn.ended = False

    def _new_turn(self, record: Record, key: str) -> Turn:
        self._time = _time_of(record) or self._time
        self._cwd = _label(record, "cwd") or self._cwd
        if self._turn and self._turn.said_by("assistant"):
            self._last_answered = short_id(self._turn.key)
        turn = Turn(key, _label(record, "sessionId"), self._time, self._cwd)
        turn.branch = _label(record, "gitBranch")
        turn.offset = self._offset
        turn.follows = self._last_answered
        return turn

    def _assistant(self, record: Record) -> None:
        if self._after_bad_line and self._turn and self._turn.ended:
            # The bad line was probably the next prompt, and this is not the last one's answer.
            self._turn = None
        self._after_bad_line = False
        if not (turn := self._turn):
            return
        message = _object(record.get("message"))
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            turn.ended = True
            return
        blocks = _blocks(message.get("content"))
        texts = _texts(blocks)
        calls = [block for block in blocks if block.get("type") == "tool_use"]
        turn.say("assistant", *texts)
        turn.ended_at = _time_of(record)
        turn.ended = bool(texts) and not calls and message.get("stop_reason") != "tool_use"
        for call in calls:
            if parts_of := BY_TOOL_NAME.get(as_text(call.get("name"))):
                turn.parts += parts_of(call, _label(record, "cwd") or turn.cwd)

    def _attachment(self, record: Record) -> None:
        """Take a message that was typed while the turn was running."""
        attachment = _object(record.get("attachment"))
        is_typed = attachment.get("commandMode", "prompt") == "prompt"
        if self._turn and attachment.get("type") == "queued_command" and is_typed:
            if words := _own_words(_texts(_blocks(attachment.get("prompt"))), attachment):
                self._turn.say("user", words)
            self._turn.ended_at = _time_of(record)


def _edit(call: Record, folder: str) -> Iterator[Part]:
    arguments = _object(call.get("input"))
    if path := _label(arguments, "file_path") or _label(arguments, "notebook_path"):
        yield Part("edit", "assistant", os.path.join(folder, path), as_text(call.get("id")))


def _time_of(record: Record) -> int:
    try:
        moment = datetime.fromisoformat(as_text(record.get("timestamp")))
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return 0
    return max(0, min(LATEST_MS, round(seconds * 1000)))


def _label(record: Record, name: str) -> str:
    return clean(as_text(record.get(name)))


def _own_words(texts: list[str], record: Record) -> str:
    if _object(record.get("origin")).get("kind") == "task-notification":
        return ""
    return "\n".join(filter(None, map(prompts.own_words, texts)))


def _blocks(content: Any) -> list[Record]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []


def _texts(blocks: list[Record]) -> list[str]:
    texts = (as_text(block.get("text")).strip() for block in blocks if block.get("type") == "text")
    return [text for text in texts if text]


def _object(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


BY_RECORD_TYPE: dict[str, Callable[[Reader, Record], None]] = {
    "user": Reader._user,
    "assistant": Reader._assistant,
    "attachment": Reader._attachment,
}
BY_TOOL_NAME = dict.fromkeys(("Edit", "MultiEdit", "Write", "NotebookEdit"), _edit)
