"""Codex's sessions, which it calls rollouts."""

import re
from pathlib import Path

from memlite_hooks.agents import histories
from memlite_hooks.agents.codex import home, rewinds
from memlite_hooks.agents.codex.transcript import Reader, is_of_subagent
from memlite_hooks.agents.log_reader import first_record

HEADER = re.compile(r'\s*\{[^{]*"(?:type": ?"session_meta"|payload": ?\{)')


class Rollouts(histories.Files):
    folder_name = ".codex"
    patterns = ("sessions/**/rollout-*.jsonl", "archived_sessions/**/rollout-*.jsonl")

    def transcript(self, path: str, start: int = 0, cwd: str = "") -> Reader:
        return Reader(path, start, cwd)

    def folder(self) -> str:
        return home.client_folder()

    def recognises(self, path: Path, opening: str) -> bool:
        return bool(HEADER.match(opening)) or path.match("rollout-*.jsonl")

    def transcripts_in(self, path: Path) -> dict[str, int]:
        is_subagents = is_of_subagent(first_record(str(path)))
        return {} if is_subagents else super().transcripts_in(path)

    def find_transcripts(self, session_id: str) -> list[str]:
        every = self.own_files(Path(self.folder()))
        return histories.matching({str(p): rewinds.session_of(str(p)) for p in every}, session_id)
