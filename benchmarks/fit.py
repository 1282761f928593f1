"""Fit the gate's and the excerpt's weights, and check them by leaving one project out."""

import argparse
import random
import tempfile
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

from benchmarks.data import Question, Stores, source_of
from benchmarks.recall import ask, summarise
from memlite_hooks.recall import excerpt, fitted, gate, injection
from memlite_hooks.store import lookup

# The gate's threshold is set so that this share of the queries with nothing relevant get nothing.
SILENCE = 0.9
# New users have stores like these, and the gate has to hold there too.
SMALL_SIZES = (1, 1, 3, 10, 40)
SMALL_WEIGHT = 0.6
# A wrong first hit for a query that has an answer is often related all the same.
MISRANKED_WEIGHT = 0.3
RIDGE = 2.0


class Example(NamedTuple):
    source: str
    features: dict[str, float]
    good: bool
    weight: float
    sets_threshold: bool = False


def small_stores(stores: Stores, questions: Sequence[Question]) -> Iterator[Question]:
    """Each query again, on a few exchanges with and without a relevant one."""
    rng = random.Random(0)
    for question in questions:
        label, history = question.label, question.history
        relevant = [row for row in history if row["id"] in label["relevant"]]
        others = [r for r in history if r["id"] not in label["relevant"] + label.get("stale", [])]
        few = rng.sample(others, min(rng.choice(SMALL_SIZES), len(others)))
        samples = [(few, label | {"relevant": []})]
        samples += [([rng.choice(relevant), *few[1:]], label)] if relevant else []
        for rows, sample_label in samples:
            yield Question(question.source, sample_label, stores.load(rows), rows)


def short_stores(stores: Stores) -> Iterator[Question]:
    """Stores of a few brief exchanges, each asked related and unrelated prompts."""
    cases = tomllib.loads(Path(__file__).with_name("short_exchanges.toml").read_text("utf-8"))
    rng = random.Random(0)
    rows = [
        {"id": str(n), "session": n, "time": "2026-01-01", "prompt": p, "response": r, "asks": asks}
        for n, (p, r, *asks) in enumerate(cases["exchanges"])
    ]
    for row in rows:
        # Two sources, so that either half can be left out in turn.
        source, half = f"short exchanges {row['session'] % 2}", slice(row["session"] % 2, None, 2)
        others = [other for other in rows[half] if other is not row]
        for history in ([row], [row, *rng.sample(others, rng.choice([3, 12]))]):
            project = stores.load(history)
            labels = [{"prompt": prompt, "relevant": [row["id"]]} for prompt in row["asks"]]
            labels += [{"prompt": prompt, "relevant": []} for prompt in cases["unrelated"][half]]
            yield from (Question(source, label, project, history) for label in labels)


def gate_examples(stores: Stores, questions: Sequence[Question], small: bool) -> Iterator[Example]:
    for question in questions:
        relevant = question.label["relevant"]
        ranking = injection.rank(
            stores.db, question.label["prompt"], question.project, stores.settings
        )
        good = any(source_of(candidate.id) in relevant for candidate in ranking.candidates[:2])
        weight = (SMALL_WEIGHT if small else 1) * (MISRANKED_WEIGHT if relevant and not good else 1)
        features = (
            gate.features(ranking) if ranking.candidates and ranking.query.subject_terms else {}
        )
        yield Example(question.source, features, good, weight, not small and not relevant)


def excerpt_examples(stores: Stores, questions: Sequence[Question]) -> Iterator[Example]:
    for question in (q for q in questions if q.label.get("answer")):
        label = question.label
        ranking = injection.rank(stores.db, label["prompt"], question.project, stores.settings)
        for candidate in (c for c in ranking.candidates if source_of(c.id) in label["relevant"]):
            text = "".join(lookup.texts(stores.db, candidate.slot))
            sentences = excerpt.sentences(text, candidate, ranking.query.weights)
            answers = [label["answer"].lower() in sentence.text.lower() for sentence in sentences]
            for sentence, good in zip(sentences, answers, strict=True) if any(answers) else ():
                yield Example(question.source, sentence.features, good, 1 / sum(answers))


def logistic(examples: Sequence[Example]) -> dict[str, float]:
    """Ridge logistic regression on standardised features, by Newton's method."""
    examples = [example for example in examples if example.features]
    values = np.array([list(example.features.values()) for example in examples])
    good, weight = (np.array([getattr(e, field) for e in examples]) for field in ("good", "weight"))
    spread = values.std(0) + 1e-9
    design = np.c_[(values - values.mean(0)) / spread, np.ones(len(values))]
    ridge = np.diag([RIDGE] * len(spread) + [1e-6])
    found = np.zeros(len(spread) + 1)
    for _ in range(20):
        chance = 1 / (1 + np.exp(-design @ found))
        curvature = design.T @ (design * (weight * chance * (1 - chance))[:, None]) + ridge
        found -= np.linalg.solve(curvature, design.T @ (weight * (chance - good)) + ridge @ found)
    return dict(zip(examples[0].features, (found[:-1] / spread).round(2).tolist(), strict=True))


def fit(for_gate: Sequence[Example], for_excerpt: Sequence[Example]) -> dict[str, object]:
    weights = logistic(for_gate)
    quiet = [
        sum(weights[name] * value for name, value in e.features.items()) if e.features else -99
        for e in for_gate
        if e.sets_threshold
    ]
    bias = -round(float(np.quantile(quiet, SILENCE)), 2)
    return {"GATE": weights, "GATE_BIAS": bias, "EXCERPT": logistic(for_excerpt)}


def write(weights: dict[str, object]) -> None:
    lines = ['"""Weights written by `python -m benchmarks.fit`."""', ""]
    for name, value in weights.items():
        if isinstance(value, dict):
            lines += [f"{name} = {{", *(f'    "{k}": {v},' for k, v in value.items()), "}"]
        else:
            lines.append(f"{name} = {value}")
    Path(fitted.__file__).write_text("\n".join(lines) + "\n")


def main(data: Path, save: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stores = Stores(Path(folder))
        questions = list(stores.questions(data))
        small = list(small_stores(stores, questions))
        short = list(short_stores(stores))
        examples = (
            [*gate_examples(stores, questions, False), *gate_examples(stores, small + short, True)],
            list(excerpt_examples(stores, questions)),
        )
        held_out, alone, brief = [], [], []
        for source in sorted({question.source for question in questions + short}):
            with patch.multiple(
                fitted, **fit(*([e for e in es if e.source != source] for es in examples))
            ):
                results = [ask(stores, q) for q in questions if q.source == source]
                alone += [
                    ask(stores, q) for q in small if q.source == source and len(q.history) == 1
                ]
                brief += [ask(stores, q) for q in short if q.source == source]
            if results:
                print(f"{source:20}", summarise(results))
            held_out += results
        print(f"{'all, held out':20}", summarise(held_out))
        print(f"{'one memory, held out':20}", summarise(alone))
        print(f"{'short, held out':20}", summarise(brief))
        print(weights := fit(*examples))
        if save:
            write(weights)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds histories/ and labels/")
    parser.add_argument("--save", action="store_true", help="write memlite_hooks/recall/fitted.py")
    main(**vars(parser.parse_args()))
