"""Hook time and memory, as multiples of a bare interpreter's in the same run. Needs no data.

The store that it builds also serves to time the browser's pages, and sync.
"""

import argparse
import gc
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median, quantiles

from benchmarks import pages, sync
from benchmarks.data import Stores
from memlite_hooks.agents import registry
from memlite_hooks.base import clock
from memlite_hooks.base.records import Triggers
from memlite_hooks.memory.curation import editing
from memlite_hooks.models.embedding.identity import BUNDLED
from memlite_hooks.recall import injection
from memlite_hooks.store import connection
from memlite_hooks.store.sidecars import spool

FLOOR = [sys.executable, "-c", "import json, sqlite3"]
HOOK = [str(Path(sys.executable).with_name("memlite")), "hook"]
# A child starts with its parent's peak memory, so a small process does the starting.
LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(status, time.perf_counter() - started, usage.ru_maxrss, file=sys.stderr)
"""
# About this many lessons are added by hand, each with files and an error.
LESSONS = 500
FILLERS = "the a to of and in is that it for with we".split()


class Writer:
    """Text whose words follow Zipf's law, as real text's do, with a few topic words repeated."""

    def __init__(self) -> None:
        self.rng = random.Random(1)
        vocabulary = json.loads((BUNDLED / "tokenizer.json").read_text("utf-8"))["model"]["vocab"]
        self.words = [word for word in vocabulary if word.isascii() and word.isalpha()]
        self.weights = list(itertools.accumulate(1 / (n + 10) for n in range(len(self.words))))

    def topic(self) -> list[str]:
        return self.rng.sample(self.words[200:6_000], 8)

    def text(self, topic: list[str], sentences: int) -> str:
        return " ".join(self._sentence(topic) for _ in range(sentences))

    def answer(self, topic: list[str]) -> str:
        """It names a few files, and one in ten has a fact."""
        names = " and ".join(
            f"{word}.py"
            for word in self.rng.choices(
                self.words[200:9_000], cum_weights=self.weights[:8_800], k=3
            )
        )
        cause = (
            f"Root cause: {self._sentence(topic)} I changed {names}."
            if self.rng.random() < 0.1
            else f"See {names}."
        )
        return f"{self.text(topic, 16)} {cause}"

    def _sentence(self, topic: list[str]) -> str:
        words = self.rng.choices(self.words, cum_weights=self.weights, k=7)
        words += [*self.rng.sample(topic, 3), *self.rng.choices(FILLERS, k=6)]
        return " ".join(self.rng.sample(words, len(words))).capitalize() + "."


def measure(memories: int, runs: int, folder: Path) -> dict[str, float]:
    writer, stores = Writer(), Stores(folder)
    topics = [writer.topic() for _ in range(memories // 5 + 1)]
    start = datetime(2026, 1, 1, tzinfo=UTC)
    history = [
        {
            "id": number,
            "session": number // 20,
            "time": (start + timedelta(minutes=number)).isoformat(),
            "prompt": writer.text(topics[number // 5], 2),
            "response": writer.answer(topics[number // 5]),
        }
        for number in range(memories)
    ]
    started = time.perf_counter()
    project = stores.load(history)
    ingest_seconds = time.perf_counter() - started
    for topic in topics[:: max(2, len(topics) // LESSONS)]:
        cues = Triggers(files=[f"{word}.py" for word in topic[:3]], errors=[" ".join(topic[:3])])
        text = writer.text(topic, 1)
        editing.add(stores.db, stores.settings, project, text, clock.now(), triggers=cues)
    stores.db.close()
    # Or the collector would walk all that while a retrieval is being timed.
    del history
    gc.collect()
    gc.freeze()
    size = os.path.getsize(stores.settings.db_path)
    env = {"HOME": str(folder), "MEMLITE_DB_PATH": stores.settings.db_path}
    seconds, peaks = defaultdict(list), defaultdict(list)

    def run(name: str, command: list[str], **fields: object) -> bytes:
        launch = [sys.executable, "-S", "-c", LAUNCHER, *command]
        payload = json.dumps({"cwd": project.root, **fields}).encode()
        done = subprocess.run(launch, input=payload, capture_output=True, env=env, check=True)
        status, elapsed, peak = map(float, done.stderr.split())
        assert status == 0
        seconds[name].append(elapsed)
        peaks[name].append(peak / (1e6 if sys.platform == "darwin" else 1e3))
        return done.stdout

    injected = 0
    for _ in range(runs):
        topic = writer.rng.choice(topics)
        prompt = writer.text(topic, writer.rng.choice([1, 1, 2, 4, 40]))
        ids = {"session_id": str(uuid.uuid4()), "prompt_id": str(uuid.uuid4())}
        started = time.perf_counter()
        db = connection.open_for_hook(stores.settings.db_path)
        injection.decide(db, prompt, project, stores.settings, registry.DEFAULT)
        db.close()
        seconds["retrieval"].append(time.perf_counter() - started)
        run("floor", FLOOR)
        injected += bool(
            run("prompt", HOOK, hook_event_name="UserPromptSubmit", prompt=prompt, **ids)
        )
        path = f"{writer.rng.choice(topic)}.py"
        call = {"tool_name": "Read", "tool_input": {"file_path": path}, "tool_response": ""}
        told = run("tool", HOOK, hook_event_name="PostToolBatch", tool_calls=[call], **ids)
        seconds["lesson" if told else "no lesson"].append(seconds["tool"][-1])
        start = {"session_id": str(uuid.uuid4()), "source": "startup"}
        with_no_worker = ["/usr/bin/env", "MEMLITE_CAPTURE=false", *HOOK]
        run("start", with_no_worker, hook_event_name="SessionStart", **start)
        run(
            "stop",
            HOOK,
            hook_event_name="Stop",
            last_assistant_message=writer.text(topic, 17),
            **ids,
        )
        while spool.items(stores.settings):
            time.sleep(0.05)
        time.sleep(0.3)  # lets the worker exit
    floor = median(seconds["floor"])
    p95 = {name: quantiles(values, n=20)[-1] for name, values in seconds.items()}
    figures = {
        "floor_ms": floor * 1000,
        "injected": injected / runs,
        "prompt_x": median(seconds["prompt"]) / floor,
        "prompt_p95_x": p95["prompt"] / floor,
        "tool_silent_x": median(seconds["no lesson"]) / floor,
        "tool_speaking_x": median(seconds["lesson"]) / floor,
        "start_x": median(seconds["start"]) / floor,
        "stop_x": median(seconds["stop"]) / floor,
        "retrieval_p95_x": p95["retrieval"] / floor,
        "retrieval_p95_ms": p95["retrieval"] * 1000,
        "prompt_peak_x": max(peaks["prompt"]) / median(peaks["floor"]),
        "prompt_peak_mb": max(peaks["prompt"]),
        "ingested_per_s": memories / ingest_seconds,
        "kb_per_memory": size / memories / 1000,
    }
    figures |= pages.measure(stores.settings, folder, topics[0][:3])
    figures |= sync.measure(stores.settings, folder)
    return {name: round(value, 2) for name, value in figures.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        print(json.dumps(measure(options.memories, options.runs, Path(scratch))))
