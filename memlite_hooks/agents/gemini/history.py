"""Gemini CLI's chats."""

import re
from pathlib import Path

from memlite_hooks.agents import histories
from memlite_hooks.agents.gemini import home
from memlite_hooks.agents.gemini.transcript import Reader
from memlite_hooks.agents.log_reader import first_record
from memlite_hooks.agents.records import label

HEADER = re.compile(r'\s*\{[^{\n]*"projectHash": ?"')


class Chats(histories.Files):
    folder_name = ".gemini"
    patterns = ("tmp/*/chats/session-*.jsonl",)

    def transcript(self, path: str, start: int = 0, cwd: str = "") -> Reader:
        return Reader(path, start, cwd)

    def folder(self) -> str:
        return home.client_folder()

    def recognises(self, path: Path, opening: str) -> bool:
        return bool(HEADER.match(opening)) or path.match("chats/session-*.jsonl")

    def transcripts_in(self, path: Path) -> dict[str, int]:
        is_subagents = first_record(str(path)).get("kind") == "subagent"
        return {} if is_subagents else super().transcripts_in(path)

    def find_transcripts(self, session_id: str) -> list[str]:
        # A file's name ends with the first eight characters of its session's id.
        every = self.own_files(Path(self.folder()))
        likely = (str(path) for path in every if path.stem[-8:].startswith(session_id[:8]))
        ids = {path: label(first_record(path), "sessionId") for path in likely}
        return histories.matching(ids, session_id)
