"""sessions, timeline and summarize."""

from contextlib import closing
from datetime import date

import click

from memlite_hooks.app import access
from memlite_hooks.app.cli import common, periods
from memlite_hooks.base import clock, config
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.store import projects, writable

SHOWN_ID_CHARS = 8


@click.command()
@common.limit_option(20)
@periods.options
@common.all_projects_option
@common.json_option
def sessions(
    limit: int, since: date | None, until: date | None, all_projects: bool, as_json: bool
) -> None:
    """List sessions, the latest first.

    \b
      memlite sessions --since 7d
    """
    from memlite_hooks.memory.reports import sessions as reports

    period = periods.between(since, until)
    with access.reading(config.load()) as db:
        found = reports.latest(db, common.scope(db, all_projects), limit, *period) if db else []
    if as_json:
        common.print_json([session.model_dump() for session in found])
        return
    for session in found:
        short = session.id[:SHOWN_ID_CHARS] if session.id.count("-") == 4 else session.id
        places = filter(None, [session.project * all_projects, session.branch])
        about = ", ".join(
            [
                _span(session.started_at, session.ended_at),
                *places,
                common.counted(session.exchanges, "exchange"),
            ]
        )
        click.echo(f"{click.style(one_line(short), fg='cyan')}  {one_line(about)}")
        for line in filter(None, (click.style(session.title, bold=True), session.summary)):
            click.echo(f"    {line}")
    if not found:
        click.echo(f"No sessions found. {common.advice(db, all_projects)}")


@click.command()
@click.argument("anchor", metavar="[ID]", required=False)
@common.limit_option(None)
@periods.options
@common.all_projects_option
@common.json_option
def timeline(
    anchor: str | None,
    limit: int | None,
    since: date | None,
    until: date | None,
    all_projects: bool,
    as_json: bool,
) -> None:
    """List exchanges and added facts in order: a session's, those around a memory, or the latest.

    \b
      memlite timeline
      memlite timeline k3xq7m2ab5cd
    """
    from memlite_hooks.memory.curation import finding
    from memlite_hooks.memory.reports import timeline as reports
    from memlite_hooks.store.selection import Filter

    start, end = periods.between(since, until)
    centre = None
    with access.reading(config.load()) as db:
        wanted = Filter(common.scope(db, all_projects) if db else [], since=start, until=end)
        named = finding.memory_or_session(db, anchor) if anchor is not None else None
        if db is None:
            found = []
        elif named is None:
            found = reports.latest(db, wanted, limit or reports.LIMIT)
        elif isinstance(named, str):
            found = reports.latest(db, Filter(session_id=named, since=start, until=end), limit)
        else:
            centre, depth = named.source or named.id, (limit or 2 * reports.DEPTH + 1) // 2
            found = reports.around(db, named, depth, depth, wanted)
    if as_json:
        common.print_json([memory.model_dump() for memory in found])
        return
    for before, memory in zip([None, *found], found, strict=False):
        day = clock.local(memory.timestamp)
        if not before or (before.session_id, clock.local(before.timestamp)) != (
            memory.session_id,
            day,
        ):
            places = [
                memory.project * all_projects,
                memory.branch,
                f"session {memory.session_id}" * bool(memory.session_id),
            ]
            click.echo(
                "\n" * bool(before)
                + click.style(one_line(", ".join([day, *filter(None, places)])), bold=True)
            )
        pointer = ">" if memory.id == centre else " "
        kind = f"{memory.fact_type}: " if memory.fact_type else ""
        click.echo(
            f"{pointer} {clock.local(memory.timestamp, '%H:%M')} {common.label(memory.id)} "
            f"{kind}{memory.exchange_core}"
        )
        if memory.specific_context not in ("", memory.exchange_core):
            click.echo(f"        {memory.specific_context}")
    if not found:
        click.echo(f"No exchanges found. {common.advice(db, all_projects)}")


@click.command()
@click.option("--session-id", metavar="ID", help="The default is this project's latest session.")
@common.json_option
def summarize(session_id: str | None, as_json: bool) -> None:
    """Sum up a session, after storing any turn that it left behind.

    \b
      memlite summarize --session-id 5d1c09ae
    """
    from memlite_hooks.background import worker
    from memlite_hooks.base.errors import InputError
    from memlite_hooks.memory.curation import finding, recovery
    from memlite_hooks.memory.reports import journal, markdown
    from memlite_hooks.memory.reports import sessions as reports

    settings = config.load()
    worker.run(settings)  # events that are waiting come first
    with closing(writable.open_writer(settings.db_path)) as db:
        if session_id is None:
            latest = reports.latest(db, projects.scope(db, common.this_project()), 1, None, None)
            if not latest:
                raise InputError("This project has no stored session. Give one with --session-id.")
            session_id = latest[0].id
        session_id = common.argument(session_id).strip("[] ")
        recovered = recovery.recover(db, settings, session_id, clock.now())
        session = reports.with_id(db, finding.session(db, session_id))
        assert session is not None
    if recovered > 0:
        click.echo(f"Recovered {common.counted(recovered, 'exchange')}.", err=True)
    if as_json:
        common.print_json(session.model_dump())
        return
    about = [
        _span(session.started_at, session.ended_at),
        *map(markdown.code, filter(None, (session.project, session.branch))),
    ]
    click.echo(
        f"# {markdown.inline(session.title)}\n\n{', '.join(about)}, "
        f"{common.counted(session.exchanges, 'exchange')}\n"
    )
    click.echo("\n".join(journal.points(session, len(session.facts))))


def _span(start: int, end: int) -> str:
    first, last = (clock.local(moment, "%Y-%m-%d %H:%M") for moment in (start, end))
    return first if first == last else f"{first} to {last.removeprefix(first[:11])}"
