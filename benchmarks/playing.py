"""Play a project's sessions through the hooks, in one process, each on all that came before it."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

from benchmarks import sessions
from benchmarks.data import Row, Stores
from memlite_hooks.agents import registry
from memlite_hooks.base import clock
from memlite_hooks.base.project import identify
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.hooks import action, output, prompt, session
from memlite_hooks.memory.capture.exchanges import Ingester
from memlite_hooks.memory.curation import handing_in
from memlite_hooks.memory.lifecycle import consolidation
from memlite_hooks.memory.review import running
from memlite_hooks.recall.lessons import choosing
from memlite_hooks.store import memories

PUBLISHES = re.compile(r"git (commit|push)|gh pr (create|merge)")


@dataclass
class Weighed:
    """A lesson that a cue called up, whether or not it was given."""

    id: str
    model: str
    features: dict[str, float]
    text: str
    source: str


@dataclass
class Moment:
    """One hook's call. It is `late` from the turn's first edit or commit on."""

    at: str
    on: str
    late: bool
    text: str = ""
    # Each line's exchange and text.
    shown: list[tuple[str, str]] = field(default_factory=list)
    weighed: list[Weighed] = field(default_factory=list)


class Player:
    def __init__(self, history: Sequence[Row], notes: Sequence[Row], folder: Path) -> None:
        self.history, self.notes = history, notes
        self.root = folder / "project"
        subprocess.run(["git", "init", "-q", self.root], check=True)
        self.stores = Stores(folder)
        self.stores.settings.capture = False
        self.rows = {short_id(row["id"]): row["id"] for row in history}
        self.exchanges = {e.id: e for e in sessions.exchanges(history, self.root, folder)}
        self.note_ids: dict[int, str] = {}
        self.now = 0

    def play(self) -> Iterator[Moment]:
        stored = 0
        with patch.object(clock, "now", lambda: self.now):
            for rows in sessions.by_session(self.history).values():
                self.now = int(1000 * sessions.seconds_of(rows[0]))
                first = self.history.index(rows[0])
                self.store(self.history[stored:first])
                stored = first
                for row in rows:
                    self.now = int(1000 * sessions.seconds_of(row))
                    yield from self._turn(row, is_first=row is rows[0])

    def store(self, rows: Sequence[Row]) -> None:
        db, settings, here = self.stores.db, self.stores.settings, identify(str(self.root))
        found = (self.exchanges.get(short_id(row["id"])) for row in rows)
        Ingester(db, settings).ingest([exchange for exchange in found if exchange])
        if rows:
            running.after_event(db, settings, here, is_start=False)
        if consolidation.is_due(db, self.now):
            consolidation.run(db, settings, self.now)
        self.take_notes(rows)

    def take_notes(self, rows: Sequence[Row]) -> None:
        """Hand in the notes of the rows that have just been stored."""
        db, here = self.stores.db, identify(str(self.root))
        ids = {row["id"] for row in rows}
        intake = handing_in.Intake(db, self.stores.settings, here, self.now)
        for note in (note for note in self.notes if note["from"] in ids):
            line = {
                k: self.note_ids.get(v) if k in ("again", "retire") else v for k, v in note.items()
            }
            line["replaces"] = [
                self.note_ids[n] for n in note.get("replaces", []) if n in self.note_ids
            ]
            source = short_id(note["from"])
            line["from"] = source if memories.version(db, source) else None
            if (made := intake.take(line).id) and "n" in note:
                self.note_ids[note["n"]] = made

    def _turn(self, row: Row, *, is_first: bool) -> Iterator[Moment]:
        (self.root / ".git/HEAD").write_text(f"ref: refs/heads/{row.get('branch') or 'main'}\n")
        if is_first:
            yield self._send(row, "start", False, "SessionStart", source="startup")
        yield self._send(row, "prompt", False, "UserPromptSubmit", prompt=row["prompt"])
        late = False
        for step in (step for step in row["steps"] if "tool" in step):
            is_publishing = step["tool"] == "Bash" and PUBLISHES.search(str(step["input"]))
            late = bool(late or is_publishing or step["tool"] in ("Edit", "MultiEdit", "Write"))
            call = {"tool_name": step["tool"], "tool_response": step.get("result") or ""}
            call["tool_input"] = sessions.tool_input(step, self.root)
            moment = self._send(row, "action", late, "PostToolBatch", tool_calls=[call])
            if moment.text or moment.weighed:
                yield moment

    def _send(self, row: Row, on: str, late: bool, name: str, **fields: object) -> Moment:
        moment = Moment(row["id"], on, late)
        where = {"session_id": f"live {row['session']}", "cwd": str(self.root)}
        event = registry.DEFAULT.event(
            {"hook_event_name": name, "prompt_id": row["id"], **where, **fields}
        )
        project, settings = identify(str(self.root)), self.stores.settings
        printed: list[str] = []
        features = choosing.Chooser.features

        def noted(chooser: choosing.Chooser, lesson: choosing.Lesson) -> dict[str, float]:
            values = features(chooser, lesson)
            source = self.rows.get(lesson.source or "", "")
            model = choosing.model_of(lesson)
            moment.weighed.append(Weighed(lesson.id, model, values, lesson.words, source))
            return values

        with (
            patch.object(output, "write", printed.append),
            patch.object(choosing.Chooser, "features", noted),
        ):
            if on == "start":
                session.start(event, project, settings)
            elif on == "prompt":
                prompt.handle(event, project, settings, float("inf"))
            else:
                action.handle(event, project, settings)
        for reply in map(json.loads, printed):
            moment.text = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        for memory_id, text in re.findall(r"(?m)^\[(\w+)\](.*)", moment.text):
            memory = memories.with_id(self.stores.db, memory_id)
            moment.shown.append((self.rows.get(memory.source or memory.id, ""), text))
        return moment


def play(history: Sequence[Row], notes: Sequence[Row]) -> list[Moment]:
    with tempfile.TemporaryDirectory() as folder:
        return list(Player(history, notes, Path(folder).resolve()).play())
