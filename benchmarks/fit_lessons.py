"""Fit the weights by which lessons are chosen, and check them by leaving one project out.

The check trains the sentence classifiers without that project too. It needs the `train` extra.
"""

import argparse
import pprint
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import log
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks import fit_sentences, replay
from benchmarks.replay import Run, Weights
from memlite_hooks.models.sentences import classifier
from memlite_hooks.recall.lessons import fitted

# A lesson that meets a need is worth 1. One that is only on the turn's topic is worth this.
ON_TOPIC = 0.06
# A lesson is given if its expected worth for each 100 of its tokens is more than this.
BY_CUE = {"start": 0.07, "prompt": 0.11, "file": 0.11, "command": 0.11, "error": 0.05}
# Written lessons come on top of the drawn ones, within nearly the same budget.
BY_KIND = {"written": 1.1, "drawn": 1.0}
PRICES = {
    f"{cue} {kind}": price * factor
    for cue, price in BY_CUE.items()
    for kind, factor in BY_KIND.items()
}
LOOSENESS = 0.03
SILENT: Weights = {model: {"bias": -9.0} for model in PRICES}


class Example(NamedTuple):
    project: str
    model: str
    features: dict[str, float]
    worth: float
    weight: float


def held_out_run(data: Path, with_notes: bool, name: str, weights: Weights) -> Run:
    models = {who: fit_sentences.without(data, who, name) for who in ("user", "assistant")}
    with patch.object(classifier, "load", models.__getitem__):
        return replay.run(data, with_notes, name, weights)


def examples(run: Run, kind: str) -> Iterator[Example]:
    labels = run.labels
    calls = Counter((labels.session_of(m), w.id, w.model) for m in run.moments for w in m.weighed)
    for moment in run.moments:
        needs, related = labels.still_open(moment), labels.on_topic(moment)
        for one in (one for one in moment.weighed if one.model.endswith(kind)):
            is_needed = any(labels.meets(one.text, index) for index in needs)
            worth = 1 if is_needed else ON_TOPIC * (one.source in related)
            # It can be given only once, however often a session calls it up.
            weight = calls[labels.session_of(moment), one.id, one.model] ** -0.5
            yield Example(labels.name, one.model, one.features, worth, weight)


def fit(given: Sequence[Example]) -> Weights:
    by_model = defaultdict(list)
    for example in given:
        by_model[example.model].append(example)
    return {model: _priced(_logistic(by_model[model]), price) for model, price in PRICES.items()}


def _logistic(given: Sequence[Example]) -> dict[str, float]:
    """Fit the log of the odds. Each example counts as a hit and as a miss, by its worth."""
    columns, scaler = DictVectorizer(sparse=False), StandardScaler()
    values = scaler.fit_transform(columns.fit_transform([one.features for one in given] * 2))
    weights = [one.weight * one.worth for one in given]
    weights += [one.weight * (1 - one.worth) for one in given]
    model = LogisticRegression(C=LOOSENESS, max_iter=500)
    model.fit(values, [1] * len(given) + [0] * len(given), weights)
    slopes = model.coef_[0] / scaler.scale_
    bias = model.intercept_[0] - slopes @ scaler.mean_
    return {"bias": bias, **dict(zip(columns.feature_names_, slopes, strict=True))}


def _priced(weights: dict[str, float], price: float) -> dict[str, float]:
    """Divide by the tokens and the price, so that a score above zero is worth giving."""
    weights["size"] -= 1
    weights["bias"] -= log(price / 100)
    return {name: rounded for name, value in weights.items() if (rounded := round(float(value), 2))}


def write(weights: Weights) -> None:
    heading = '"""Weights written by `python -m benchmarks.fit_lessons`."""'
    text = pprint.pformat(weights, sort_dicts=False, width=40).replace("}", ",}")
    Path(fitted.__file__).write_text(f"{heading}\n\nWEIGHTS = {text}\n")


def main(data: Path, save: bool) -> None:
    names = replay.names(data)
    found: list[Example] = []
    with ProcessPoolExecutor(2) as pool:
        for with_notes, kind in ((False, "drawn"), (True, "written")):
            runs = pool.map(partial(held_out_run, data, with_notes, weights=SILENT), names)
            found += (example for run in runs for example in examples(run, kind))
        others = [fit([one for one in found if one.project != name]) for name in names]
        for with_notes in (False, True):
            print(f"Each project left out, {'with' if with_notes else 'without'} a model's notes")
            replay.report(list(pool.map(partial(held_out_run, data, with_notes), names, others)))
    if save:
        write(fit(found))
        print("Written. Run `ruff format`.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds sessions/ and needs/")
    parser.add_argument("--save", action="store_true", help="write the weights into the package")
    main(**vars(parser.parse_args()))
