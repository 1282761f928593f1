"""The `import` command, with its progress bar and its report."""

import sys
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
from rich.console import Console
from rich.progress import Progress

from memlite_hooks.agents import registry
from memlite_hooks.app import access
from memlite_hooks.app.cli import common
from memlite_hooks.base import clock, config
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.outcomes import Outcome
from memlite_hooks.memory.review import running
from memlite_hooks.transfer import sources, transcripts
from memlite_hooks.transfer.importing import Importer
from memlite_hooks.transfer.sources import Kind

SKIP_REASONS = {
    Outcome.KNOWN: "already stored",
    Outcome.TRIVIAL: "too slight to keep",
    Outcome.UNANSWERED: "not answered yet",
    Outcome.PAUSED: "made while memlite was paused or off",
    Outcome.EXCLUDED: "in an excluded path",
}
CHANGES = {
    Outcome.COMPLETED: ("complete", "that had more to keep"),
    Outcome.UPDATED: ("update", "that had changed"),
    Outcome.DELETED: ("delete", "that the source had forgotten"),
}
MOST_PROBLEMS = 20


@click.command("import")
@click.argument(
    "paths", nargs=-1, metavar="[PATH]...", type=click.Path(exists=True, path_type=Path)
)
@common.agents_option("Only this agent's sessions.")
@click.option("--dry-run", is_flag=True, help="Count what would be imported, and store nothing.")
def import_(paths: tuple[Path, ...], agents: tuple[str, ...], dry_run: bool) -> None:
    """Read in past sessions, exports, backups or Markdown notes.

    Each PATH is a file or a folder. The default is the history of each agent that has one here.
    It also reads the TypeScript MemLite's database. Importing again adds only what is new.

    \b
      memlite import --dry-run
      memlite import --agent codex
      memlite import memories.jsonl ~/notes
    """
    settings = config.load()
    chosen = list(map(registry.named, dict.fromkeys(agents))) or registry.every()
    groups = [sources.find(paths)] if paths else list(map(sources.of_agent, chosen))
    files = [(path, kind) for found in groups for kind in found for path in found[kind]]
    sessions, problems = transcripts.sessions_in([p for p, k in files if k == Kind.TRANSCRIPT])
    sessions = [one for one in sessions if not agents or one.agent in agents]
    others = [(path, kind) for path, kind in files if kind != Kind.TRANSCRIPT]
    if sessions or others or problems:
        import_files(settings, sessions, others, problems, dry_run=dry_run)
    else:
        places = ", ".join(map(str, paths or (agent.history.folder() for agent in chosen)))
        click.echo(
            f"No transcripts, exports or notes in {places}. Pass the folder that holds them."
        )


def import_files(
    settings: Settings,
    sessions: Sequence[transcripts.Session],
    others: Sequence[tuple[Path, Kind]] = (),
    unreadable: Sequence[str] = (),
    *,
    dry_run: bool = False,
) -> None:
    """Import the sessions and the other files, and print what became of them."""
    place = access.Access(settings, None)
    opened = place.reading() if dry_run else place.writing()
    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    with opened as db, bar:
        sizes = [*(one.size for one in sessions), *(sources.size_of(path) for path, _ in others)]
        task = bar.add_task("Importing", total=sum(sizes))
        advance = partial(bar.advance, task)
        report = transcripts.run(db, settings, sessions, dry_run=dry_run, advance=advance)
        importer = Importer(db, settings, common.this_project(), clock.now(), dry_run=dry_run)
        for path, kind in others:
            importer.take(path, kind)
            advance(sources.size_of(path))
        joined = running.everything(db, settings, importer.here) if sessions and not dry_run else 0
    verb = "Would import" if dry_run else "Imported"
    if sessions:
        stored = common.counted(report.outcomes.pop(Outcome.STORED, 0), "exchange")
        click.echo(f"{verb} {stored} from {common.counted(report.transcripts, 'transcript')}.")
    if others:
        stored = common.counted(importer.outcomes.pop(Outcome.STORED, 0), "memory", "memories")
        read = common.counted(importer.files, "other file" if sessions else "file")
        click.echo(f"{verb} {stored} from {read}.")
    problems = [*unreadable, *report.problems, *importer.problems]
    _print_the_rest(report.outcomes + importer.outcomes, problems, dry_run=dry_run)
    if joined:
        click.echo(
            f"Joined {common.counted(joined, 'removed worktree')} to the repository of each."
        )
    if problems and not (report.transcripts or importer.files):
        message = "No file could be read. `memlite import --help` says what it reads."
        raise click.ClickException(message)


def _print_the_rest(outcomes: Counter[Outcome], problems: Sequence[str], *, dry_run: bool) -> None:
    for reason, count in outcomes.most_common():
        if reason in CHANGES:
            verb, which = CHANGES[reason]
            done = f"Would {verb}" if dry_run else f"{verb.title()}d"
            click.echo(f"{done} {count:,} {which}.")
        else:
            click.echo(f"Skipped {count:,}: {SKIP_REASONS.get(reason, reason)}.")
    for problem in problems[:MOST_PROBLEMS]:
        click.echo(problem, err=True)
    if more := problems[MOST_PROBLEMS:]:
        click.echo(f"...and {common.counted(len(more), 'more problem')}.", err=True)
