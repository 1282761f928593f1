"""Train the classifiers of the user's and the assistant's sentences on benchmarks/sentences/.

It needs the `train` extra. Each is checked first on real sentences, with their project left out.
"""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from math import sqrt
from pathlib import Path
from statistics import mean

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks import real_sentences
from memlite_hooks.models.sentences import classifier, features
from memlite_hooks.models.sentences.classifier import NONE, SCALE, Classifier

FOLDER = Path(__file__).with_name("sentences")
FEWEST_SENTENCES, LOOSENESS, REAL_WEIGHT = 2, 15, 2
SHORT_REPEATS = 2
SAME_REPOSITORY = ("ts-schema-tool", "ts-db-migrations")
# A feature whose weights are all smaller than this is dropped.
SLIGHTEST = 0.35
Example = tuple[str, str]


def invented(speaker: str) -> list[Example]:
    paths = sorted(FOLDER.glob(f"{speaker}*.tsv"))
    # The plainest statements are few, and must not be outvoted.
    paths += [FOLDER / f"{speaker}_short.tsv"] * SHORT_REPEATS
    lines = (line for path in paths for line in path.read_text("utf-8").splitlines())
    return [tuple(line.split("\t")) for line in lines if not line.startswith("#")]


def without(data: Path, speaker: str, project: str = "") -> Classifier:
    """Train on all but one project's sentences."""
    left_out = SAME_REPOSITORY if project in SAME_REPOSITORY else (project,)
    real = real_sentences.labelled(data, speaker)
    return train(invented(speaker), [(label, text) for n, label, text in real if n not in left_out])


def train(made_up: Sequence[Example], real: Sequence[Example]) -> Classifier:
    given = [*made_up, *real]
    seen = [features.of(sentence) for _, sentence in given]
    counts = Counter(feature for own in seen for feature in own)
    rows = [{f: 1 / sqrt(len(own)) for f in own if counts[f] >= FEWEST_SENTENCES} for own in seen]
    counted = [1] * len(made_up) + [REAL_WEIGHT] * len(real)
    columns = DictVectorizer()
    model = LogisticRegression(C=LOOSENESS, max_iter=1_000)
    model.fit(columns.fit_transform(rows), [label for label, _ in given], counted)
    weights = {
        feature: [round(SCALE * weight) for weight in own]
        for feature, own in zip(columns.feature_names_, model.coef_.T, strict=True)
        if max(abs(own)) >= SLIGHTEST
    }
    biases = [round(SCALE * bias) for bias in model.intercept_]
    return Classifier(list(map(str, model.classes_)), biases, weights)


def cross_validate(data: Path, speaker: str) -> dict[str, object]:
    real = list(real_sentences.labelled(data, speaker))
    models = {name: without(data, speaker, name) for name in {name for name, _, _ in real}}
    judged = [(label != NONE, models[name].judge(text).lasts) for name, label, text in real]
    report: dict[str, object] = {"sentences": len(real), "lasting": sum(g for g, _ in judged)}
    for bar in (0.35, 0.5, 0.8):
        found = round(mean(chance >= bar for lasts, chance in judged if lasts), 2)
        right = round(mean(lasts for lasts, chance in judged if chance >= bar), 2)
        report[f"from {bar}"] = {"found": found, "right": right}
    return report


def main(data: Path, save: bool, check: bool) -> None:
    for speaker in ("user", "assistant"):
        if check:
            print(speaker, cross_validate(data, speaker))
        if save:
            fields = without(data, speaker)._asdict()
            text = json.dumps(fields, ensure_ascii=False, separators=(",", ":"))
            classifier.path_of(speaker).write_text(text + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds sessions/ and histories/")
    parser.add_argument("--save", action="store_true", help="write the weights into the package")
    parser.add_argument("--no-check", dest="check", action="store_false")
    main(**vars(parser.parse_args()))
