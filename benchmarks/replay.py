"""Replay real sessions, and count the moments of need at which the model had been told."""

import argparse
import json
import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

from benchmarks import playing
from benchmarks.data import Row, read_rows
from benchmarks.playing import Moment
from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.recall.lessons import fitted

WIDE = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# A line with this share of a note's words says it.
SAYS = 0.85
Weights = dict[str, dict[str, float]]


class Labels:
    """A project's sessions, the needs that were found in them, and a model's notes if wanted."""

    def __init__(self, data: Path, name: str, with_notes: bool) -> None:
        self.name = name
        self.history = read_rows(data / "sessions" / f"{name}.jsonl")
        self.notes = read_rows(data / "lessons" / f"{name}.jsonl") if with_notes else []
        marked = json.loads((data / "needs" / f"{name}.json").read_text("utf-8"))
        self.needs: list[Row] = marked["needs"]
        self._topics = list(marked["topics"].values())
        self._place = {row["id"]: (row["session"], n) for n, row in enumerate(self.history)}
        self._texts = {note["n"]: note["text"] for note in self.notes if "n" in note}

    def session_of(self, moment: Moment) -> str:
        return self._place[moment.at][0]

    def still_open(self, moment: Moment) -> list[int]:
        """Number the needs that something told at this moment would be in time for."""
        session, number = self._place[moment.at]
        found = []
        for index, need in enumerate(self.needs):
            own_session, due = self._place[need["at"]]
            is_late = due == number and moment.late and need["cue"] in ("start", "prompt")
            if own_session == session and due >= number and not is_late:
                found.append(index)
        return found

    def meets(self, text: str, index: int) -> bool:
        need = self.needs[index]
        notes = (_words(self._texts[n]) for n in need.get("lessons", []) if n in self._texts)
        is_marked = any(_plain(mark) in _plain(text) for mark in need["marks"])
        return is_marked or any(len(own & _words(text)) >= SAYS * len(own) for own in notes)

    def on_topic(self, moment: Moment) -> set[str]:
        session = self.session_of(moment)
        own = (need for need in self.needs if self._place[need["at"]][0] == session)
        needed = {source for need in own for source in need["sources"]}
        return needed.union(*(ids for ids in self._topics if moment.at in ids))


class Run(NamedTuple):
    labels: Labels
    moments: list[Moment]

    def helped(self) -> dict[int, str]:
        """Map each need that was met to the kind of moment that met it first."""
        return {
            index: moment.on
            for moment in reversed(self.moments)
            if moment.text
            for index in self.labels.still_open(moment)
            if any(self.labels.meets(text, index) for _, text in moment.shown)
        }


def names(data: Path) -> list[str]:
    return sorted(path.stem for path in (data / "needs").glob("*.json"))


def run(data: Path, with_notes: bool, name: str, weights: Weights | None = None) -> Run:
    labels = Labels(data, name, with_notes)
    with patch.object(fitted, "WEIGHTS", weights or fitted.WEIGHTS):
        return Run(labels, playing.play(labels.history, labels.notes))


def summarise(runs: Sequence[Run]) -> dict[str, object]:
    turns = sum(len(one.labels.history) for one in runs)
    helped = Counter(on for one in runs for on in one.helped().values())
    spent: Counter[str] = Counter()
    shares = []
    for labels, moments in runs:
        for moment in (moment for moment in moments if moment.text):
            tokens = count_tokens(moment.text)
            spent[moment.on] += tokens
            if moment.on != "start":
                related = labels.on_topic(moment)
                sizes = [(source in related, count_tokens(text)) for source, text in moment.shown]
                share = sum(size for good, size in sizes if good) / sum(size for _, size in sizes)
                shares.append((tokens, share))
    judged = mean(tokens for tokens, _ in shares) if shares else 1
    return {
        "helped": round(helped.total() / sum(len(one.labels.needs) for one in runs), 3),
        "tokens_per_turn": round(spent.total() / turns),
        "on_topic": round(mean([n * share for n, share in shares] or [0]) / judged, 2),
        "helped_at": dict(helped),
        "tokens_at": {on: round(tokens / turns) for on, tokens in spent.items()},
    }


def report(runs: Sequence[Run]) -> None:
    for one in runs:
        print(f"{one.labels.name:20}", summarise([one]))
    print(f"{'all':20}", summarise(runs))


@cache
def _plain(text: str) -> str:
    return " ".join(text.replace("**", "").replace("`", "").lower().split())


@cache
def _words(text: str) -> frozenset[str]:
    runs = re.findall(f"[{WIDE}]+", text)
    pairs = [run[start : start + 2] for run in runs for start in range(len(run))]
    return frozenset(re.findall(f"[^\\W{WIDE}]+", text.lower()) + pairs)


def main(data: Path, lessons: bool, dump: Path | None) -> None:
    with ProcessPoolExecutor(2) as pool:
        runs = list(pool.map(partial(run, data, lessons), names(data)))
    report(runs)
    if dump:
        told = [{"at": m.at, "on": m.on, "text": m.text} for r in runs for m in r.moments if m.text]
        dump.write_text(json.dumps(told, ensure_ascii=False, indent=1), "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds sessions/ and needs/")
    parser.add_argument("--lessons", action="store_true", help="hand in DIR/lessons/ too")
    parser.add_argument("--dump", type=Path, help="write every injection here, as JSON")
    main(**vars(parser.parse_args()))
