"""Whether prompts in other languages call up their own subject, and not just their small words."""

import argparse
import json
import tempfile
from pathlib import Path
from statistics import mean

from benchmarks.data import Stores
from memlite_hooks.agents import registry
from memlite_hooks.base.project import Project
from memlite_hooks.recall import injection

CASES = Path(__file__).with_name("language_cases")


def score(path: Path, show: bool) -> dict[str, float]:
    found, silent = [], []
    with tempfile.TemporaryDirectory() as folder:
        stores = Stores(Path(folder))
        for case in json.loads(path.read_text("utf-8")):
            rows = [
                {"id": n, "session": n, "time": f"2026-03-0{n + 1}T12:00Z"}
                | {"prompt": turn["prompt"], "response": turn["answer"]}
                for n, turn in enumerate(case["turns"])
            ]
            project = stores.load(rows)
            for related in case["related"]:
                found.append(str(related["turn"]) in given(stores, project, related["prompt"]))
                if show and not found[-1]:
                    print("missed", related["prompt"])
            for prompt in case["unrelated"]:
                silent.append(not given(stores, project, prompt))
                if show and not silent[-1]:
                    print("noise ", prompt)
    return {"found": round(mean(found), 2), "silent": round(mean(silent), 2)}


def given(stores: Stores, project: Project, prompt: str) -> set[str]:
    decision = injection.decide(stores.db, prompt, project, stores.settings, registry.DEFAULT)
    return {stores.exchange_of(line.id) for line in decision.lines}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", action="store_true", help="list the tuned cases that fail")
    options = parser.parse_args()
    for path in sorted(CASES.glob("*.json")):
        print(path.stem, json.dumps(score(path, options.show and path.stem == "tuned")))
