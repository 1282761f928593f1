"""import and export."""

import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import click

from memlite_hooks import access, config
from memlite_hooks.cli import common
from memlite_hooks.config import Settings
from memlite_hooks.setup import client_settings
from memlite_hooks.store import connection

SKIP_REASONS = {
    "known": "already stored",
    "trivial": "too slight to keep",
    "unanswered": "not answered yet",
    "paused": "made while memlite was paused or off",
    "excluded": "in an excluded path",
    "forgotten": "forgotten",
}
MOST_PROBLEMS = 20


def history_folder() -> Path:
    return client_settings.config_folder() / "projects"


@click.command("import")
@click.argument(
    "paths", nargs=-1, metavar="[PATH]...", type=click.Path(exists=True, path_type=Path)
)
@click.option("--dry-run", is_flag=True, help="Count what would be imported, and store nothing.")
def import_(paths: tuple[Path, ...], dry_run: bool) -> None:
    """Store past sessions from Claude Code's transcripts.

    Each PATH is a transcript or a folder of them. The default is Claude Code's own folder.
    Importing again adds only what is new.

    \b
      memlite import --dry-run
      memlite import ~/backup/session.jsonl
    """
    from memlite_hooks.transfer import transcripts

    settings = config.load()
    sources = paths or [history_folder()]
    if found := transcripts.find([path for path in sources if path.exists()]):
        import_transcripts(settings, found, dry_run=dry_run)
    else:
        places = ", ".join(map(str, sources))
        click.echo(f"No transcripts (*.jsonl) in {places}. Pass the folder that holds them.")


def import_transcripts(settings: Settings, paths: Sequence[Path], *, dry_run: bool) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from memlite_hooks.capture import ingest
    from memlite_hooks.transfer import transcripts

    store = (
        access.reading(settings) if dry_run else closing(connection.open_writer(settings.db_path))
    )
    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    with store as db, bar:
        task = bar.add_task("Importing", total=sum(path.stat().st_size for path in paths))
        report = transcripts.run(
            db, settings, paths, dry_run=dry_run, advance=lambda n: bar.advance(task, n)
        )
    outcomes = report.outcomes
    stored = common.counted(outcomes.pop(ingest.STORED, 0), "exchange")
    sources = common.counted(report.transcripts, "transcript")
    click.echo(f"{'Would import' if dry_run else 'Imported'} {stored} from {sources}.")
    if completed := outcomes.pop(ingest.COMPLETED, 0):
        click.echo(f"Completed {completed:,} that had grown.")
    for reason, count in (+outcomes).most_common():
        click.echo(f"Skipped {count:,}: {SKIP_REASONS.get(reason, reason)}.")
    for problem in report.problems[:MOST_PROBLEMS]:
        click.echo(problem, err=True)
    if more := report.problems[MOST_PROBLEMS:]:
        click.echo(f"...and problems in {common.counted(len(more), 'more file')}.", err=True)
    if report.problems and not report.transcripts:
        raise click.ClickException("No file could be read. Pass Claude Code's *.jsonl transcripts.")


@click.command()
@click.option(
    "--format",
    type=click.Choice(["jsonl"]),
    default="jsonl",
    expose_value=False,
    help="One JSON object a line.",
)
@common.all_projects_option
def export(all_projects: bool) -> None:
    """Print this project's memories, oldest first.

    \b
      memlite export --format jsonl --all-projects > memories.jsonl
    """
    from memlite_hooks.store import memories

    with access.reading(config.load()) as db:
        if db:
            scope = common.scope(db, all_projects)
            for memory in memories.oldest_first(db, scope):
                # Many readers split lines at these too.
                line = (
                    memory.model_dump_json()
                    .replace("\u2028", "\\u2028")
                    .replace("\u2029", "\\u2029")
                )
                click.echo(line)
