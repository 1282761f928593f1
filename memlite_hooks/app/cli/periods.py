"""Days and periods as people type them, in the local time zone."""

import re
from datetime import date, timedelta
from typing import Any

import click

from memlite_hooks.app.cli.common import Command
from memlite_hooks.base import limits, moments
from memlite_hooks.distill.dates import WEEKDAYS

DAYS_AGO = {"today": 0, "yesterday": 1}
UNIT_DAYS = {"": 1, "d": 1, "w": 7, "m": 30, "y": 365}
AGE = re.compile(r"(\d{1,6}) ?(d(?:ays?)?|w(?:eeks?)?|m(?:onths?)?|y(?:ears?)?|)(?: ago)?")
YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年](\d\d?)[-/.月](\d\d?)日?|(\d\d)(\d\d))")
FORMS = (
    "Use a date such as 2026-03-02, today, yesterday, a weekday, or an age such as 7d, 2w or 6m."
)


class Day(click.ParamType[date]):
    name = "date"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> date:
        try:
            return value if isinstance(value, date) else parse(str(value), date.today())
        except ValueError:
            self.fail(f"{str(value)[:40]!r} is not a day. {FORMS}", param, ctx)


def parse(text: str, today: date) -> date:
    text = text.strip().lower()
    if match := YEAR_FIRST.fullmatch(text):
        day = date(*(int(part) for part in match.groups() if part))
        if 1970 < day.year < 3000:
            return day
    elif (days := days_in(text)) is not None:
        return max(date(1971, 1, 1), today - timedelta(days))
    elif text in DAYS_AGO:
        return today - timedelta(DAYS_AGO[text])
    for number, weekday in enumerate(WEEKDAYS):
        if text in (weekday, weekday[:3]):
            return today - timedelta((today.weekday() - number) % 7)
    raise ValueError(text)


def days_in(text: str) -> int | None:
    match = AGE.fullmatch(text.strip().lower())
    if not match:
        return None
    count, unit = match.groups()
    days = int(count) * UNIT_DAYS[unit[:1]]
    return days if days <= limits.DAYS else None


def between(since: date | None, until: date | None) -> tuple[int | None, int | None]:
    """Return the period's start and end in milliseconds. Both days count in full."""
    if since and until and since > until:
        raise click.UsageError(f"--since ({since}) is after --until ({until}). Swap them.")
    return moments.period(since, until)


def options(command: Command) -> Command:
    until = click.option("--until", type=Day(), help="Up to and including this day.")
    since = click.option("--since", type=Day(), help="From this day: 2026-03-02, yesterday or 7d.")
    return since(until(command))
