"""The pages that sum memories up."""

from datetime import date
from itertools import chain

from markdown_it import MarkdownIt
from markupsafe import Markup
from starlette.responses import Response

from memlite_hooks.app.web import charts
from memlite_hooks.app.web.page import ALL, NotFound, Page
from memlite_hooks.base import clock, log, moments
from memlite_hooks.distill.entities import TYPES
from memlite_hooks.memory.reports import entities as entity_reports
from memlite_hooks.memory.reports import injections as injection_log
from memlite_hooks.memory.reports import journal as journal_reports
from memlite_hooks.memory.reports import review, why
from memlite_hooks.memory.reports import sessions as session_reports
from memlite_hooks.store import selection
from memlite_hooks.store import sessions as stored_sessions
from memlite_hooks.store.selection import Filter

SESSIONS, JOURNAL_SESSIONS, ENTRIES, CARDS, NODES = 15, 8, 15, 60, 28
# Of each session in a list, only so many exchanges are read for its summary.
GLANCED, READ_FOR_JOURNAL = 2, 6
# What a journal has in it, and nothing that could link or load.
MARKDOWN = MarkdownIt("zero").enable(["backticks", "escape"])


def sessions(page: Page) -> Response:
    start = page.offset(SESSIONS)
    ids = stored_sessions.latest(page.db, page.scope, 0, moments.NO_END, SESSIONS + 1, start)
    found = list(filter(None, (session_reports.with_id(page.db, one, GLANCED) for one in ids)))
    return page.paged("sessions", found, SESSIONS)


def session(page: Page) -> Response:
    session_id = page.given.get("id", "")
    if not (found := session_reports.with_id(page.db, session_id)):
        raise NotFound("No exchange of this session is stored.")
    exchanges = list(selection.oldest_first(page.db, Filter(session_id=session_id, kind="episode")))
    return page.render("session", session=found, points=_points(found), exchanges=exchanges)


def journal(page: Page) -> Response:
    def nearest(since: int | None = None, until: int | None = None) -> str:
        """Return the first day of work from `since` on, or else the last one before `until`."""
        order = selection.newest_first if since is None else selection.oldest_first
        wanted = Filter(page.scope, kind="episode", since=since, until=until)
        found = next(order(page.db, wanted), None)
        return clock.local(found.timestamp) if found else ""

    start, end = moments.span(page.given.get("day") or nearest() or date.today())
    start, end = moments.span(clock.local(start))
    spans = stored_sessions.spans(page.db, page.scope, start, end)
    filters = (Filter(session_id=session_id, since=start, until=end) for session_id, *_ in spans)
    work = (selection.oldest_first(page.db, wanted) for wanted in filters)
    groups = chain.from_iterable(map(journal_reports.worked_sessions, work))
    shown = page.window(groups, JOURNAL_SESSIONS)
    described = (session_reports.describe(group, READ_FOR_JOURNAL) for group in shown)
    items = [(one, _points(one)) for one in described]
    before, after = nearest(until=start), nearest(since=end)
    return page.paged("journal", items, JOURNAL_SESSIONS, start=start, before=before, after=after)


def entities(page: Page) -> Response:
    chosen = page.given.get("type", "")
    start = page.offset(CARDS)
    found = entity_reports.listed(page.db, page.scope, chosen or None, start + CARDS + 1)[start:]
    types = [*page.settings.entity_types, *TYPES]
    return page.paged("entities", found, CARDS, types=types, chosen=chosen)


def graph(page: Page) -> Response:
    chosen = page.given.get("type", "")
    found = entity_reports.listed(page.db, page.scope, chosen or None, NODES)
    pairs = entity_reports.pairs(page.db, page.scope, [entity.name for entity in found])
    types = [*page.settings.entity_types, *TYPES]
    return page.render("graph", graph=charts.graph(found, pairs), types=types, chosen=chosen)


def injections(page: Page) -> Response:
    every = bool(page.given.get("every"))
    logged = injection_log.newest_first(page.settings, _keys(page))
    entries = (entry for entry in logged if every or entry.tokens)
    found = [why.explain(page.db, entry) for entry in page.window(entries, ENTRIES)]
    return page.paged("injections", found, ENTRIES, every=every, evidence=why.EVIDENCE)


def stats(page: Page) -> Response:
    keys = _keys(page)
    logged = [e for e in injection_log.counts(page.settings) if keys is None or e.project in keys]
    figures = review.of(page.db, page.scope if keys is None else page.scope[:1], logged, page.now)
    return page.render("stats", review=figures, errors=len(log.recent(page.settings.paths.log)))


def _keys(page: Page) -> set[str] | None:
    return None if page.project == ALL else injection_log.keys_of(page.db, int(page.project))


def _points(session: session_reports.Session) -> list[Markup]:
    points = journal_reports.points(session)
    return [Markup(MARKDOWN.renderInline(point.removeprefix("- "))) for point in points]
