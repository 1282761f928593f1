"""The pages that list memories, and those about one."""

from starlette.background import BackgroundTask
from starlette.responses import Response

from memlite_hooks.app.web import charts
from memlite_hooks.app.web.page import NotFound, Page
from memlite_hooks.base import moments
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.kinds import FACT_TYPES
from memlite_hooks.memory.curation import finding, forgetting
from memlite_hooks.memory.reports import knowledge, timeline
from memlite_hooks.recall import search
from memlite_hooks.store import memories, selection, statistics
from memlite_hooks.store.selection import Filter

PAGE_SIZE = 25
KINDS = {"": "Any kind", "episode": "Exchanges", "fact": "Facts", "note": "Notes"}
SEARCH_FIELDS = ("q", "kind", "agent", "tag", "entity", "since", "until")
NEIGHBOURS, SUGGESTED_TAGS = 3, 30


def listing(page: Page) -> Response:
    given = {name: page.given.get(name, "") for name in SEARCH_FIELDS}
    hits = []
    problem = ""
    try:
        since, until = moments.period(given["since"], given["until"])
        kind, agent, tag, entity = (given[n] or None for n in ("kind", "agent", "tag", "entity"))
        wanted = Filter(
            page.scope, kind=kind, agent=agent, tag=tag, entity=entity, since=since, until=until
        )
        start = page.offset(PAGE_SIZE)
        hits = search.search(page.db, given["q"], wanted, PAGE_SIZE + 1, page.settings, start)
    except InputError as error:
        problem = str(error)
    tags = statistics.tally(page.db, "tag", page.scope, SUGGESTED_TAGS)
    return page.paged(
        "memories", hits, PAGE_SIZE, given=given, kinds=KINDS, tags=tags, problem=problem
    )


def facts(page: Page) -> Response:
    chosen = page.given.get("type", "")
    with_history = bool(page.given.get("history"))
    wanted = Filter(
        page.scope,
        kind="fact",
        fact_types=[chosen] if chosen else None,
        without_duplicates=True,
        without_superseded=not with_history,
    )
    found = page.window(selection.newest_first(page.db, wanted), PAGE_SIZE)
    items = [knowledge.with_sources(page.db, fact) for fact in found]
    counts = statistics.tally(page.db, "fact", page.scope)
    types = {name: plural for name, plural in FACT_TYPES.items() if name in counts}
    return page.paged(
        "facts", items, PAGE_SIZE, types=types, chosen=chosen, with_history=with_history
    )


def one(page: Page) -> Response:
    db = page.db
    memory = named(page)
    response = page.render(
        "memory",
        memory=memory,
        curve=charts.forgetting_curve(memory, page.now),
        source=memories.with_id(db, memory.source),
        facts=memories.pointing_at(db, "source", memory.id),
        history=knowledge.history(db, memory),
        copies=memories.pointing_at(db, "duplicate_of", memory.id),
        neighbours=timeline.around(db, memory, NEIGHBOURS, NEIGHBOURS) if memory.session_id else [],
    )
    # Once in a run, as every pin or edit comes back to this page.
    if memory.id not in page.opened:
        page.opened.add(memory.id)
        task = BackgroundTask(finding.record_opened, page.settings, [memory], page.now)
        response.background = task
    return response


def edit_form(page: Page, problem: str = "") -> Response:
    memory = named(page)
    values = {
        "title": memory.prompt,
        "text": memory.response,
        "importance": memory.importance_score,
        "type": memory.fact_type,
        **page.form,
    }
    status = 400 if problem else 200
    return page.render(
        "edit", status, memory=memory, values=values, types=FACT_TYPES, problem=problem
    )


def forget_form(page: Page) -> Response:
    memory = named(page)
    plan = forgetting.plan(page.db, page.settings, Filter(ids=[memory.id]))
    return page.render("forget", memory=memory, plan=plan)


def named(page: Page) -> MemoryRecord:
    if memory := memories.with_id(page.db, page.id):
        return memory
    raise NotFound("No memory has this id. It may have been forgotten.")
