"""Tell what kind of thing a sentence says, by logistic regression on its features."""

import json
from functools import cache
from math import exp, sqrt
from pathlib import Path
from typing import Literal, NamedTuple

from memlite_hooks.models.sentences import features

Speaker = Literal["user", "assistant"]
NONE = "none"
# The weights are kept as whole numbers, this many times their value.
SCALE = 20


class Verdict(NamedTuple):
    """The likeliest label other than `none`, and the chance of every label."""

    label: str
    chances: dict[str, float]

    @property
    def lasts(self) -> float:
        """The chance that the sentence says anything worth keeping."""
        return 1 - self.chances[NONE]


class Classifier(NamedTuple):
    labels: list[str]
    biases: list[int]
    weights: dict[str, list[int]]

    def judge(self, sentence: str) -> Verdict:
        seen = features.of(sentence)
        rows = [row for feature in seen if (row := self.weights.get(feature))]
        # Unknown features count here too, so a language that it was not trained on gets no label.
        size = sqrt(len(seen))
        totals = map(sum, zip([0] * len(self.labels), *rows, strict=True))
        odds = [
            exp((b + total / size) / SCALE) for b, total in zip(self.biases, totals, strict=True)
        ]
        whole = sum(odds)
        chances = {label: one / whole for label, one in zip(self.labels, odds, strict=True)}
        return Verdict(max(chances.keys() - {NONE}, key=lambda n: (chances[n], n)), chances)


def path_of(speaker: Speaker) -> Path:
    return Path(__file__).with_name(f"{speaker}.json")


@cache
def load(speaker: Speaker) -> Classifier:
    return Classifier(**json.loads(path_of(speaker).read_bytes()))
