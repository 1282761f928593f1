"""Search and injection on labelled coding histories, beside plain BM25, stage by stage."""

import argparse
import json
import re
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.data import Question, Row, Stores, source_of
from memlite_hooks.agents import registry
from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.recall import fitted, gate, injection, ranking, search, threads
from memlite_hooks.recall.frame import render
from memlite_hooks.store import projects, selection
from memlite_hooks.store.selection import Filter

WIDE = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
BASELINE_CHARS = 340


class PlainBM25:
    """SQLite's own BM25 with Porter stems, and pairs of Chinese characters."""

    def __init__(self, documents: dict[str, str]) -> None:
        self.db = sqlite3.connect(":memory:")
        self.db.execute("create virtual table d using fts5(id unindexed, body, tokenize='porter')")
        rows = [(key, " ".join(self._words(text))) for key, text in documents.items()]
        self.db.executemany("insert into d values (?, ?)", rows)

    @classmethod
    def of(cls, history: Iterable[Row]) -> "PlainBM25":
        return cls({row["id"]: f"{row['prompt']}\n{row['response']}" for row in history})

    def search(self, query: str) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in set(self._words(query))) or '""'
        return [key for (key,) in self.db.execute("select id from d(?) order by rank", [match])]

    @staticmethod
    def _words(text: str) -> list[str]:
        pairs = [run[i : i + 2] for run in re.findall(f"[{WIDE}]+", text) for i in range(len(run))]
        return re.findall(f"[^\\W{WIDE}]+", text.lower()) + pairs


def searched(stores: Stores, question: Question, limit: int) -> list[str]:
    scope = projects.scope(stores.db, question.project)
    hits = search.search(stores.db, question.label["prompt"], Filter(scope), limit, stores.settings)
    return [source_of(hit.memory.source or hit.memory.id) for hit in hits]


def ask(stores: Stores, question: Question) -> Row:
    notes = injection.decide(
        stores.db, question.label["prompt"], question.project, stores.settings, registry.DEFAULT
    ).lines
    shown = [(stores.exchange_of(note.id), note.full) for note in notes]
    ranked = searched(stores, question, 5)
    return question.label | {"ranked": ranked, "shown": shown, "text": render(notes)}


def ask_baseline(questions: Sequence[Question]) -> Iterator[Row]:
    """Always the top five, each as the start of its response."""
    indexes = {id(q.history): q.history for q in questions}
    baselines = {key: PlainBM25.of(history) for key, history in indexes.items()}
    for question in questions:
        ranked = baselines[id(question.history)].search(question.label["prompt"])[:5]
        starts = {row["id"]: row["response"][:BASELINE_CHARS] for row in question.history}
        shown = [(key, starts[key]) for key in ranked]
        yield question.label | {
            "ranked": ranked,
            "shown": shown,
            "text": "".join(t for _, t in shown),
        }


def judge(result: Row) -> dict[str, float]:
    relevant, shown = set(result["relevant"]), [key for key, _ in result["shown"]]
    marks = {"tokens": count_tokens(result["text"])} if shown else {}
    if not relevant:
        return marks | {"silent": not shown}
    marks["found"] = not relevant.isdisjoint(result["ranked"])
    marks["first"] = not relevant.isdisjoint(result["ranked"][:1])
    marks["injected"] = not relevant.isdisjoint(shown)
    if shown:
        marks["precision"] = mean(key in relevant for key in shown)
    if answer := result.get("answer"):
        marks["answered"] = any(
            answer.lower() in t.lower() for k, t in result["shown"] if k in relevant
        )
    if stale := result.get("stale"):
        order = [key for key in shown if key in relevant or key in stale]
        marks["current"] = not relevant.isdisjoint(order[:1])
    return marks


def summarise(results: Iterable[Row]) -> dict[str, float]:
    columns = defaultdict(list)
    for result in results:
        for name, value in judge(result).items():
            columns[name].append(value)
    return {
        name: round(mean(v), None if name == "tokens" else 2) for name, v in sorted(columns.items())
    }


def card_figures(stores: Stores, questions: Sequence[Question]) -> dict[str, float]:
    """How much smaller the cards are than the text, and how well BM25 finds them by comparison."""
    sizes, ranks = [0.0, 0.0], [0.0, 0.0]
    for project in dict.fromkeys(question.project for question in questions):
        full, cards = {}, {}
        for m in selection.oldest_first(
            stores.db, Filter(projects.scope(stores.db, project), kind="episode")
        ):
            labels = " ".join([*m.thematic_tags, *m.entities_extracted])
            full[source_of(m.id)] = f"{m.prompt}\n{m.response}"
            cards[source_of(m.id)] = f"{m.exchange_core} {m.specific_context} {labels}"
        for side, documents in enumerate((full, cards)):
            sizes[side] += sum(map(count_tokens, documents.values()))
            index = PlainBM25(documents)
            for label in (q.label for q in questions if q.project is project):
                found = enumerate(index.search(label["prompt"]), 1)
                ranks[side] += next((1 / n for n, key in found if key in label["relevant"]), 0)
    return {
        "compression": round(sizes[0] / sizes[1], 1),
        "preserved": round(ranks[1] / ranks[0], 2),
    }


def variants(stores: Stores) -> Iterator[tuple[str, AbstractContextManager[object]]]:
    yield "memlite", nullcontext()
    yield "with RRF", patch.object(stores.settings, "fusion", "rrf")
    for signal in ranking.WEIGHTS:
        yield f"no {signal}", patch.dict(ranking.WEIGHTS, {signal: 0})
    yield "no session", patch.object(ranking, "SESSION_SHARE", 0)
    yield "no importance", patch.object(ranking, "IMPORTANCE_WEIGHT", 0)


def injection_variants() -> Iterator[tuple[str, AbstractContextManager[object]]]:
    yield "no gate", patch.object(gate, "confidence", lambda _: 1)
    yield "no threads", patch.object(threads, "SAME_MATTER", float("inf"))
    yield "excerpt by match", patch.object(fitted, "EXCERPT", {"match": 10})


def main(data: Path, model: str, dump: Path | None, stages: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stores = Stores(Path(folder), model)
        questions = list(stores.questions(data))
        results = [ask(stores, question) for question in questions]
        if dump:
            dump.write_text("".join(json.dumps(r | judge(r)) + "\n" for r in results))
        for kind in sorted({result["kind"] for result in results}):
            print(f"{kind:18}", summarise(r for r in results if r["kind"] == kind))
        print(f"{'plain BM25':18}", summarise(ask_baseline(questions)))
        for name, change in [*variants(stores), *injection_variants()][1:] if stages else ():
            with change:
                print(f"{name:18}", summarise(ask(stores, question) for question in questions))
        print(f"{'memlite':18}", summarise(results) | card_figures(stores, questions))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds histories/ and labels/")
    parser.add_argument("--model", default="", help="another model2vec model")
    parser.add_argument("--dump", type=Path, help="write each query's result here")
    parser.add_argument("--stages", action="store_true", help="also run without each stage")
    main(**vars(parser.parse_args()))
