"""What the CLAUDE.md files of a session already tell the model."""

from __future__ import annotations

import os
import re

from memlite_hooks.base import config
from memlite_hooks.base.text import claims, relations
from memlite_hooks.base.text.unicode import decode_leniently
from memlite_hooks.base.text.words import terms_of

IN_EACH_FOLDER = ("CLAUDE.md", "CLAUDE.local.md", os.path.join(".claude", "CLAUDE.md"))
# Claude Code itself warns of a file past 40,000 characters.
MOST_BYTES, MOST_FILES = 400_000, 100


class Instructions:
    def __init__(self, folder: str) -> None:
        self._sentences: list[tuple[set[str], str]] = []
        paths, room = _files(folder) if folder else [], MOST_BYTES
        seen: set[str] = set()
        while paths and room > 0 and len(seen) < MOST_FILES:
            if (path := os.path.realpath(paths.pop(0))) not in seen and os.path.isfile(path):
                seen.add(path)
                text = _read(path, room)
                room -= len(text)
                self._add(text)
                imported = re.findall(r"(?<!\S)@([\w~./-]+\w)", text)
                paths += [
                    os.path.join(os.path.dirname(path), os.path.expanduser(p)) for p in imported
                ]

    def _add(self, text: str) -> None:
        for sentence in re.split(r"[\r\n]+|(?<=[.!;])\s+|[。！；]", text.replace("**", "")):
            self._sentences.append((set(terms_of(sentence)), sentence.lstrip("-*+#> \t")))

    def state(self, rule: str) -> bool:
        """Whether one of their sentences says this, and not its opposite."""
        wanted = claims.read(rule)
        alike = (claims.read(s) for terms, s in self._sentences if wanted.terms <= terms)
        return any(relations.implies(stated, wanted) for stated in alike)


def _files(folder: str) -> list[str]:
    paths, rule_folders = [], []
    while True:
        paths += [os.path.join(folder, name) for name in IN_EACH_FOLDER]
        rule_folders.append(os.path.join(folder, ".claude", "rules"))
        if folder == (folder := os.path.dirname(folder)):
            break
    paths.append(os.path.join(config.client_folder(), "CLAUDE.md"))
    for rules in [*rule_folders, os.path.join(config.client_folder(), "rules")]:
        paths += [
            os.path.join(at, n)
            for at, _, names in os.walk(rules)
            for n in names
            if n.endswith(".md")
        ]
    return paths


def _read(path: str, size: int) -> str:
    try:
        with open(path, "rb") as file:
            return decode_leniently(file.read(size))
    except OSError:
        return ""
