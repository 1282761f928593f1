"""Fact extraction on invented cases. With --data, print the facts of real histories to be read."""

import argparse
import tempfile
import tomllib
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from statistics import mean

from benchmarks.data import Stores, read_rows
from memlite_hooks.agents.registry import PLAN_OPENINGS
from memlite_hooks.base.text import claims, relations
from memlite_hooks.distill import dates, facts, passages
from memlite_hooks.store import selection

CASES = Path(__file__).with_name("fact_cases")
SAID_ON = date(2026, 3, 4)


def types_in(prompt: str, answer: str, *, tentative: bool = True) -> list[str]:
    found = facts.extract(passages.split("", prompt, answer), 0, PLAN_OPENINGS)
    return [fact.type for fact in found if tentative or not fact.is_tentative]


def marks(cases: dict[str, list[list[str]]]) -> Iterator[tuple[str, bool, object]]:
    for kind, *exchange in cases["facts"]:
        yield "found", bool(found := types_in(*exchange)), (kind, *exchange)
        yield "found as settled", bool(types_in(*exchange, tentative=False)), (kind, *exchange)
        if found:
            yield "right type", kind in found, (kind, found, *exchange)
    for exchange in cases["nothing"]:
        yield "none invented", not types_in(*exchange), exchange
        yield "none settled", not types_in(*exchange, tentative=False), exchange
    for name, wanted in (
        ("replaces", relations.REPLACES),
        ("repeats", relations.REPEATS),
        ("unrelated", None),
    ):
        for older, newer in cases[name]:
            yield (
                name,
                relations.between(claims.read(newer), claims.read(older)) == wanted,
                (older, newer),
            )
    for sentence, day in cases["dates"]:
        yield "dates", f"({day})" in (pinned := dates.pin_down(sentence, SAID_ON)), (pinned, day)


def print_real_facts(data: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stores = Stores(Path(folder))
        for path in sorted((data / "labels").glob("*.jsonl")):
            stores.load(read_rows(data / "histories" / path.name), path.stem)
        current = selection.Filter(kind="fact", without_duplicates=True, without_tentative=True)
        for fact in selection.oldest_first(stores.db, current):
            print(
                fact.model_dump_json(
                    include={"source", "fact_type", "prompt", "response", "superseded_by"}
                )
            )


def main(data: Path | None, show: bool) -> None:
    if data:
        print_real_facts(data)
        return
    for path in sorted(CASES.glob("*.toml")):
        results = list(marks(tomllib.loads(path.read_text("utf-8"))))
        for name, right, case in results:
            if show and path.stem == "tuned" and not right:
                print(name, case)
        names = dict.fromkeys(name for name, _, _ in results)
        print(
            path.stem, {n: round(mean(r for name, r, _ in results if name == n), 2) for n in names}
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="holds histories/ and labels/")
    parser.add_argument("--show", action="store_true", help="list the tuned cases that fail")
    main(**vars(parser.parse_args()))
