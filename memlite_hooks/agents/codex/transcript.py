"""Read Codex's rollouts as turns.

Only its events are the conversation: what the model was sent has the client's words as the user's.
"""

from dataclasses import dataclass

from memlite_hooks.agents import injected
from memlite_hooks.agents.codex import prompts, tools
from memlite_hooks.agents.codex.rewinds import rewound_stretches
from memlite_hooks.agents.events import as_object, as_text, objects
from memlite_hooks.agents.log_reader import LogReader
from memlite_hooks.agents.records import label, time_of
from memlite_hooks.agents.turns import Part, Rewinds, Turn
from memlite_hooks.base.jsonl import Record
from memlite_hooks.base.records import Sender
from memlite_hooks.base.text.ids import short_id

SCHEDULING = ("schedul", "cron", "automation", "heartbeat")
# Older releases have an event of its own for each of these items.
OLDER_ITEMS = {"user_message": "UserMessage", "agent_message": "AgentMessage"}


def is_of_subagent(header: Record) -> bool:
    """Whether the file is a subagent's, which copies its parent's turns."""
    session = as_object(header.get("payload"))
    is_spawned = "subagent" in as_object(session.get("source"))
    return is_spawned or session.get("thread_source") == "subagent"


@dataclass
class _Review:
    """A /review that is under way, with the key of its turn once that has begun."""

    key: str
    about: str
    offset: int
    turn: str = ""


class Reader(LogReader):
    @property
    def rewinds(self) -> Rewinds:
        found = super().rewinds
        for path, start in [] if self.start else rewound_stretches(self.path, self._session):
            left = (short_id(turn.key) for turn in Reader(path, start).turns())
            found.rewound.update(
                (key, self.session_id) for key in left if key not in found.standing
            )
        return found

    def begin(self, header: Record) -> bool:
        self._session = as_object(header.get("payload"))
        self.session_id = label(self._session, "id")
        self.cwd = label(self._session, "cwd") or self.cwd
        # The latest task, where it begins, and when. It becomes a turn once someone speaks in it.
        self._task: Record = {}
        self._task_offset = self._task_time = 0
        self._review: _Review | None = None
        self._calls: dict[str, Record] = {}
        self._has_items = self._session.get("history_mode") == "paginated"
        return not is_of_subagent(header)

    def take(self, record: Record) -> None:
        payload = as_object(record.get("payload"))
        if record.get("type") == "event_msg":
            self._event(payload, time_of(record))
        elif record.get("type") == "turn_context":
            self.cwd = label(payload, "cwd") or self.cwd
        elif record.get("type") == "response_item" and self.turn:
            self._call(payload, self.turn)

    def _event(self, event: Record, time: int) -> None:
        kind = as_text(event.get("type"))
        if kind == "task_started":
            self._task, self._task_offset, self._task_time = event, self.offset, time
        elif kind == "item_completed":
            self._has_items |= "content" in as_object(event.get("item"))
            self._item(as_object(event.get("item")), label(event, "turn_id"), time)
        elif kind in OLDER_ITEMS and not self._has_items:
            content = [{"text": event.get("message")}]
            self._item({"type": OLDER_ITEMS[kind], "content": content}, "", time)
        elif kind in ("task_complete", "turn_aborted") and self.turn:
            reviewed = self._review.key if self._review else ""
            self.turn.ended |= label(event, "turn_id") in ("", self.turn.key, reviewed)
            self._review = None if label(event, "turn_id") == reviewed else self._review
        elif kind == "thread_rolled_back" and isinstance(count := event.get("num_turns"), int):
            self.rewind(count)

    def _item(self, item: Record, key: str, time: int) -> None:
        kind = item.get("type")
        key = key or label(self._task, "turn_id")
        if kind == "EnteredReviewMode":
            self._review = _Review(key, label(item, "user_facing_hint"), self.offset)
        # A review's answer has the id of the review, and its prompt, which hooks see, another.
        if self._review and key == self._review.key:
            key = self._review.turn
            if not key:
                return
        if kind == "UserMessage" and not key:
            key = f"{self.session_id}:{time}"  # from before turns had ids
        is_spoken = kind in ("UserMessage", "AgentMessage")
        if key and is_spoken and not (self.turn and self.turn.key == key):
            self._open(key, time, self._sender() if kind == "UserMessage" else "notification")
        if not (turn := self.turn) or key not in ("", turn.key):
            return
        turn.ended_at = time
        blocks = (as_text(block.get("text")) for block in objects(item.get("content")))
        text = "\n".join(filter(None, blocks)) or as_text(item.get("text"))
        if kind == "UserMessage":
            self._prompt(turn, injected.removed_from(prompts.request_in(text)))
        elif kind in ("AgentMessage", "Plan"):
            turn.say("assistant", *filter(None, [text.strip()]))
        else:
            tools.add_item(turn, item)

    def _prompt(self, turn: Turn, words: str) -> None:
        turn.sender = self._sender()
        command = prompts.command_of(words)
        parent = label(as_object(self._task.get("turn_attribution")), "parent_turn_id")
        if self._review and not self._review.turn and parent in ("", self._review.key):
            self._review.turn, turn.offset = turn.key, self._review.offset
            command = f"/review {self._review.about}".strip()
        if words:
            turn.parts.append(
                Part("command" if command else "message", turn.sender, command or words)
            )

    def _open(self, key: str, time: int, sender: Sender) -> None:
        is_task = label(self._task, "turn_id") == key
        turn = Turn(key, self.session_id, self._task_time if is_task else time, self.cwd, "codex")
        turn.offset = self._task_offset if is_task else self.offset
        turn.sender = sender
        turn.branch = label(as_object(self._session.get("git")), "branch")
        self._calls.clear()
        self.open(turn)

    def _sender(self) -> Sender:
        trigger = as_text(as_object(self._task.get("turn_attribution")).get("turn_trigger"))
        origin = trigger or f"{self._session.get('source')} {self._session.get('thread_source')}"
        if any(word in origin for word in SCHEDULING):
            return "schedule"
        return "script" if origin.split()[:1] in (["exec"], ["mcp"]) else "user"

    def _call(self, item: Record, turn: Turn) -> None:
        call_id = as_text(item.get("call_id"))
        if "name" in item:
            self._calls[call_id] = item
        elif call := self._calls.pop(call_id, None):
            tools.add_answers(turn, call, item.get("output"))
            if not self._has_items:
                tools.add_older_call(turn, call, as_text(item.get("output")))
