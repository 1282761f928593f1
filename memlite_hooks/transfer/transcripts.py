"""Import an agent's transcripts."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.agents import registry, turns
from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.records import Exchange
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.memory.capture.exchanges import Ingester, in_batches
from memlite_hooks.memory.outcomes import Outcome
from memlite_hooks.store import writable
from memlite_hooks.transfer import parallel, sources

# Is told how many more bytes have been read.
Advance = Callable[[int], None]


class Session(NamedTuple):
    """One transcript, by its agent's name for it, with about its size in bytes."""

    agent: str
    transcript: str
    size: int


@dataclass
class Report:
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    transcripts: int = 0
    # Each names a file, and what could not be read in it.
    problems: list[str] = field(default_factory=list)
    rewinds: list[turns.Rewinds] = field(default_factory=list)


def sessions_in(paths: Sequence[Path]) -> tuple[list[Session], list[str]]:
    """List the sessions in the files, and what is wrong with any file that cannot be read."""
    sessions, problems = [], []
    for path in paths:
        agent = sources.agent_of(path)
        try:
            found = agent.history.transcripts_in(path)
            sessions += [Session(agent.name, *transcript) for transcript in found.items()]
        except OSError as error:
            problems.append(f"{path}: {error.strerror}")
    return sessions, problems


def run(
    db: Connection,
    settings: Settings,
    sessions: Sequence[Session],
    *,
    dry_run: bool,
    advance: Advance,
) -> Report:
    """Import the transcripts, on several cores if they are large."""
    if dry_run or (helpers := parallel.helpers_for([one.size for one in sessions])) < 2:
        return _run_here(db, settings, sessions, dry_run, advance)
    report = Report()
    sizes = {one: one.size for one in sessions}
    for part, size in parallel.run(partial(_run_in_helper, settings), sizes, helpers):
        report.outcomes += part.outcomes
        report.transcripts += part.transcripts
        report.problems += part.problems
        advance(size)
    return report


def _run_in_helper(settings: Settings, sessions: list[Session]) -> Report:
    with closing(writable.open_writer(settings.db_path)) as db:
        return _run_here(db, settings, sessions, False, lambda _: None)


def _run_here(
    db: Connection, settings: Settings, sessions: Sequence[Session], dry_run: bool, advance: Advance
) -> Report:
    report = Report()
    ingester = Ingester(db, settings, in_order=False)
    exchanges = (exchange for one in sessions for exchange in _read(one, report, advance))
    seen: set[str] = set()
    for batch in in_batches(exchanges):
        if dry_run:
            wanted, skipped = ingester.screen(batch)
            report.outcomes += skipped
            for exchange in wanted:
                report.outcomes[Outcome.KNOWN if exchange.id in seen else Outcome.STORED] += 1
                seen.add(exchange.id)
        else:
            report.outcomes += ingester.ingest(batch)
    for rewinds in () if dry_run else report.rewinds:
        ingester.rewind(rewinds)
    return report


def _read(session: Session, report: Report, advance: Advance) -> Iterator[Exchange]:
    agent, path, size = session
    transcript = registry.named(agent).history.transcript(path, cwd=os.getcwd())
    launch_folder, done = "", 0
    try:
        for turn in transcript.turns():
            launch_folder = launch_folder or turn.cwd
            turn.session_id = turn.session_id or clean(Path(path).stem)
            if turn.has_content:
                yield turn.exchange(launch_folder)
            elif turn.is_typed:
                report.outcomes[Outcome.UNANSWERED] += 1
            if (reached := min(size, turn.offset)) > done:
                advance(reached - done)
                done = reached
    except OSError as error:
        report.problems.append(f"{path}: {error.strerror or 'not a regular file'}")
        return
    bad = transcript.bad_lines
    advance(size - done)
    if transcript.records:
        report.transcripts += 1
        report.rewinds.append(transcript.rewinds)
        if bad:
            lines = f"{len(bad)} lines, from line" if len(bad) > 1 else "line"
            report.problems.append(f"{path}: skipped {lines} {bad[0]}: torn, too long or not JSON")
    elif size:
        report.problems.append(f"{path}: not a transcript, an export, a database or Markdown")


def started_in(paths: Sequence[Path], project: Project) -> list[Path]:
    """Pick the project's sessions. Folder names can collide, so each file is opened."""
    history = registry.DEFAULT.history
    aliases = set(project.aliases)
    folders = {path: turns.first_folder(history.transcript(str(path)).turns()) for path in paths}
    return [path for path, at in folders.items() if at and aliases & set(identify(at).aliases)]
