"""Times are Unix milliseconds, and are shown in the local time zone."""

import time


def now() -> int:
    return time.time_ns() // 1_000_000


def local(timestamp: int, form: str = "%Y-%m-%d") -> str:
    return time.strftime(form, time.localtime(timestamp // 1000))
