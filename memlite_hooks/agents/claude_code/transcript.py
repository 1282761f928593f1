"""Read Claude Code's transcripts as turns. The table at the end says what each record gives."""

import os
import secrets
from collections import deque
from collections.abc import Callable, Iterator

from memlite_hooks.agents.claude_code import prompts, records, tools
from memlite_hooks.agents.claude_code.lineage import Lineage
from memlite_hooks.agents.events import as_object, as_text
from memlite_hooks.agents.records import label, time_of
from memlite_hooks.agents.turns import SEPARATOR, Part, Rewinds, Turn
from memlite_hooks.base import jsonl
from memlite_hooks.base.jsonl import Record
from memlite_hooks.base.project import NO_SUCH_BRANCH
from memlite_hooks.base.records import Sender
from memlite_hooks.base.text.ids import short_id

INTERRUPTION = "[Request interrupted by user"
# A turn's key is the first of these that its prompt has.
KEY_FIELDS = ("turnPromptId", "promptId", "uuid")
QUEUED_MODES = ("prompt", "task-notification")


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
        self._calls: dict[str, tools.Call] = {}
        self._sessions: dict[str, str] = {}
        self._lineage = Lineage(began_midway=start > 0)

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

    @property
    def rewinds(self) -> Rewinds:
        lineage = self._lineage
        if lineage.lacks_the_start:
            whole = Reader(self._path, 0, self._cwd)
            deque(whole.turns(), maxlen=0)
            return whole.rewinds
        found = Rewinds({}, {}, set(map(short_id, lineage.resumed)))
        for key, session_id in self._sessions.items():
            (found.rewound if key in lineage.rewound else found.standing)[short_id(key)] = (
                session_id
            )
        return found

    def _take(self, record: Record) -> None:
        kind, uuid = as_text(record.get("type")), as_text(record.get("uuid"))
        if kind:
            self.records += 1
        if (uuid and uuid in self._seen) or record.get("isSidechain") is True:
            return
        before = self._turn
        if kind in BY_RECORD_TYPE:
            self._seen.add(uuid)
            BY_RECORD_TYPE[kind](self, record)
        if self._turn and self._turn is not before:
            self._lineage.open(self._turn.key, record, clears=self._turn.prompts == ["/clear"])
        elif uuid:
            self._lineage.follow(record)

    def _user(self, record: Record) -> None:
        self._after_bad_line = False
        blocks = records.blocks(as_object(record.get("message")).get("content"))
        results = [block for block in blocks if block.get("type") == "tool_result"]
        for result in results:
            # The record's details are of one call, so with several they cannot be told apart.
            self._result(result, record if len(results) == 1 else {})
        if blocks and not results and not record.get("isCompactSummary"):
            self._prompt(record, records.texts(blocks))

    def _result(self, block: Record, record: Record) -> None:
        call = self._calls.pop(as_text(block.get("tool_use_id")), None)
        if not (turn := self._turn) or not call:
            return
        text = "\n".join(records.texts(records.blocks(block.get("content"))))
        result = tools.Result(text, bool(block.get("is_error")), record)
        if result.failed and call.name in tools.EDITING:
            turn.parts = [part for part in turn.parts if part.call != call.id]
        made = list(tools.parts_of(call, result))
        # A turn that begins on one branch often does its work on another.
        if any(part.kind == "commit" for part in made):
            turn.branch = _branch(record) or turn.branch
        # With no person at the keys, it is the script that answers and refuses.
        turn.parts += (p for p in made if p.speaker != "user" or turn.sender != "script")

    def _prompt(self, record: Record, texts: list[str]) -> None:
        earlier_id = self._prompt_id
        self._prompt_id = as_text(record.get("promptId")) or earlier_id
        sender = prompts.sender("\n".join(texts), records.marks(record))
        if record.get("isMeta") and sender not in ("channel", "agent"):
            # Under a new id it opens a turn that nobody typed, such as a scheduled one.
            is_between_turns = self._turn.ended if self._turn else sender == "schedule"
            if self._prompt_id == earlier_id or not is_between_turns:
                return
            if sender != "schedule":
                texts, sender = [], "notification" if sender == "user" else sender
        if texts and texts[0].startswith(INTERRUPTION):
            if self._turn:
                self._turn.ended = True
            return
        key = next(filter(None, (as_text(record.get(name)) for name in KEY_FIELDS)), "")
        if not self._turn or key != self._turn.key:
            self._turn = self._new_turn(record, key or secrets.token_hex(16), sender)
        elif any(map(prompts.is_command, texts)):
            return  # /exit and its like reuse the last turn's id
        if _hear(self._turn, texts, sender):
            self._turn.ended = False

    def _new_turn(self, record: Record, key: str, sender: Sender) -> Turn:
        self._time = time_of(record) or self._time
        self._cwd = label(record, "cwd") or self._cwd
        if self._turn and self._turn.said_by("assistant"):
            self._last_answered = short_id(self._turn.key)
        turn = Turn(key, label(record, "sessionId"), self._time, self._cwd)
        turn.sender = sender
        turn.branch = _branch(record)
        turn.offset = self._offset
        turn.follows = self._last_answered
        self._calls.clear()
        self._sessions[key] = turn.session_id
        return turn

    def _assistant(self, record: Record) -> None:
        if self._after_bad_line and self._turn and self._turn.ended:
            # The bad line was probably the next prompt, and this is not the last one's answer.
            self._turn = None
        self._after_bad_line = False
        if not (turn := self._turn):
            return
        message = as_object(record.get("message"))
        if record.get("isApiErrorMessage") or message.get("model") == "<synthetic>":
            turn.ended = True
            return
        blocks = records.blocks(message.get("content"))
        texts = records.texts(blocks)
        calls = [block for block in blocks if block.get("type") == "tool_use"]
        turn.say("assistant", *texts)
        turn.ended_at = time_of(record)
        turn.ended = bool(texts) and not calls and message.get("stop_reason") != "tool_use"
        for block in calls:
            names = (as_text(block.get("id")), as_text(block.get("name")))
            folder = label(record, "cwd") or turn.cwd
            call = tools.Call(*names, as_object(block.get("input")), folder)
            self._calls[call.id] = call
            turn.folders.add(folder)
            # An edit counts until its result says otherwise, as that may not be written yet.
            if call.name in tools.EDITING and call.is_in_plan_file:
                turn.left_out += 1
            elif call.name in tools.EDITING and call.path:
                turn.parts.append(Part("edit", "assistant", call.path, call=call.id))
                turn.branch = _branch(record) or turn.branch

    def _attachment(self, record: Record) -> None:
        """Take a message that arrived while the turn was running."""
        attachment = as_object(record.get("attachment"))
        mode = as_text(attachment.get("commandMode", "prompt"))
        if self._turn and attachment.get("type") == "queued_command" and mode in QUEUED_MODES:
            texts = records.texts(records.blocks(attachment.get("prompt")))
            marks = records.marks({"entrypoint": record.get("entrypoint"), **attachment})
            if not marks["origin"] and (attachment.get("isMeta") or mode != "prompt"):
                marks["origin"] = "system" if mode == "prompt" else mode
            sender = prompts.sender("\n".join(texts), marks)
            # A host that marked the turn as the person's need not mark what is typed into it.
            is_hosted = sender == "script" and self._turn.sender == "user"
            _hear(self._turn, texts, "user" if is_hosted else sender)
            self._turn.ended_at = time_of(record)


def _branch(record: Record) -> str:
    branch = label(record, "gitBranch")
    return "" if branch == NO_SUCH_BRANCH else branch


def _hear(turn: Turn, texts: list[str], sender: Sender) -> bool:
    """Add a message to a turn. Returns whether it had any words of its own."""
    if sender == "notification":
        turn.parts += tools.conclusions("\n".join(texts))
        turn.left_out += sum(map(len, texts))
        return False
    words = "\n".join(filter(None, map(prompts.own_words, texts)))
    is_command = any(map(prompts.is_command, texts))
    if words:
        turn.parts.append(Part("command" if is_command else "message", sender, words))
    if not is_command and (left_out := len("\n".join(texts)) - len(words)) > 0:
        turn.left_out += left_out + len(SEPARATOR) + 1
    return bool(words)


BY_RECORD_TYPE: dict[str, Callable[[Reader, Record], None]] = {
    "user": Reader._user,
    "assistant": Reader._assistant,
    "attachment": Reader._attachment,
}
