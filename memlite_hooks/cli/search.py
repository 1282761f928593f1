"""search and show."""

import click

from memlite_hooks import config
from memlite_hooks.cli import common
from memlite_hooks.errors import InputError
from memlite_hooks.store import projects
from memlite_hooks.text.unicode import clean

MOST_RESULTS = 10_000


@click.command()
@click.argument("query", nargs=-1)
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(1, MOST_RESULTS),
    default=10,
    show_default=True,
    help="Results, at most.",
)
@common.all_projects_option
@common.json_option
def search(query: tuple[str, ...], limit: int, all_projects: bool, as_json: bool) -> None:
    """Find memories, best first. With no QUERY, list the newest.

    \b
      memlite search why did the export time out
      memlite search --json --limit 3 -- --dry-run flag
    """
    from memlite_hooks.recall import search as searching

    settings = config.load()
    with common.reading(settings) as db:
        project = None if all_projects else common.this_project()
        text = clean(" ".join(query))
        hits = (
            searching.search(db, text, projects.scope(db, project), limit, settings) if db else []
        )
    if as_json:
        common.print_json([hit.memory.model_dump() for hit in hits])
        return
    for memory, excerpt in hits:
        place = f" {memory.project}:" if all_projects else ""
        label = click.style(f"[{memory.id}]", fg="cyan")
        click.echo(f"{label} {common.local_time(memory.timestamp)}{place} {memory.exchange_core}")
        if excerpt:
            click.echo(f"    {excerpt}")
    if not hits:
        advice = (
            "`memlite import` reads past sessions."
            if all_projects or not db
            else "Try --all-projects."
        )
        click.echo(f"No memories found. {advice}")


@click.command()
@click.argument("memory_id", metavar="ID")
@common.json_option
def show(memory_id: str, as_json: bool) -> None:
    """Print one memory in full. The start of an ID is enough.

    \b
      memlite show k3xq7m2ab5cd
    """
    from memlite_hooks.store import memories

    prefix = clean(memory_id).strip("[] ").lower()
    with common.reading(config.load()) as db:
        found = memories.with_id_prefix(db, prefix) if db and prefix else []
    if not found:
        raise InputError(f"No memory has the id {prefix!r}. `memlite search` lists ids.")
    if len(found) > 1:
        raise InputError(
            f"Several ids start that way. Use one of: {', '.join(m.id for m in found)}."
        )
    [memory] = found
    if as_json:
        common.print_json(memory.model_dump())
        return
    facts = {
        "Id": memory.id,
        "Date": common.local_time(memory.timestamp, "%Y-%m-%d %H:%M"),
        "Project": memory.project + (f" ({memory.branch})" if memory.branch else ""),
        "Session": memory.session_id,
        "Importance": str(memory.importance_score),
        "Core": memory.exchange_core,
        "Context": memory.specific_context,
        "Tags": ", ".join(memory.thematic_tags),
        "Entities": ", ".join(memory.entities_extracted),
        "Files": ", ".join(memory.files),
    }
    for label, value in facts.items():
        if value:
            click.echo(f"{label:<11} {value}")
    texts = {
        "In reply to": memory.in_reply_to,
        "Prompt": memory.prompt,
        "Response": memory.response,
    }
    for label, text in texts.items():
        if text:
            click.echo(f"\n{click.style(label, bold=True)}\n{text}")
