"""Read one of OpenCode's sessions as turns. A turn's offset is the time at which it began."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from memlite_hooks.agents import injected, turns
from memlite_hooks.agents.events import as_object, as_text, objects
from memlite_hooks.agents.opencode import database, tools
from memlite_hooks.agents.opencode.database import Message
from memlite_hooks.agents.records import as_time, embedded, label
from memlite_hooks.agents.turns import Part, Rewinds, Turn
from memlite_hooks.base.jsonl import Record
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.unicode import decode_leniently

RUN_BY_USER = "The following tool was executed by the user"


class Reader:
    def __init__(self, path: str, start: int = 0, cwd: str = "") -> None:
        self.records = 0
        self.bad_lines: list[int] = []
        self.rewinds = Rewinds({}, {}, set())
        self._path, self._start, self._cwd = path, start, cwd

    def turns(self) -> Iterator[Turn]:
        # All are read before the first is given, so as not to hold up the client's checkpoints.
        if os.path.isfile(self._path):
            export = embedded(decode_leniently(Path(self._path).read_bytes()))
            listed = objects(export.get("messages"))
            messages = [(as_object(one.get("info")), objects(one.get("parts"))) for one in listed]
            found = self._read(as_object(export.get("info")), messages)
        else:
            path, name = os.path.split(self._path)
            with database.reading(path) as db:
                session = database.session(db, name)
                found = self._read(session, database.messages(db, name, self._start))
                ids = database.message_ids(db, name)
            self._follow_undo(session, ids, found)
        yield from turns.placed(found)

    def _follow_undo(self, session: Record, ids: list[str], found: list[Turn]) -> None:
        """/undo names the first message that it takes back. The next prompt deletes those."""
        undone_from = as_object(session.get("revert")).get("messageID")
        kept = ids.index(undone_from) if undone_from in ids else len(ids)
        name = label(session, "id")
        standing, undone = (
            dict.fromkeys(map(short_id, some), name) for some in (ids[:kept], ids[kept:])
        )
        # Any of these may have been brought back by /redo.
        resumed = {short_id(turn.key) for turn in found}
        self.rewinds = Rewinds(
            standing, undone, resumed, (name, found[-1].timestamp if found else 0)
        )

    def _read(self, session: Record, messages: Iterable[Message]) -> list[Turn]:
        self.records = int(bool(session))
        found: list[Turn] = []
        is_agents = True
        for message, parts in [] if session.get("parentID") else messages:
            if message.get("id") == as_object(session.get("revert")).get("messageID", ...):
                break
            # A fork copies its parent's messages under new ids, with their old times.
            if _created(message) < _created(session):
                continue
            if message.get("role") == "user":
                is_agents = all(part.get("text") != RUN_BY_USER for part in parts)
                # What the client writes in the user's name carries the turn before it on.
                if turn := self._turn(session, message, parts):
                    found.append(turn)
            elif found and is_agents and not message.get("summary"):
                _add_answer(found[-1], message, parts)
        for turn in found[:-1]:
            turn.ended = True
        return found

    def _turn(self, session: Record, message: Record, parts: list[Record]) -> Turn | None:
        typed = [part for part in parts if _is_spoken(part)]
        commands = (as_text(as_object(part.get("metadata")).get("memlite_typed")) for part in typed)
        subtasks = (f"/{name}" for part in parts if (name := label(part, "command")))
        command = next(filter(None, [*commands, *subtasks]), "")
        words = injected.removed_from("\n".join(as_text(part.get("text")) for part in typed))
        if not (words or any(part.get("type") in ("file", "subtask") for part in parts)):
            return None
        time, folder = _created(message), label(session, "directory") or self._cwd
        turn = Turn(label(message, "id"), label(session, "id"), time, folder, "opencode")
        turn.offset = time
        rules = objects(session.get("permission"))
        # `opencode run` forbids questions, as nobody is there to answer them.
        if any((r.get("permission"), r.get("action")) == ("question", "deny") for r in rules):
            turn.sender = "script"
        if command or words:
            turn.parts.append(
                Part("command" if command else "message", turn.sender, command or words)
            )
        return turn


def _add_answer(turn: Turn, message: Record, parts: list[Record]) -> None:
    folder = label(as_object(message.get("path")), "cwd") or turn.cwd
    completed = as_time(as_object(message.get("time")).get("completed"))
    for part in parts:
        if _is_spoken(part) and (text := as_text(part.get("text")).strip()):
            turn.say("assistant", text)
        elif part.get("type") == "tool":
            turn.folders.add(folder)
            turn.parts += tools.parts_of(part, folder)
    turn.ended_at = completed or _created(message)
    is_final = bool(completed) and message.get("finish") not in ("tool-calls", "unknown")
    turn.ended = is_final or bool(message.get("error"))


def _is_spoken(part: Record) -> bool:
    return part.get("type") == "text" and not part.get("synthetic") and not part.get("ignored")


def _created(record: Record) -> int:
    return as_time(as_object(record.get("time")).get("created"))
