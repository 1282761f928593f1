"""The tools of `--tools notes`, which keep memory as Markdown files."""

import os

from pydantic import Field

from memlite_hooks.app.access import Access
from memlite_hooks.app.mcp.tools import REPLY_TOKENS, Arguments, Reply, Tool
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.base.text.unicode import clean
from memlite_hooks.memory.notes import editing, syncing
from memlite_hooks.memory.reports.markdown import fenced
from memlite_hooks.recall import search
from memlite_hooks.recall.lines import inert
from memlite_hooks.store.selection import Filter

MOST_RESULTS = 40


class Search(Arguments):
    query: str = Field(min_length=1)
    max_results: int = Field(6, alias="maxResults", ge=1, le=MOST_RESULTS)
    min_score: float = Field(0.15, alias="minScore", ge=0, le=1)


def memory_search(access: Access, given: Search) -> Reply:
    workspace = access.workspace
    if not access.is_paused() and (
        any(workspace.notes()) or os.path.exists(access.settings.db_path)
    ):
        with access.writing() as db:
            syncing.sync(db, access.settings, workspace)
    with access.reading() as db:
        own = access.scope(db)
        hits = search.search(
            db, clean(given.query), Filter(own, kind="note"), given.max_results, access.settings
        )
    hits = [hit for hit in hits if hit.score >= given.min_score]
    rows = [
        f"{inert(_place(access, note))} (score {score:.2f})\n{fenced(note.response)}"
        for note, _, score in hits
    ]
    results = [
        {
            "path": m.files[0],
            "project": m.project,
            "startLine": m.first_line,
            "endLine": m.last_line,
            "score": round(score, 2),
            "text": m.response,
        }
        for m, _, score in hits
    ]
    return Reply(
        "\n\n".join(rows) or "No note matches. Try other words, or a lower minScore.",
        {"results": results},
    )


def _place(access: Access, note: MemoryRecord) -> str:
    is_elsewhere = not access.project and note.project != "global"
    return (
        note.location + f" in project {note.project}, which memory_get cannot read" * is_elsewhere
    )


class ByPath(Arguments):
    path: str


class Get(ByPath):
    first: int = Field(1, alias="from", ge=1)
    lines: int | None = Field(None, ge=1)


def memory_get(access: Access, given: Get) -> Reply:
    every = editing.lines_of(access.workspace, _path(given))
    if given.first > len(every):
        raise InputError(f"The note has {len(every)} lines. Pass a smaller `from`.")
    shown: list[str] = []
    room = float(REPLY_TOKENS)
    for line in every[given.first - 1 :][: given.lines]:
        if (room := room - count_tokens(line) - 1) < 0 and shown:
            break
        shown.append(shorten(line, REPLY_TOKENS))
    last, text = given.first + len(shown) - 1, "\n".join(shown)
    more = f"\n[Cut short. Pass from={last + 1} for the rest.]" * (room < 0 and last < len(every))
    place = {
        "path": _path(given),
        "startLine": given.first,
        "endLine": last,
        "totalLines": len(every),
    }
    return Reply(text + more, place | {"text": text})


class Store(ByPath):
    content: str


def memory_store(access: Access, given: Store) -> Reply:
    access.refuse_if_paused()
    access.workspace.locate(path := _path(given))
    with access.writing() as db:
        masked = editing.store(db, access.settings, access.workspace, path, given.content)
    return Reply(
        f"Stored {path}." + " Sensitive text was masked." * masked, {"path": path, "masked": masked}
    )


def memory_delete(access: Access, given: ByPath) -> Reply:
    with access.writing() as db:
        editing.delete(db, access.settings, access.workspace, path := _path(given))
    return Reply(f"Deleted {path}.", {"path": path})


def _path(given: ByPath) -> str:
    return given.path.removeprefix("./")


TOOLS = [
    Tool(
        "memory_search",
        "Search the notes (MEMORY.md and memory/*.md). Scores run from 0 to 1.",
        Search,
        memory_search,
    ),
    Tool("memory_get", "Read a note, or some lines of it, counted from 1.", Get, memory_get),
    Tool(
        "memory_store",
        "Create or replace MEMORY.md or memory/NAME.md.",
        Store,
        memory_store,
        "destroys",
    ),
    Tool("memory_delete", "Delete a note.", ByPath, memory_delete, "destroys"),
]
