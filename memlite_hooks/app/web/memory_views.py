"""The pages that list memories, and those about one."""

from itertools import islice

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
NEIGHBOURS, SUGGESTED_TAGS = 3, 30


def listing(page: Page) -> Response:
    given = {
        name: page.given.get(name, "") for name in ("q", "kind", "tag", "entity", "since", "until")
    }
    hits, problem = [], ""
    try:
        since, until = moments.period(given["since"], given["until"])
        optional = {name: given[name] or None for name in ("kind", "tag", "entity")}
        wanted = Filter(
            page.scope,
            kind=optional["kind"],
            tag=optional["tag"],
            entity=optional["entity"],
            since=since,
            until=until,
        )
        hits = search.search(
            page.db, given["q"], wanted, PAGE_SIZE + 1, page.access.settings, page.offset(PAGE_SIZE)
        )
    except InputError as error:
        problem = str(error)
    tags = statistics.tally(page.db, "tag", page.scope, SUGGESTED_TAGS)
    return page.paged(
        "memories", hits, PAGE_SIZE, given=given, kinds=KINDS, tags=tags, problem=problem
    )


def facts(page: Page) -> Response:
    chosen, with_history = page.given.get("type", ""), bool(page.given.get("history"))
    wanted = Filter(
        page.scope,
        kind="fact",
        fact_types=[chosen] if chosen else None,
        without_duplicates=True,
        without_superseded=not with_history,
    )
    start = page.offset(PAGE_SIZE)
    found = islice(selection.newest_first(page.db, wanted), start, start + PAGE_SIZE + 1)
    counts = statistics.tally(page.db, "fact", page.scope)
    return page.paged(
        "facts",
        [knowledge.with_sources(page.db, fact) for fact in found],
        PAGE_SIZE,
        types={name: plural for name, plural in FACT_TYPES.items() if name in counts},
        chosen=chosen,
        with_history=with_history,
    )


def one(page: Page) -> Response:
    db, memory = page.db, named(page)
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
        response.background = BackgroundTask(
            finding.record_opened, page.access.settings, [memory], page.now
        )
    return response


def edit_form(page: Page, problem: str = "") -> Response:
    memory = named(page)
    values = {
        "title": memory.prompt,
        "text": memory.response,
        "importance": memory.importance_score,
        "type": memory.fact_type,
    }
    return page.render(
        "edit",
        400 if problem else 200,
        memory=memory,
        values=values | page.form,
        types=FACT_TYPES,
        problem=problem,
    )


def forget_form(page: Page) -> Response:
    memory = named(page)
    plan = forgetting.plan(page.db, page.access.settings, Filter(ids=[memory.id]))
    return page.render("forget", memory=memory, plan=plan)


def named(page: Page) -> MemoryRecord:
    if memory := memories.with_id(page.db, page.id):
        return memory
    raise NotFound("No memory has this id. It may have been forgotten.")
