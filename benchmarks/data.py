"""Labelled coding histories, loaded into scratch stores.

DIR/histories/NAME.jsonl has one exchange a line, and DIR/labels/NAME.jsonl the queries about it.
docs/benchmarks.md gives the fields and the public sources.
"""

import json
import sqlite3
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.records import Exchange
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.capture.exchanges import Ingester, in_batches
from memlite_hooks.memory.review import wrappers
from memlite_hooks.store import memories, writable

Row = dict[str, Any]


@dataclass
class Question:
    """A labelled query, with the store that it is asked of. Memories keep the history's ids."""

    source: str
    label: Row
    project: Project
    history: Sequence[Row]


class Stores:
    """One scratch store, in which each history is a project of its own."""

    def __init__(self, folder: Path, model: str = "") -> None:
        self.folder = folder
        self.settings = Settings(db_path=str(folder / "memories.db"), model=model)
        self.db: sqlite3.Connection = writable.open_writer(self.settings.db_path)
        self.db.execute("pragma synchronous = off")
        self._count = 0

    def load(self, history: Sequence[Row], name: str = "") -> Project:
        """As a new project whose history ends now, or as more of the one with this name."""
        times = [datetime.fromisoformat(row["time"]).timestamp() for row in history]
        shift = 0 if name else time.time() - max(times, default=0)
        self._count += 1
        name = name or str(self._count)
        cwd = str(self.folder / name)
        exchanges = (
            Exchange(
                id=f"{name}_{row['id']}",
                session_id=f"{name}/{row['session']}",
                timestamp=int((times[number] + shift) * 1000) + number,
                cwd=cwd,
                prompt=row["prompt"],
                response=row["response"],
                files=row.get("files") or [],
                source_size=len(row["prompt"]) + len(row["response"]),
            )
            for number, row in enumerate(history)
        )
        for batch in in_batches(exchanges):
            Ingester(self.db, self.settings).ingest(batch)
        wrappers.review(self.db, self.settings, len(history))
        return identify(cwd)

    def exchange_of(self, memory_id: str) -> str:
        memory = memories.with_id(self.db, memory_id)
        return source_of(memory.source or memory.id)

    def questions(self, data: Path) -> Iterator[Question]:
        """A query with `until` is asked of the history before that time."""
        for path in sorted((data / "labels").glob("*.jsonl")):
            history = read_rows(data / "histories" / path.name)
            prompts = {row["id"]: row["prompt"] for row in history}
            by_cut = defaultdict(list)
            for label in read_rows(path):
                label["prompt"] = label["prompt"] or prompts[label["from"]]
                by_cut[label.get("until")].append(label)
            for cut, labels in by_cut.items():
                earlier = [row for row in history if not cut or row["time"] < cut]
                project = self.load(earlier)
                yield from (Question(path.stem, label, project, earlier) for label in labels)


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().split(b"\n") if line.strip()]


def source_of(memory_id: str) -> str:
    return memory_id.partition("_")[2]
