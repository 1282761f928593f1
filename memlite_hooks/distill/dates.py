"""The day that a relative date meant when it was said. Weeks start on Monday."""

import calendar
import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date, timedelta

from memlite_hooks.base.text.claims import NUMBER_WORDS

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
CHINESE_WEEKDAYS = dict(zip("一二三四五六日天", [*range(7), 6], strict=True))
NEAR_DAYS = {
    "day before yesterday": -2,
    "day after tomorrow": 2,
    **dict.fromkeys(("大后天", "大後天"), 3),
    **dict.fromkeys(("yesterday", "昨天", "昨晚"), -1),
    **dict.fromkeys(("today", "tonight", "今天", "今晚"), 0),
    **dict.fromkeys(("tomorrow", "明天", "明早", "明晚"), 1),
    **dict.fromkeys(("后天", "後天"), 2),
    "前天": -2,
}
STEPS = {"last": -1, "this": 0, "next": 1, "上上": -2, "上": -1, "下": 1, "下下": 2}
NUMBERS = {
    **{word: n for n, word in enumerate(NUMBER_WORDS[1:], 1)},
    **{character: n for n, character in enumerate("一二三四五六七八九十", 1)},
    "a": 1,
    **dict.fromkeys("两兩", 2),
}
_COUNT = rf"\d{{1,3}}|{'|'.join(NUMBERS)}"
_WEEK = "(?:周|週|星期|礼拜|禮拜)"
RELATIVE = re.compile(
    r"(?<![\w`/.-])(?:"
    r"(?:(?P<which>last|this|next|on|by|until|before|since"
    rf"|is) (?:coming )?(?P<weekday>{'|'.join(WEEKDAYS)}))"
    r"(?: (?:of )?(?P<of_week>next|this|last) week)?"
    r"|(?P<month_end>(?:end|last day) of (?:the|this) month)"
    r"|(?P<step>last|this|next) (?P<period>week|month)"
    rf"|(?:in |(?=\w+ \w+ from (?:today|now)))(?P<ahead>{_COUNT}) (?P<ahead_unit>day|week|month)s?"
    r"(?: from (?:today|now))?"
    rf"|(?P<ago>{_COUNT}) (?P<ago_unit>day|week|month)s? ago"
    rf"|(?P<near>{'|'.join(filter(str.isascii, NEAR_DAYS))})"
    r")(?![\w`/'’(-])"
    rf"|(?<![每一两兩])(?:(?P<zh_which>上上|下下|[上下本这這])[个個]?)?{_WEEK}(?P<zh_weekday>[一二三四五六日天])(?!次)"
    r"|(?<![上下个個\d一二三四五六七八九十])(?P<zh_month_end>(?:本|[这這][个個])?月底)"
    rf"|(?<![一以])(?P<zh_step>上上|下下|[上下本这這])[个個]?(?P<zh_period>{_WEEK}|月)"
    r"(?: ?(?P<zh_day>[12]?[1-9]|[123]0|31) ?[号號日])?"
    rf"|(?<![一二三四五六七八九十\d])(?P<zh_count>{_COUNT}) ?[个個]?(?P<zh_unit>天|{_WEEK}"
    r"|月)[之以]?(?P<zh_way>[后後前])"
    rf"|(?<![然之以目当當])(?P<zh_near>{'|'.join(w for w in NEAR_DAYS if not w.isascii())})",
    re.ASCII | re.IGNORECASE,
)
# One of these is in every match, and they are far quicker to look for.
HINT = re.compile("day|week|month|tomorrow|tonight|[天周週月晚早期拜]")
PAST_TENSE = re.compile(
    r"(?i)\b(?:was|were|did|had|broke|went|ran|shipped|released|deployed|happened)\b"
)
RECURRING = re.compile(r"(?i)\b(?:every|each|always|never)\b|每")


def pin_down(text: str, said_on: date) -> str:
    """Add the day to each relative date: `next Friday` becomes `next Friday (2026-03-13)`."""
    pieces, position = [], 0
    for end, meant in find(text, said_on):
        if not re.match(r" ?\((?:week of )?\d{4}-", text[end : end + 20]):
            pieces += [text[position:end], f" ({meant})"]
            position = end
    return "".join([*pieces, text[position:]])


def find(text: str, said_on: date) -> Iterator[tuple[int, str]]:
    """Yield where each relative date ends, and the day, week or month that it means."""
    if not HINT.search(text.lower()):
        return
    for match in RELATIVE.finditer(text):
        found = {name: value.lower() for name, value in match.groupdict().items() if value}
        before = text[max(0, match.start() - 80) : match.start()]
        # "Every week on Friday" is no single day.
        if "near" in found or not RECURRING.search(before[-40:]):
            yield match.end(), str(_resolve(found, said_on, before))


def _resolve(found: dict[str, str], today: date, before: str) -> date | str:
    """Turn the groups that RELATIVE matched into a day, or the name of a week or month."""
    if near := found.get("near") or found.get("zh_near"):
        return today + timedelta(NEAR_DAYS[near])
    if "month_end" in found or "zh_month_end" in found:
        return _months_on(today.replace(day=1), 1) - timedelta(1)
    if "weekday" in found or "zh_weekday" in found:
        return _weekday(found, today, before)
    if period := found.get("period") or found.get("zh_period"):
        step = STEPS.get(found.get("step") or found["zh_step"], 0)
        if period not in ("month", "月"):
            return f"week of {_monday(today, step)}"
        month, day = _months_on(today, step), int(found.get("zh_day", 0))
        _, days = monthrange(month.year, month.month)
        return month.replace(day=day) if 1 <= day <= days else f"{month:%Y-%m}"
    count = found.get("ahead") or found.get("ago") or found["zh_count"]
    unit = found.get("ahead_unit") or found.get("ago_unit") or found["zh_unit"]
    number = NUMBERS.get(count) or int(count)
    if "ago" in found or found.get("zh_way") == "前":
        number = -number
    if unit in ("month", "月"):
        return _months_on(today, number)
    return today + (timedelta(days=number) if unit in ("day", "天") else timedelta(weeks=number))


def _weekday(found: dict[str, str], today: date, before: str) -> date:
    which = found.get("which")
    weekday = WEEKDAYS.index(found["weekday"]) if which else CHINESE_WEEKDAYS[found["zh_weekday"]]
    if week := found.get("of_week") or found.get("zh_which"):
        return _monday(today, STEPS.get(week, 0)) + timedelta(weekday)
    if which in ("last", "since") or (which == "on" and PAST_TENSE.search(before)):
        return today - timedelta((today.weekday() - weekday - 1) % 7 + 1)
    if which == "next":
        return _monday(today, 1) + timedelta(weekday)
    return today + timedelta((weekday - today.weekday()) % 7)


def _monday(today: date, weeks: int) -> date:
    return today + timedelta(7 * weeks - today.weekday())


def _months_on(today: date, months: int) -> date:
    year, month = divmod(today.year * 12 + today.month - 1 + months, 12)
    return date(year, month + 1, min(today.day, calendar.monthrange(year, month + 1)[1]))
