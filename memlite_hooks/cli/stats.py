"""stats."""

import os

import click

from memlite_hooks import access, config
from memlite_hooks.capture import spool, switches
from memlite_hooks.cli import common
from memlite_hooks.store import statistics


@click.command()
@common.json_option
def stats(as_json: bool) -> None:
    """Sum up what is stored, over all projects.

    \b
      memlite stats --json
    """
    settings = config.load()
    # Counted first: an item leaves the spool only after its memory has been committed.
    pending = len(spool.items(settings))
    with access.reading(settings) as db:
        totals = statistics.totals(db) if db else dict(statistics.EMPTY)
    size = sum(os.path.getsize(p) for p in [settings.db_path] if os.path.exists(p))
    aside = len(spool.set_aside_items(settings))
    if as_json:
        common.print_json(totals | {"size_bytes": size, "pending": pending, "set_aside": aside})
        return
    rows = {"Memories": f"{totals['memories']:,}"}
    if totals["memories"]:
        rows |= {
            "Facts": f"{totals['facts']:,} of those",
            "Sessions": f"{totals['sessions']:,}",
            "Projects": f"{totals['projects']:,}",
            "Dates": " to ".join(common.local_time(totals[end]) for end in ("oldest", "newest")),
            "Importance": f"{totals['mean_importance']} on average",
            "Compression": f"{totals['compression']}x, from exchange to card",
        }
    rows |= {"Size": f"{size / 1e6:.1f} MB in {settings.db_path}", "Pending": f"{pending:,}"}
    if switches.paused_since(switches.open_pauses(settings), common.this_project()) is not None:
        rows["Paused"] = "here (`memlite resume` ends that)"
    if aside:
        rows["Set aside"] = f"{aside:,} (run `memlite doctor`)"
    for label, value in rows.items():
        click.echo(f"{label:<12} {value}")
    if not totals["memories"] and not pending:
        click.echo(
            "\n`memlite install` starts remembering, and `memlite import` reads past sessions."
        )
