"""How strong a memory is now: Ebbinghaus's curve, from when it was made or last opened."""

from math import exp, log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.base.records import MemoryRecord

DAY_MS = 86_400_000
# At full importance a memory lasts this many times longer than at none.
IMPORTANCE_SPAN = 16
FRESH, FADED = 0.6, 0.2


def at(now: int, importance: float, decay_rate: float, access_count: int, last_use: int) -> float:
    """Give the strength, from 1 to 0. Each opening adds as much stability as it began with."""
    stability = (1 + (IMPORTANCE_SPAN - 1) * importance) * (1 + access_count)
    return exp(-decay_rate * max(0, now - last_use) / DAY_MS / stability)


def of(memory: "MemoryRecord", now: int) -> float:
    last_use = max(memory.timestamp, memory.last_accessed or 0)
    curve = (memory.importance_score, memory.decay_rate, memory.access_count, last_use)
    return 1.0 if lasts(memory.fact_type, memory.pinned) else at(now, *curve)


def as_sql(now: int, least: float) -> str:
    """Write the condition that a row of `memories` is at least this strong."""
    idle_days = f"({now} - max(timestamp, ifnull(last_accessed, 0))) / {float(DAY_MS)}"
    stability = f"(1 + {IMPORTANCE_SPAN - 1} * importance_score) * (1 + access_count)"
    is_strong = f"decay_rate * {idle_days} <= {-log(least)} * {stability}"
    return f"pinned or fact_type = 'rule' or {is_strong}"


def lasts(fact_type: str | None, pinned: bool) -> bool:
    return pinned or fact_type == "rule"
