"""Have a note-taker write the lessons of real sessions, as the worker would, and replay them."""

import argparse
import json
import os
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks import playing, replay
from benchmarks.data import Row
from memlite_hooks.base import clock, config
from memlite_hooks.base.records import SpoolItem
from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.memory.curation import handing_in
from memlite_hooks.memory.note_taker import asking, schedule, vetting
from memlite_hooks.memory.note_taker.ledger import Ledger


class NotedPlayer(playing.Player):
    """Its notes come when the worker's would, which may be some sessions late."""

    def take_notes(self, rows: Sequence[Row]) -> None:
        event = SpoolItem(kind="end", session_id="", timestamp=self.now, cwd=str(self.root))
        event.note_taker = config.load().note_taker_id
        last_rows = {row["session"]: row for row in self.history}
        for session in dict.fromkeys(row["session"] for row in rows):
            event.session_id, event.kind = (
                session,
                "end" if last_rows[session] in rows else "answer",
            )
            schedule.enrol(self.stores.db, event, self.stores.settings)
        schedule.run(self.stores.db, event, self.stores.settings)


class Recorder:
    """Counts what is sent, and keeps the accepted lines in the form of DIR/lessons/."""

    def __init__(self, player: NotedPlayer) -> None:
        self.tokens = 0.0
        self.notes: list[Row] = []
        self.refusals: Counter[str] = Counter()
        self._player = player
        self._numbers: dict[str, int] = {}
        self._line: Row = {}
        self._ask, self._vetted, self._take = asking.ask, vetting.vetted, handing_in.Intake.take

    def ask(self, prompt: str, *others: object) -> object:
        self.tokens += count_tokens(prompt)
        return self._ask(prompt, *others)

    def vetted(self, *arguments: object) -> handing_in.Line:
        line = self._vetted(*arguments)
        self._line = line.model_dump(by_alias=True, exclude_none=True)
        return line

    def take(self, intake: handing_in.Intake, fields: Row) -> handing_in.Result:
        result = self._take(intake, fields)
        if not result.id:
            self.refusals[result.problem] += 1
            return result
        line, numbers = self._line, self._numbers
        note = {"from": self._player.rows[line["from"]]}
        if "text" in line:
            numbers[result.id] = len(self.notes)
            replaced = [numbers[old] for old in line["replaces"] if old in numbers]
            self.notes.append(line | note | {"n": numbers[result.id], "replaces": replaced})
        elif named := {k: numbers[line[k]] for k in ("again", "retire") if line.get(k) in numbers}:
            self.notes.append(note | named)
        return result


def measure(data: Path, name: str, judged: Path | None) -> tuple[dict[str, replay.Run], list[Row]]:
    labels = replay.Labels(data, name, with_notes=False)
    with tempfile.TemporaryDirectory() as folder:
        player = NotedPlayer(labels.history, [], Path(folder).resolve())
        recorder = Recorder(player)
        with (
            patch.object(asking, "ask", recorder.ask),
            patch.object(vetting, "vetted", recorder.vetted),
            patch.object(handing_in.Intake, "take", lambda *given: recorder.take(*given)),
        ):
            live = list(player.play())
            with patch.object(clock, "now", lambda: player.now):
                player.store(labels.history)
        total = Ledger.load(player.stores.db).total
    turns = total.turns or 1
    spent = {"turns_a_call": round(turns / (total.calls or 1), 1)}
    spent["tokens_sent_a_turn"] = round(recorder.tokens / turns)
    print(f"{name:20}", total.model_dump() | spent, dict(recorder.refusals), flush=True)
    supplied = replay.Labels(data, name, with_notes=True).notes
    # The labels list the supplied notes that meet each need, so all are judged by its marks alone.
    runs = {
        "when the worker has them": live,
        "with their turns": playing.play(labels.history, recorder.notes),
        "the supplied notes": playing.play(labels.history, supplied),
    }
    scored = {way: replay.Run(labels, moments) for way, moments in runs.items()}
    if judged:
        own = replay.Labels(judged, name, with_notes=True)
        scored["judged, when the worker has them"] = replay.Run(own, live)
    return scored, recorder.notes


def main(
    data: Path, note_taker: str, only: list[str], out: Path | None, judged: Path | None
) -> None:
    os.environ["MEMLITE_NOTE_TAKER"] = note_taker
    by_way: dict[str, list[replay.Run]] = {}
    for name in only or replay.names(data):
        runs, notes = measure(data, name, judged)
        for way, run in runs.items():
            by_way.setdefault(way, []).append(run)
        if out:
            lines = "".join(json.dumps(note, ensure_ascii=False) + "\n" for note in notes)
            (out / f"{name}.jsonl").write_text(lines, "utf-8")
    for way, of_way in by_way.items():
        print(way.capitalize())
        replay.report(of_way)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds sessions/ and needs/")
    parser.add_argument("--note-taker", required=True, help="as the setting; it is really called")
    parser.add_argument("--only", nargs="*", default=[], metavar="NAME", help="these projects")
    parser.add_argument("--out", type=Path, help="write each project's lessons in this folder")
    parser.add_argument("--judged", type=Path, help="as --data, with labels of these very lessons")
    main(**vars(parser.parse_args()))
