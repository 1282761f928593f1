"""Give a JSON text a new value by changing only what differs, so that its comments stay."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from memlite_hooks.agents import jsonc

DECODER = json.JSONDecoder()
SPACE = re.compile(r"\s*")
# From, to, and the text that goes there.
Edit = tuple[int, int, str]


class Member(NamedTuple):
    """An entry of an object or a list, by its places in the text. `comma` is 0 if it has none."""

    key: str | None
    value: Any
    start: int
    value_start: int
    end: int
    comma: int


def updated(text: str, value: Any) -> str:
    if not jsonc.without_comments(text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    editor = _Editor(text)
    start = editor.skip(0)
    old, end = DECODER.raw_decode(editor.strict, start)
    # The last goes first, so that the places of the others still hold.
    edits = sorted(editor.edits(start, end, old, value), key=lambda edit: edit[:2])
    for first, last, new in reversed(edits):
        text = text[:first] + new + text[last:]
    return text


class _Editor:
    def __init__(self, text: str) -> None:
        self.text = text
        self.plain = jsonc.without_comments(text)
        self.strict = jsonc.without_trailing_commas(self.plain)
        self.step = found[0] if (found := re.search(r'(?m)^[ \t]+(?=")', text)) else "  "

    def skip(self, position: int) -> int:
        return found.end() if (found := SPACE.match(self.plain, position)) else position

    def edits(self, start: int, end: int, old: Any, new: Any) -> Iterator[Edit]:
        if json.dumps(old) == json.dumps(new):
            return
        is_alike = type(old) is type(new) and isinstance(new, dict | list)
        has_comments = self.text[start:end] != self.plain[start:end]
        if not is_alike or not (has_comments or (old and new)):
            yield start, end, self._dumped(new, self._indent_at(start))
            return
        members = list(self._members(start, is_object=isinstance(old, dict)))
        kept, added = _paired(members, new)
        for number, member in enumerate(members):
            if number in kept:
                yield from self.edits(member.value_start, member.end, member.value, kept[number])
            else:
                yield from self._removal(member)
        has_trailing_comma = bool(members and members[-1].comma)
        last = members[max(kept)] if kept else None
        if last and added and not last.comma:
            yield last.end, last.end, ","
        elif last and last.comma and not added and not has_trailing_comma:
            yield last.comma, last.comma + 1, ""
        if added:
            yield self._addition(start, end, members, added, "," if has_trailing_comma else "")

    def _members(self, start: int, *, is_object: bool) -> Iterator[Member]:
        position = self.skip(start + 1)
        while self.plain[position] not in "]}":
            key, first = None, position
            if is_object:
                key, position = DECODER.raw_decode(self.strict, position)
                position = self.skip(self.skip(position) + 1)
            value, end = DECODER.raw_decode(self.strict, position)
            comma = self.skip(end) if self.plain[self.skip(end)] == "," else 0
            yield Member(key, value, first, position, end, comma)
            position = self.skip(comma + 1 if comma else end)

    def _removal(self, member: Member) -> Iterator[Edit]:
        before = self._end_of_text_before(member.start)
        # The line break after a comment is what ends it.
        follows_comment = self.text[before - 1] != self.plain[before - 1]
        is_last_on_line = self.text.startswith(("\n", ",\n"), member.end)
        yield member.start if follows_comment and not is_last_on_line else before, member.end, ""
        if member.comma:
            yield member.comma, member.comma + 1, ""

    def _addition(
        self, start: int, end: int, members: list[Member], added: list[tuple[str, Any]], close: str
    ) -> Edit:
        indent = self._indent_at(start) + self.step
        if members and "\n" in self.text[start : members[0].start]:
            indent = self._indent_at(members[0].start)
        lines = (f"\n{indent}{name}{self._dumped(value, indent)}" for name, value in added)
        place = self._end_of_text_before(end - 1)
        return place, place, ",".join(lines) + close

    def _dumped(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self.step, ensure_ascii=False).replace("\n", f"\n{indent}")

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _end_of_text_before(self, position: int) -> int:
        return len(self.text[:position].rstrip(" \t\n"))


def _paired(members: list[Member], new: Any) -> tuple[dict[int, Any], list[tuple[str, Any]]]:
    """Give the new value of each member that stays, and those to add, each after its name."""
    if isinstance(new, dict):
        # Of two with one key, only the last counts.
        last = {member.key: number for number, member in enumerate(members)}
        kept = {n: member.value for n, member in enumerate(members) if member.key in new}
        kept |= {number: new[key] for key, number in last.items() if key in new}
        names = {key: json.dumps(key, ensure_ascii=False) for key in new if key not in last}
        return kept, [(f"{name}: ", new[key]) for key, name in names.items()]
    kept = {}
    for number, member in enumerate(members):
        left = len(new) - len(kept)
        if left and (member.value == new[len(kept)] or len(members) - number <= left):
            kept[number] = new[len(kept)]
    return kept, [("", value) for value in new[len(kept) :]]
