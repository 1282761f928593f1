"""The SIMD scan of memories' int8 vectors, straight from SQLite's blobs."""

from __future__ import annotations

import time
from collections.abc import Collection, Sequence
from functools import cached_property

import simsimd

from memlite_hooks.store import connection, lookup
from memlite_hooks.store.connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BLOCK = 1 << lookup.BLOCK_BITS
SAMPLE = 500
FEW_SLOTS = 5_000


class Scan:
    """The cosine of one vector with every memory's."""

    def __init__(self, blocks: dict[int, memoryview[float]], meta: dict[str, str]) -> None:
        """`blocks` has cosine distances, by the slot at which each block starts."""
        self.dimensions = int(meta.get("dimensions", 0))
        self._unrelated = float(meta.get("unrelated_cosine", 0))
        self._span = max(0.05, float(meta.get("related_cosine", 1)) - self._unrelated)
        self._blocks = blocks
        self._size = sum(map(len, blocks.values()))

    @classmethod
    def run(cls, db: Connection, shelves: Sequence[int], vector: bytes, deadline: float) -> Scan:
        blocks = {}
        if vector:
            for shelf in shelves:
                for first_slot, packed in lookup.vector_blocks(db, shelf):
                    blocks[first_slot] = _distances(vector, packed)
                    if time.monotonic() > deadline:
                        break
        return cls(blocks, connection.get_meta(db))

    @cached_property
    def _sample(self) -> list[float]:
        step = self._size // SAMPLE + 1
        # A deleted memory leaves a zero vector, whose distance is exactly 1.
        return sorted(d for block in self._blocks.values() for d in block[::step] if d != 1)

    def likeness(self, cosine: float) -> float:
        """Scale a cosine so that, for any model, it is about 0 if unrelated and 1 if related."""
        return (cosine - self._unrelated) / self._span

    @property
    def typical(self) -> float:
        """The cosine of the median memory, which presumably has nothing to do with the prompt."""
        return 1 - self._sample[len(self._sample) // 2] if self._sample else 0.0

    def cosine(self, slot: int) -> float:
        place = slot % BLOCK
        block = self._blocks.get(slot - place)
        return 1 - block[place] if block is not None and place < len(block) else 0.0

    def nearest(self, count: int) -> list[int]:
        """Find the nearest slots. The sample gives a bound that few pass, to spare a full sort."""
        rank = 2 * count * len(self._sample) // max(1, self._size) + 3
        bound = min(self._sample[rank], 0.999) if rank < len(self._sample) else 0.999
        # Counting places doubles the cost of a pass, so the first only finds the right blocks.
        passed = [
            (distance, -first_slot)
            for first_slot, block in self._blocks.items()
            for distance in block
            if distance <= bound
        ]
        near = [
            (distance, -first_slot - place)
            for first_slot in {-first_slot for _, first_slot in sorted(passed)[:count]}
            for place, distance in enumerate(self._blocks[first_slot])
            if distance <= bound
        ]
        return [-slot for _, slot in sorted(near)[:count]]

    def nearest_among(self, slots: Collection[int], count: int, dilution: int) -> list[int]:
        """Find the nearest of these slots, which are about one in `dilution` of all."""
        if len(slots) > FEW_SLOTS:
            near = [slot for slot in self.nearest(3 * count * dilution) if slot in slots]
            if len(near) >= count:
                return near[:count]
        return sorted(filter(self.cosine, slots), key=self.cosine)[-count:]


def cosine(first: bytes, second: bytes) -> float:
    return 1 - _distances(first, second)[0]


def squared_length(vector: bytes) -> float:
    view: Any = memoryview(vector).cast("b")
    product: Any = simsimd.dot(view, view)
    return float(product)


def _distances(vector: bytes, packed: bytes) -> memoryview[float]:
    width = len(vector)
    one: Any = memoryview(vector).cast("b", (1, width))
    many: Any = memoryview(packed).cast("b", (len(packed) // width, width))
    result: Any = simsimd.cdist(one, many, metric="cosine", out_dtype="float32")
    return memoryview(bytes(memoryview(result))).cast("f")
