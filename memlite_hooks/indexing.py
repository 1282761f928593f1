"""Turn memories into what a search reads: terms by passage, and a vector."""

from __future__ import annotations

from collections.abc import Sequence
from sqlite3 import Connection
from typing import TYPE_CHECKING

from memlite_hooks.distill import passages
from memlite_hooks.records import Memory
from memlite_hooks.store import connection, index, memories
from memlite_hooks.text import words

if TYPE_CHECKING:
    from memlite_hooks.embedding.model import Model


def load_model(name: str) -> Model:
    """Imports numpy and model2vec, which a run with nothing new does without."""
    from memlite_hooks.embedding import model

    return model.load(name)


def analyse(
    model: Model, items: Sequence[tuple[Memory, Sequence[passages.Passage]]]
) -> list[index.Entry]:
    return []


def match_model(db: Connection, model: Model) -> None:
    pass


def refresh(db: Connection, name: str) -> None:
    pass
