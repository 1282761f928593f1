"""Times are Unix milliseconds, and are shown in the local time zone."""

import time

# Each unit's name and minutes, and from how many of it on it is used.
UNITS = (("y", 525_600, 2), ("mo", 43_800, 2), ("d", 1_440, 1), ("h", 60, 1))


def now() -> int:
    return time.time_ns() // 1_000_000


def age(timestamp: int, now: int) -> str:
    """Say how long ago it was, in as few characters as a date."""
    minutes = max(1, (now - timestamp) // 60_000)
    for unit, size, fewest in UNITS:
        if minutes >= fewest * size:
            return f"{minutes // size}{unit} ago"
    return f"{minutes}min ago"


def local(timestamp: int, form: str = "%Y-%m-%d") -> str:
    return time.strftime(form, time.localtime(timestamp // 1000))
