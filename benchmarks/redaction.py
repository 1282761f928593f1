"""Score the redactor on invented secrets and look-alikes, or count its masks on real histories."""

import argparse
import json
import random
import re
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks.redaction_cases.values import VALUES
from memlite_hooks.base.settings import Settings
from memlite_hooks.privacy import masks, redactor

CASES = Path(__file__).parent / "redaction_cases"
# A secret counts as leaked if this many of its characters survive in a row.
LEAK_CHARS = 6


class Case(NamedTuple):
    group: str
    template: str
    text: str
    secrets: list[str]


def cases(path: Path, seed: int) -> Iterator[Case]:
    rng = random.Random(seed)
    for group, templates in tomllib.loads(path.read_text("utf-8")).items():
        for template in templates:
            pieces = re.split("«(.*?)»", template)
            names = pieces[1::2]
            pieces[1::2] = [VALUES[name.lstrip("!")](rng) for name in names]
            secrets = [v for name, v in zip(names, pieces[1::2], strict=True) if name[0] == "!"]
            yield Case(group, template, "".join(pieces), secrets)


def is_handled(case: Case, kept: str) -> bool:
    if not case.secrets:
        return kept == case.text
    rest, kept = case.text, re.sub(masks.MASK, "\0", kept)
    for secret in case.secrets:
        rest = rest.replace(secret, "\0")
    runs = {
        s[i : i + LEAK_CHARS] for s in case.secrets for i in range(max(1, len(s) - LEAK_CHARS + 1))
    }
    return not any(kept.count(run) > rest.count(run) for run in runs)


def score(path: Path, seeds: range, show: bool = False) -> dict[str, float]:
    """The share of secrets removed by group, and the share of harmless texts damaged."""
    results = defaultdict(list)
    shown = set()
    for case in (case for seed in seeds for case in cases(path, seed)):
        kept = redactor.redact(case.text, Settings())
        results[case.group].append(handled := is_handled(case, kept))
        if show and not handled and case.template not in shown:
            shown.add(case.template)
            print(case.group, repr(kept[:300]), [secret[:30] for secret in case.secrets])
    damaged = 1 - mean(results.pop("harmless"))
    return {group: round(mean(r), 3) for group, r in results.items()} | {
        "damaged": round(damaged, 3)
    }


def count_masks(data: Path, show: bool) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for path in sorted((data / "histories").glob("*.jsonl")):
        for exchange in map(json.loads, path.read_bytes().splitlines()):
            counts["exchanges"] += 1
            texts = [exchange["prompt"], exchange["response"]]
            for text, kept in zip(texts, redactor.redact_together(texts, Settings()), strict=True):
                for match in re.finditer(masks.MASK, kept if kept != text else ""):
                    counts[match[0]] += 1
                    if show:
                        before = kept[max(0, match.start() - 50) : match.start()]
                        print(
                            match[0],
                            repr(before),
                            repr(text.partition(before[-25:] or "\0")[2][:50]),
                        )
    return dict(counts)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="count masks on DIR/histories/*.jsonl instead")
    parser.add_argument(
        "--show", action="store_true", help="print each mask, or each tuned case that fails"
    )
    options = parser.parse_args()
    if options.data:
        print(json.dumps(count_masks(options.data, options.show)))
    else:
        for path in sorted(CASES.glob("*.toml")):
            show = options.show and path.stem.startswith("tuned")
            print(path.stem, json.dumps(score(path, range(5), show)))
