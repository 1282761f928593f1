"""Read Gemini CLI's chats as turns. A chat is a log of changes, in which an id may come again.

What it later removes was still said. When it compresses a chat, it writes the messages that it
keeps once more, under new ids: only an answer in the form of a list shows those to be copies.
"""

import os
import re
from hashlib import sha256

from memlite_hooks.agents.events import as_object, as_text, objects
from memlite_hooks.agents.gemini import texts, tools
from memlite_hooks.agents.log_reader import LogReader
from memlite_hooks.agents.records import embedded, label, time_of
from memlite_hooks.agents.turns import Part, Turn
from memlite_hooks.base.files import read_start
from memlite_hooks.base.jsonl import Record
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.unicode import clean

WORKSPACE = re.compile(r"\*\*Workspace Directories:\*\*\n +- (.+)")


class Reader(LogReader):
    def begin(self, header: Record) -> bool:
        self.session_id = label(header, "sessionId")
        self._named_folder = _project_folder(self.path, as_text(header.get("projectHash")))
        self.cwd = self._named_folder or self.cwd
        # Prompts that may yet turn out to be copies.
        self._unproven: list[Turn] = []
        self._is_copying = False
        # The ids of the turn's messages and calls that have been taken.
        self._taken: set[str] = set()
        self._keys: set[str] = set()
        # A hash of what each prompt sent, the last turn that sent it, and so each copy's original.
        self._sent: dict[str, str] = {}
        self._by_text: dict[str, str] = {}
        self._originals: dict[str, str] = {}
        # When the last turn's last record was written, and where, if that was an answer.
        self._last_time = 1
        self._answer_offset = 0
        return header.get("kind") != "subagent"

    def take(self, record: Record) -> None:
        kind = record.get("type")
        if kind == "user":
            self._user(record)
        elif kind == "gemini" and isinstance(record.get("content"), list):
            self._unproven, self._is_copying = [], True
        elif kind == "gemini":
            self._answer(record)
        elif "$patch" in record and self._is_copying:
            self._unproven, self._is_copying = [], False
        elif kind in ("info", "error") or "$rewindTo" in record:
            self.end()
            if self.turn and (kind == "error" or record.get("content") == "Request cancelled."):
                self.turn.ended = True
            if "$rewindTo" in record:
                key = label(record, "$rewindTo")
                self.rewind(self.turns_since(key) or self.turns_since(self._originals.get(key, "")))

    def end(self) -> None:
        for turn in [] if self._is_copying else self._unproven:
            # It is written only after the hook, any compression and the choice of a model.
            turn.asked_since = min(turn.timestamp, self._last_time)
            # A read that resumes here has to see that answer's time too.
            turn.offset = self._answer_offset
            self._last_time, self._answer_offset = turn.timestamp, 0
            self._by_text[self._sent.pop(turn.key)] = turn.key
            self.open(turn)
            self._taken.clear()
        self._unproven = []

    def _user(self, record: Record) -> None:
        sent = _text(record.get("content"))
        if not self._named_folder and sent.startswith("<session_context>"):
            self.cwd = clean(found[1]) if (found := WORKSPACE.search(sent)) else self.cwd
        shown = _text(record.get("displayContent"))
        words, key = texts.own_words(shown or sent), label(record, "id")
        is_replaced = bool(shown) and not texts.own_words(sent).startswith(words)
        is_command = is_replaced and words.startswith("/")
        # A hook that refuses an answer has its reason sent in the place of the same prompt.
        is_retry = is_replaced and not is_command and self.turn and words in self.turn.prompts
        has_results = any("functionResponse" in part for part in objects(record.get("content")))
        if not words or not key or key in self._keys or is_retry or has_results:
            return
        self._keys.add(key)
        self._sent[key] = digest = short_id(texts.own_words(sent))
        self._originals[key] = self._by_text.get(digest, "")
        turn = Turn(key, self.session_id, time_of(record), self.cwd, "gemini")
        turn.parts.append(Part("command" if is_command else "message", "user", words))
        self._unproven.append(turn)

    def _answer(self, record: Record) -> None:
        if self._is_copying:
            self._unproven, self._is_copying = self._unproven[-1:], False
        self.end()
        text, calls = as_text(record.get("content")).strip(), objects(record.get("toolCalls"))
        self._last_time = max(self._last_time, *map(time_of, (record, *calls)))
        self._answer_offset = self.offset
        if not (turn := self.turn):
            return
        if text and (name := label(record, "id")) not in self._taken:
            self._taken.add(name)
            turn.say("assistant", text)
        for call in calls:
            turn.folders.add(turn.cwd)
            if "result" in call and (name := label(call, "id")) not in self._taken:
                self._taken.add(name)
                turn.parts += tools.parts_of(call, turn.cwd)
        turn.ended = bool(text) and not calls
        turn.ended_at = self._last_time


def _text(content: object) -> str:
    return as_text(content) or "".join(as_text(part.get("text")) for part in objects(content))


def _project_folder(path: str, project_hash: str) -> str:
    """Find a chat's folder, which no record names, in the files that the client keeps around it."""
    holder = os.path.dirname(os.path.dirname(os.path.abspath(path)))
    if named := read_start(os.path.join(holder, ".project_root")).strip():
        return clean(named)
    listed = embedded(read_start(os.path.join(holder, os.pardir, os.pardir, "projects.json")))
    folders = map(clean, as_object(listed.get("projects")))
    return next((one for one in folders if sha256(one.encode()).hexdigest() == project_hash), "")
