"""How often a retraction, a reversal or a rule for every project is noticed, on invented cases."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.data import Row, Stores
from memlite_hooks.store import memories, projects

CASES = Path(__file__).with_name("takeback_cases")


def store(stores: Stores, name: str, *turns: Row) -> None:
    """Store each turn as a session of its own, a day after the last."""
    for day, turn in enumerate(turns, 1):
        row = {"id": day, "session": day, "time": f"2026-03-0{day}T12:00Z", **turn}
        stores.load([row | {"response": turn.get("answer", "Understood.")}], name)


def is_retracted(stores: Stores, name: str, case: Row) -> bool | None:
    """None if the rule was never recognised, so that there is nothing to take back."""
    store(stores, name, {"prompt": case["rule"]}, {"prompt": case["later"]})
    rules = memories.pointing_at(stores.db, "source", f"{name}_1")
    return any(rule.superseded_by for rule in rules) if rules else None


def is_reverted(stores: Stores, name: str, case: Row) -> bool:
    store(stores, name, case["fix"], case["later"])
    return bool(memories.with_id(stores.db, f"{name}_1").reverted_by)


def is_global(stores: Stores, name: str, case: Row) -> bool:
    store(stores, name, {"prompt": case["text"]})
    rules = memories.pointing_at(stores.db, "source", f"{name}_1")
    return any(projects.project_of(rule.slot) == projects.GLOBAL for rule in rules)


KINDS = {
    "retractions": (is_retracted, "takes_back"),
    "reversals": (is_reverted, "reverts"),
    "scopes": (is_global, "global"),
}


def main(show: bool) -> None:
    for path in sorted(CASES.glob("*.json")):
        for kind, cases in json.loads(path.read_text("utf-8")).items():
            judge, label = KINDS[kind]
            with tempfile.TemporaryDirectory() as folder:
                stores = Stores(Path(folder))
                judged = [(judge(stores, f"case{n}", case), case) for n, case in enumerate(cases)]
            real, alike = (
                [found for found, case in judged if found is not None and case[label] == wanted]
                for wanted in (True, False)
            )
            print(
                path.stem,
                kind,
                f"noticed {sum(real)}/{len(real)}",
                f"wrongly {sum(alike)}/{len(alike)}",
            )
            for found, case in judged if show and path.stem == "tuned" else ():
                if found not in (None, case[label]):
                    print("  ", case)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="list the tuned cases that fail")
    main(**vars(parser.parse_args()))
