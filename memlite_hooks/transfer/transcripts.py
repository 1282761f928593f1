"""Import Claude Code's transcripts."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from memlite_hooks.agents.claude_code.transcript import Reader
from memlite_hooks.base.config import Settings
from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.records import Exchange
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.memory.capture import ingest
from memlite_hooks.store import writable
from memlite_hooks.transfer import parallel

UNANSWERED = "unanswered"


@dataclass
class Report:
    outcomes: Counter[str] = field(default_factory=Counter)
    transcripts: int = 0
    # Each names a file, and what could not be read in it.
    problems: list[str] = field(default_factory=list)


def run(
    db: Connection | None,
    settings: Settings,
    paths: Sequence[Path],
    *,
    dry_run: bool,
    advance: Callable[[int], None],
) -> Report:
    """`advance` is told how many more bytes have been read."""
    if dry_run or (helpers := parallel.helpers_for(paths)) < 2:
        return _run_here(db, settings, paths, dry_run, advance)
    report = Report()
    for part, size in parallel.run(partial(_run_in_helper, settings), paths, helpers):
        report.outcomes += part.outcomes
        report.transcripts += part.transcripts
        report.problems += part.problems
        advance(size)
    return report


def _run_in_helper(settings: Settings, paths: list[Path]) -> Report:
    with closing(writable.open_writer(settings.db_path)) as db:
        return _run_here(db, settings, paths, False, lambda _: None)


def _run_here(
    db: Connection | None,
    settings: Settings,
    paths: Sequence[Path],
    dry_run: bool,
    advance: Callable[[int], None],
) -> Report:
    report = Report()
    ingester = ingest.Ingester(db, settings)
    exchanges = (exchange for path in paths for exchange in _read(path, report, advance))
    would_store: set[str] = set()
    for batch in ingest.in_batches(exchanges):
        if dry_run:
            wanted, skipped = ingester.screen(batch)
            report.outcomes += skipped
            report.outcomes.update(
                ingest.KNOWN if e.id in would_store else ingest.STORED for e in wanted
            )
            would_store.update(exchange.id for exchange in wanted)
        else:
            report.outcomes += ingester.ingest(batch)
    return report


def _read(path: Path, report: Report, advance: Callable[[int], None]) -> Iterator[Exchange]:
    try:
        with path.open("rb") as file:
            reader = Reader(file, cwd=os.getcwd())
            launch_folder, done = "", 0
            for turn in reader.turns():
                launch_folder = launch_folder or turn.cwd
                turn.session_id = turn.session_id or clean(path.stem)
                if turn.has_content:
                    yield turn.exchange(launch_folder)
                else:
                    report.outcomes[UNANSWERED] += turn.spoken
                advance(turn.offset - done)
                done = turn.offset
            advance(file.tell() - done)
    except OSError as error:
        report.problems.append(f"{path}: {error.strerror or 'not a regular file'}")
        return
    report.transcripts += bool(reader.records)
    if reader.records and reader.bad_lines:
        lines = f"{reader.bad_lines} lines, from line" if reader.bad_lines > 1 else "line"
        report.problems.append(
            f"{path}: skipped {lines} {reader.first_bad_line}: torn, too long or not JSON"
        )
    elif not reader.records and path.stat().st_size:
        report.problems.append(
            f"{path}: not a Claude Code transcript, an export, a database or Markdown"
        )


def project_of(path: Path) -> Project | None:
    """Where a session was started. Folder names can collide, so the file is opened."""
    try:
        with path.open("rb") as file:
            turn = next(Reader(file).turns(), None)
    except OSError:
        return None
    return identify(turn.cwd) if turn and turn.cwd else None


def started_in(paths: Sequence[Path], project: Project) -> list[Path]:
    found = ((path, project_of(path)) for path in paths)
    return [path for path, its in found if its and set(its.aliases) & set(project.aliases)]
