"""Claude Code's `projects` folder, with its transcripts and its built-in memory."""

import glob
import os
from pathlib import Path

from memlite_hooks.agents import turns
from memlite_hooks.agents.claude_code.folders import client_folder, slug_of
from memlite_hooks.agents.claude_code.transcript import Reader
from memlite_hooks.agents.histories import SHORTEST_PREFIX, Files
from memlite_hooks.base.project import NamedProject, Project, identify


class Projects(Files):
    def transcript(self, path: str, start: int = 0, cwd: str = "") -> Reader:
        return Reader(path, start, cwd)

    def folder(self) -> str:
        return os.path.join(client_folder(), "projects")

    def find_transcripts(self, session_id: str) -> list[str]:
        if not session_id or os.path.basename(session_id) != session_id:
            return []
        stem = os.path.join(glob.escape(self.folder()), "*", glob.escape(session_id))
        started_so = glob.glob(f"{stem}*.jsonl") if len(session_id) >= SHORTEST_PREFIX else []
        return glob.glob(f"{stem}.jsonl") or (started_so if len(started_so) == 1 else [])

    def owner_of_note(self, path: Path, here: Project) -> Project | None:
        """Go by the transcripts beside the note, as its folder's name loses the path."""
        holder = path.parent.parent
        is_built_in = path.parent.name == "memory" and holder.parent.name == "projects"
        if not is_built_in or (holder / ".git").exists():
            return None
        for session in sorted(holder.glob("*.jsonl")):
            if started_in := turns.first_folder(Reader(str(session)).turns()):
                return identify(started_in)
        if holder.name == slug_of(here.home):
            return here
        return NamedProject(holder.name.strip("-")) if holder.name.startswith("-") else None
