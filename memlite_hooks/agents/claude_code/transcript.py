"""Read Claude Code's transcripts as turns."""

import os
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, BinaryIO

from memlite_hooks.agents.claude_code import prompts
from memlite_hooks.base import jsonl
from memlite_hooks.base.jsonl import Record
from memlite_hooks.base.records import Exchange
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.unicode import clean

EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
INTERRUPTION = "[Request interrupted by user"
SEPARATOR = "\n\n"


@dataclass
class Turn:
    key: str
    offset: int
    session_id: str
    timestamp: int
    cwd: str
    branch: str = ""
    ended_at: int = 0
    follows: str = ""
    prompts: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    edits: dict[str, str] = field(default_factory=dict)
    # Typed by a person, and not a slash command, so worth keeping even if it gets no answer.
    spoken: bool = False
    # Whether the transcript shows its end: a final answer, an interruption or an error.
    ended: bool = False

    def exchange(self, launch_folder: str, masked_away: int = 0) -> Exchange:
        """`masked_away` is how much shorter a hook's mask has made the text."""
        prompt, response = SEPARATOR.join(self.prompts), SEPARATOR.join(self.answers)
        files = list(dict.fromkeys(self.edits.values()))
        return Exchange(
            id=short_id(self.key),
            session_id=self.session_id,
            timestamp=self.timestamp,
            ended_at=self.ended_at,
            follows=self.follows,
            cwd=self.cwd,
            launch_folder=launch_folder,
            branch=self.branch,
            prompt=prompt,
            response=response,
            files=files,
            source_size=len(prompt) + len(response) + len(files) + masked_away,
        )

    @property
    def has_content(self) -> bool:
        return bool(self.answers or self.edits or (self.spoken and self.ended))


class Reader:
    def __init__(self, file: BinaryIO, start: int = 0, cwd: str = "") -> None:
        self.file = file
        self.start = start
        self.cwd = cwd
        self.bad_lines = 0
        self.first_bad_line = 0
        self.records = 0
        self._turn: Turn | None = None
        self._seen: set[str] = set()
        self._prompt_id = ""
        self._last_with_content = ""
        self._after_bad_line = False
        self._time = int(os.fstat(file.fileno()).st_mtime * 1000)

    def turns(self) -> Iterator[Turn]:
        for number, offset, record in jsonl.read(self.file, self.start):
            if record is None:
                self.bad_lines += 1
                self.first_bad_line = self.first_bad_line or number
                self._after_bad_line = True
                continue
            self.records += isinstance(record.get("type"), str)
            previous = self._turn
            self._take(record, offset)
            if previous and previous is not self._turn:
                previous.ended = True
                yield previous
        if self._turn:
            yield self._turn

    def _take(self, record: Record, offset: int) -> None:
        kind, uuid = record.get("type"), _text(record.get("uuid"))
        if kind not in ("user", "assistant", "attachment") or record.get("isSidechain") is True:
            return
        if uuid and uuid in self._seen:
            return
        self._seen.add(uuid)
        if kind == "assistant" and self._after_bad_line and self._turn and self._turn.ended:
            # The bad line was probably the next prompt, and this is not the last one's answer.
            self._turn = None
        self._after_bad_line &= kind == "attachment"
        if kind == "user":
            self._user(record, offset)
        elif self._turn and kind == "assistant":
            self._assistant(record, self._turn)
        elif self._turn:
            _queued_message(record, self._turn)

    def _user(self, record: Record, offset: int) -> None:
        blocks = _blocks(_object(record.get("message")).get("content"))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        texts = _texts(blocks)
        if self._turn:
            for result in results:
                if result.get("is_error"):
                    self._turn.edits.pop(_text(result.get("tool_use_id")), None)
        if results or not blocks or record.get("isCompactSummary"):
            return
        earlier_id, self._prompt_id = (
            self._prompt_id,
            _text(record.get("promptId")) or self._prompt_id,
        )
        if record.get("isMeta"):
            # Under a new id it opens a turn that nobody typed, such as a scheduled one.
            if self._prompt_id == earlier_id or not (self._turn and self._turn.ended):
                return
            texts = []
        if texts and texts[0].startswith(INTERRUPTION):
            if self._turn:
                self._turn.ended = True
            return
        key = next(
            filter(None, (_text(record.get(k)) for k in ("turnPromptId", "promptId", "uuid"))), ""
        )
        command = any(map(prompts.is_command, texts))
        words = _own_words(texts, record)
        if not self._turn or key != self._turn.key:
            self._turn = self._new_turn(record, key or secrets.token_hex(16), offset)
        elif command:
            return  # /exit and its like reuse the last turn's id
        if words:
            self._turn.prompts.append(words)
            self._turn.spoken |= not command
            self._turn.ended = False

    def _new_turn(self, record: Record, key: str, offset: int) -> Turn:
        self._time = _milliseconds(record.get("timestamp")) or self._time
        self.cwd = clean(_text(record.get("cwd"))) or self.cwd
        session, branch = (clean(_text(record.get(k))) for k in ("sessionId", "gitBranch"))
        if self._turn and self._turn.answers:
            self._last_with_content = short_id(self._turn.key)
        return Turn(
            key, offset, session, self._time, self.cwd, branch, follows=self._last_with_content
        )

    def _assistant(self, record: Record, turn: Turn) -> None:
        message = _object(record.get("message"))
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            turn.ended = True
            return
        blocks = _blocks(message.get("content"))
        texts = _texts(blocks)
        calls = [block for block in blocks if block.get("type") == "tool_use"]
        turn.answers += texts
        turn.ended_at = _milliseconds(record.get("timestamp"))
        turn.ended = bool(texts) and not calls and message.get("stop_reason") != "tool_use"
        for call in calls:
            arguments = _object(call.get("input"))
            path = clean(_text(arguments.get("file_path") or arguments.get("notebook_path")))
            if call.get("name") in EDIT_TOOLS and path:
                folder = clean(_text(record.get("cwd"))) or turn.cwd
                turn.edits[_text(call.get("id")) or path] = os.path.join(folder, path)


def _queued_message(record: Record, turn: Turn) -> None:
    """A message typed while the turn was running."""
    attachment = _object(record.get("attachment"))
    typed = attachment.get("commandMode", "prompt") == "prompt"
    if attachment.get("type") == "queued_command" and typed:
        words = _own_words(_texts(_blocks(attachment.get("prompt"))), attachment)
        turn.prompts += [words] if words else []
        turn.ended_at = _milliseconds(record.get("timestamp"))


def _own_words(texts: list[str], record: Record) -> str:
    if _object(record.get("origin")).get("kind") == "task-notification":
        return ""
    return "\n".join(filter(None, map(prompts.own_words, texts)))


def _blocks(content: Any) -> list[Record]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [b for b in content if isinstance(b, dict)] if isinstance(content, list) else []


def _texts(blocks: list[Record]) -> list[str]:
    texts = (_text(block.get("text")).strip() for block in blocks if block.get("type") == "text")
    return [text for text in texts if text]


def _milliseconds(value: Any) -> int:
    try:
        moment = datetime.fromisoformat(_text(value))
        return max(
            0, min(10**13, round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000))
        )
    except (ValueError, OverflowError):
        return 0


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _object(value: Any) -> Record:
    return value if isinstance(value, dict) else {}
