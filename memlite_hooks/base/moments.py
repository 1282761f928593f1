"""Times as programs give them: Unix milliseconds, or ISO dates in the local time zone."""

import re
from datetime import date, datetime, time, timedelta

from memlite_hooks.base.errors import InputError

Moment = int | float | str | date | datetime
# Such a number is far more likely to be seconds, or a year, than a moment in 1970.
SECONDS = range(1, 10**10)
NO_END = 2**62
# Every system can convert these, and no memory lies outside them.
FIRST_DAY, LAST_DAY = date(1970, 1, 3), date(3000, 1, 1)


def period(first: Moment | None, last: Moment | None) -> tuple[int | None, int | None]:
    """Return a period's first moment and the first after it. Both ends count, a day in full."""
    start = None if first in (None, "") else span(first)[0]
    end = None if last in (None, "") else span(last)[1]
    if start is not None and end is not None and start >= end:
        raise InputError("The start is after the end. Swap them.")
    return start, end


def span(moment: Moment | None) -> tuple[int, int]:
    """Return the first millisecond of a day or a moment, and the first after it."""
    try:
        value = _parsed(moment.strip()) if isinstance(moment, str) else moment
        if isinstance(value, datetime):
            value = int(value.timestamp() * 1000)
        elif isinstance(value, date):
            value = min(max(value, FIRST_DAY), LAST_DAY)
            days = (datetime.combine(value + timedelta(n), time()) for n in (0, 1))
            start, end = (int(day.timestamp() * 1000) for day in days)
            return start, end
        if isinstance(value, int | float) and int(value) not in SECONDS and 0 <= value < NO_END:
            return int(value), int(value) + 1
    except (ValueError, OverflowError, OSError):
        pass
    raise InputError(
        f"{str(moment)[:40]!r} is not a time. "
        "Pass Unix milliseconds (13 digits), or an ISO date such as 2026-03-02."
    )


def _parsed(text: str) -> int | date | datetime:
    if re.fullmatch(r"\d{4}-\d\d-\d\d|\d{8}", text):
        return date.fromisoformat(text)
    return int(text) if text.isdecimal() else datetime.fromisoformat(text)
