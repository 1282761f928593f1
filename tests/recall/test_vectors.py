import random

import pytest

from memlite_hooks.recall import vectors
from memlite_hooks.store import projects, writable

WIDTH, BLOCKS = 16, 9


@pytest.mark.parametrize("seed", range(5))
def test_the_nearest_are_those_of_a_full_sort_and_the_newest_wins_a_tie(seed):
    rng = random.Random(seed)
    few = [rng.randbytes(WIDTH) for _ in range(400)]
    db, shelf = writable.open_empty(), projects.front_shelf(1)
    first, _ = projects.shelf_range(shelf)
    for block in range(BLOCKS):
        db.execute(
            "insert into vector_blocks (block, vectors) values (?, ?)",
            [first // vectors.BLOCK + block, b"".join(rng.choices(few, k=vectors.BLOCK))],
        )
    scan = vectors.Scan.run(db, [shelf], rng.randbytes(WIDTH), float("inf"))
    slots = range(first, first + BLOCKS * vectors.BLOCK)
    in_order = sorted(slots, key=lambda slot: (scan.cosine(slot), slot), reverse=True)
    for count in (1, 3, 24):
        assert scan.nearest(count) == in_order[:count]
