"""Cut a stream into batches."""

from collections.abc import Callable, Iterable, Iterator
from math import inf
from typing import TypeVar

T = TypeVar("T")


def batched(
    items: Iterable[T], size: int, size_of: Callable[[T], int] = lambda _: 1, count: float = inf
) -> Iterator[list[T]]:
    """Group items to be written together. A batch ends once it reaches `size`, or `count` items."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size_of(item)
        if len(batch) >= count or total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
