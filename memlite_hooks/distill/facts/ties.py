"""Tie a drawn fact to the files and commands at which it will matter."""

import os
import re

from memlite_hooks.base.records import MemoryRecord, Triggers
from memlite_hooks.base.text import commands
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill.facts.wording import Found

MOST_FILES, MOST_COMMANDS = 5, 3
SHORTEST_STEM = 5
PATH = re.compile(r"(?a)(?<![\w/:.@~-])@?((?:[\w.-]+/)+(?:[\w.-]*\w)?|[\w-]+\.[a-z]{2,5}\b)")
IN_BACKTICKS = re.compile(r"`([a-z][\w./-]* [^`]+)`")
# "Don't use pip" is about the command too.
TOOL = re.compile(
    r"(?i)(?:(?:never|don'?t|not|stop|no more|instead of)(?: use| using| run)? |[不别別]要?用 ?)"
    r"`?(npm|yarn|pnpm|bun|npx|pip|poetry|uv|conda|make|docker|sudo|black|prettier)(?![\w-])"
)
# The actions that a rule names in plain words.
ACTIONS = {
    "git commit": re.compile(r"(?i)\bcommit|提交"),
    "git push": re.compile(r"(?i)\bpush|推送"),
    "gh pr create": re.compile(r"(?i)\bPRs?\b|pull request|changeset"),
    "gh pr merge": re.compile(r"(?i)\bmerg|\bsquash|合[并併]"),
}


def of(found: Found, turn: MemoryRecord) -> Triggers:
    if found.errors:
        return Triggers(errors=list(found.errors))
    text = f"{found.title} {found.text}"
    is_users = found.place.startswith("asked")
    named = [start for span in IN_BACKTICKS.findall(text) for start in starts_of(span)]
    if is_users and found.type == "rule":
        named += [start for start, words in ACTIONS.items() if words.search(text)]
        named += map(str.lower, TOOL.findall(text))
    starts = list(dict.fromkeys([*found.commands, *named]))[:MOST_COMMANDS]
    if found.type in ("status", "architecture"):
        starts = []
    files = list(dict.fromkeys([*found.files, *_named(text, turn)]))
    # What was corrected or decided at a command is not about the files that the turn also edited.
    if not files and not (starts and found.type == "rule"):
        files = _edited(text, turn)
    return Triggers(files=files[:MOST_FILES], commands=starts)


def starts_of(command: str) -> list[str]:
    """Give the program and subcommand of each step that does more than look."""
    acting = (words for words in commands.steps(command) if not commands.only_quotes(words))
    starts = [(words, commands.start_of(words)) for words in acting]
    # With neither a subcommand nor a flag, it may be no command at all.
    return [" ".join(s) for words, s in starts if len(s) > 1 or "".join(words[1:2]).startswith("-")]


def _named(text: str, turn: MemoryRecord) -> list[str]:
    known = [path for path in (*turn.files, *turn.files_read) if not os.path.isabs(path)]
    written = PATH.findall(text)
    found = [path for path in known if _is_named(path, text, written)]
    # "read/write" is no path, so one that the turn never touched must look more like one.
    others = [p for p in written if "/" in p and ("." in p or p.endswith("/") or f"`{p}`" in text)]
    return [*found, *(p for p in others if not any(path.endswith(p) for path in found))]


def _is_named(path: str, text: str, written: list[str]) -> bool:
    name = path.rpartition("/")[2]
    stem = name.partition(".")[0]
    has_humps = len(stem) >= SHORTEST_STEM and not stem[1:].islower()
    is_identifier = has_humps or "_" in stem.strip("_")
    return any(f"/{path}".endswith(f"/{p}") for p in written) or (is_identifier and stem in text)


def _edited(text: str, turn: MemoryRecord) -> list[str]:
    """Give the turn's edits. Of many, take those whose names share a word with the text."""
    # A commit that has a turn to itself is of the edits before it.
    before = [path for part in turn.parts if part.kind == "after" for path in part.files]
    edited = [path for path in turn.files or before if not os.path.isabs(path)]
    if len(edited) <= MOST_FILES:
        return edited
    terms = set(terms_of(text))
    shared = {p: len(terms.intersection(terms_of(p.rpartition("/")[2]))) for p in edited}
    return sorted(filter(shared.__getitem__, edited), key=shared.__getitem__, reverse=True)
