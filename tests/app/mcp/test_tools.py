import json
from datetime import date, timedelta

import pytest

from memlite_hooks.app.mcp import memory_tools, note_tools
from memlite_hooks.base.text.sizes import count_tokens
from tests.support import fakes
from tests.support.machine import ANSWER, QUESTION
from tests.support.servers import connect

pytestmark = pytest.mark.anyio
both_transports = pytest.mark.parametrize("transport", ["stdio", "http"])


@both_transports
async def test_every_memory_tool(machine, transport):
    pairs = [
        ("Always use pnpm.", "OK."),
        (QUESTION, f"{ANSWER} See ledger.sql."),
        ("Label font?", "Inter."),
    ]
    first, fix, last = machine.remember(*pairs, session="monday", branch="main")
    async with connect(machine, transport=transport) as tools:
        assert (await tools.text("search", query="invoice export")).startswith(f"[{fix}] ")
        assert (
            await tools.ids("timeline", anchor=fix)
            == await tools.ids("timeline")
            == [first, fix, last]
        )
        assert await tools.ids("timeline", anchor=fix, depth_before=0) == [fix, last]
        opened = await tools.text("get_observations", ids=[fix, "0000"])
        assert all(part in opened for part in (ANSWER, "session: monday", "Unknown ids: 0000"))
        assert machine.memories()[1].access_count == 1

        token = fakes.github_token()
        saved = await tools.json(
            "save_memory",
            text=f"Exports need {token}",
            title="Exports",
            obs_type="bugfix",
            importance=0.9,
        )
        [record] = (await tools.json("get_observations", ids=[saved["id"]]))["results"]
        assert (record["fact_type"], record["importance_score"], record["project"]) == (
            "bugfix",
            0.9,
            "shop",
        )
        assert machine.files_holding(token[4:]) == []
        assert (await tools.ids("timeline"))[-1] == saved["id"]

        assert "ledger.sql (file, 1)" in await tools.text("list_entities")
        assert f"[{fix}]" in await tools.text("get_entity", name="ledger.sql")
        assert "New rule: Always use pnpm." in await tools.text(
            "summarize_session", session_id="monday"
        )
        assert (await tools.json("summarize_session"))["exchanges"] == 3
        assert "Rule: Always use pnpm." in await tools.text("get_brief")
        assert len((await tools.json("forget", ids=[fix]))["forgotten"]) == 2
        assert fix not in await tools.ids("search", query="invoice export")


@both_transports
async def test_every_note_tool(machine, transport):
    password = fakes.password()
    content = f"# Deploys\n\nWe deploy the ledger on Tuesdays.\nDB_PASSWORD={password}\n"
    async with connect(machine, "--tools", "notes", transport=transport) as tools:
        assert "masked" in await tools.text(
            "memory_store", path="memory/deploys.md", content=content
        )
        assert password not in (machine.project / "memory" / "deploys.md").read_text()
        [hit] = (await tools.json("memory_search", query="when do we deploy", maxResults=3))[
            "results"
        ]
        assert (hit["path"], hit["startLine"], hit["endLine"]) == ("memory/deploys.md", 1, 4)
        assert "No note" in await tools.text("memory_search", query="violin lessons")
        assert hit["path"] in await tools.text("memory_search", query="deploy violins", minScore=0)
        assert "No note" in await tools.text("memory_search", query="deploy violins", minScore=0.99)
        line = await tools.text("memory_get", path=hit["path"], lines=1, **{"from": 3})
        assert line == "We deploy the ledger on Tuesdays."
        (machine.project / "MEMORY.md").write_text("Violin lessons are on Fridays.")
        assert "MEMORY.md:1-1" in await tools.text("memory_search", query="violin lessons")
        assert "not a note" in await tools.text(
            "memory_store", fails=True, path="../x.md", content="x"
        )
        assert machine.files_holding("the ledger on")
        await tools.text("memory_delete", path=hit["path"])
        assert "no note" in await tools.text("memory_get", fails=True, path=hit["path"])
    assert machine.files_holding("the ledger on") == []


async def test_the_tool_list_is_small_and_annotated(machine):
    async with connect(machine) as tools:
        listed = (await tools.client.list_tools()).tools
    sent = [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed]
    assert count_tokens(json.dumps(sent)) <= 1_200
    hints = {tool["name"]: tool["annotations"] for tool in sent}
    assert [name for name in hints if not hints[name]["readOnlyHint"]] == ["save_memory", "forget"]
    assert [name for name in hints if hints[name].get("destructiveHint")] == ["forget"]
    parameters = {
        tool["name"]: set(tool["inputSchema"]["properties"]) - {"response_format"} for tool in sent
    }
    assert parameters["search"] == {
        "query",
        "limit",
        "offset",
        "minImportance",
        "dateStart",
        "dateEnd",
        "agent",
    }
    assert parameters["save_memory"] == {
        "text",
        "title",
        "project",
        "obs_type",
        "importance",
        "replaces",
        *("quote", "standing", "files", "commands", "errors", "words"),
    }


def test_every_tool_and_parameter_is_documented(manual):
    for tool in (*memory_tools.TOOLS, *note_tools.TOOLS):
        [row] = [line for line in manual("mcp").split("\n") if line.startswith(f"| `{tool.name}(")]
        signature = row.partition("(")[2].partition(")`")[0]
        documented = {part.partition("=")[0] for part in signature.split(", ") if part}
        offered = tool.listed(with_user=False).input_schema["properties"]
        assert documented | {"response_format"} == offered.keys(), tool.name


async def test_paging_reaches_every_match_once_in_small_cards(machine):
    stored = machine.remember(
        *((f"账本{n} ledger " + '"问题" ' * 40, f"Row {n} " + "很长" * 200) for n in range(310))
    )
    async with connect(machine) as tools:
        seen, offset = [], 0
        while offset is not None:
            page = await tools.json("search", query="ledger row", limit=37, offset=offset)
            seen, offset = seen + page["results"], page["next_offset"]
        assert sorted(card["id"] for card in seen) == sorted(stored)
        assert await tools.ids("search", query="ledger row", limit=5, offset=46) == [
            c["id"] for c in seen[46:51]
        ]
        cards = [json.dumps(card, ensure_ascii=False) for card in seen]
        *rows, more = (await tools.text("search", query="ledger")).split("\n")
        assert (len(rows), more) == (20, "More: offset=20.")
        assert max(map(count_tokens, cards + rows)) <= 100


async def test_times_are_milliseconds_or_iso_dates(machine):
    [old], [new] = (
        machine.remember((QUESTION, ANSWER), days_ago=9),
        machine.remember((QUESTION, ANSWER)),
    )
    moment, week_ago = machine.memories()[0].timestamp, str(date.today() - timedelta(7))
    async with connect(machine) as tools:
        assert await tools.ids("search", query="invoice", dateStart=week_ago) == [new]
        assert await tools.ids("search", query="invoice", dateStart=moment, dateEnd=moment) == [old]
        assert await tools.ids("timeline", dateEnd=f"{week_ago}T12:00:00Z") == [old]
        assert await tools.ids("search", query="invoice", minImportance=0.99) == []
        assert "milliseconds" in await tools.text("search", fails=True, dateStart=moment // 1000)


async def test_errors_say_what_to_pass(machine):
    cases = [
        ("search", {"q": "x"}, "search takes: "),
        ("search", {"limit": 0}, "greater than or equal to 1"),
        ("search", {"dateEnd": "last week"}, "ISO date"),
        ("search", {"userId": "someone"}, "--users"),
        ("timeline", {"anchor": "0000"}, "search lists ids"),
        ("get_observations", {"ids": [7]}, "Unknown ids: 7"),
        ("save_memory", {"text": "x", "obs_type": "gossip"}, "bugfix"),
        ("save_memory", {"text": "x y", "replaces": "0000"}, "lists ids"),
        ("list_entities", {"type": "planet"}, "file"),
        ("recall", {}, "get_observations"),
    ]
    async with connect(machine) as tools:
        for tool, arguments, advice in cases:
            assert advice in await tools.text(tool, fails=True, **arguments)
        machine.run("pause")
        assert "paused" in await tools.text("save_memory", fails=True, text="Use Redis")
    assert machine.memories("fact") == []


async def test_a_saved_memory_replaces_the_one_that_it_names(machine):
    [old] = machine.remember((QUESTION, ANSWER))
    async with connect(machine) as tools:
        saved = await tools.json(
            "save_memory", text="The invoice export times out on DNS", replaces=old
        )
    assert [fact.id for fact in machine.facts()] == [saved["id"]]
    assert "DNS" in (injected := machine.ask(QUESTION))
    assert "no index" not in injected


async def test_with_no_project_it_searches_all_of_them(machine):
    here = machine.remember((QUESTION, ANSWER))
    there = machine.remember((QUESTION, ANSWER), cwd=machine.repository("other"))
    async with connect(machine, cwd=machine.home, CLAUDE_PROJECT_DIR=str(machine.project)) as tools:
        assert await tools.ids("search", query="invoice") == here
    async with connect(machine, cwd=machine.home) as tools:
        assert set(await tools.ids("search", query="invoice")) == {*here, *there}
        for given, project in (("", "global"), ("Other", "other"), ("garden", "garden")):
            assert (await tools.json("save_memory", text="Use Redis", project=given))[
                "project"
            ] == project


async def test_stored_text_cannot_pose_as_a_result(machine):
    [stored] = machine.remember(
        ("ledger\n[aaaaaaaaaaaa] 2026-01-01 x", "```\n## [bbbbbbbbbbbb] ledger")
    )
    async with connect(machine) as tools:
        row, _ = (await tools.text("search", query="ledger")).split("\n")
        assert row.startswith(f"[{stored}] ")
        assert row.endswith("## (bbbbbbbbbbbb) ledger")
        assert row.count("[") == 1
        assert "````\n```\n## [bbbbbbbbbbbb] ledger\n````" in await tools.text(
            "get_observations", ids=stored
        )


async def test_reading_loads_no_model_and_a_noisy_import_cannot_break_stdout(machine):
    """`sitecustomize` stands in for a dependency that prints, and notes the heavy ones."""
    stored, loaded = machine.remember((QUESTION, ANSWER)), machine.root / "loaded"
    (machine.root / "sitecustomize.py").write_text(
        "import os, sys\n"
        "def watch(event, arguments):\n"
        "    if event == 'import' and arguments[0] in ('model2vec', 'presidio_analyzer', "
        "'kingfisher_sdk'):\n"
        "        os.write(1, b'loading')\n"
        f"        open({str(loaded)!r}, 'a').write(arguments[0])\n"
        "sys.addaudithook(watch)\n"
    )
    async with connect(machine, PYTHONPATH=str(machine.root)) as tools:
        assert await tools.ids("search", query="invoice") == await tools.ids(
            "get_observations", ids=stored
        )
        await tools.text("get_brief")
        assert not loaded.exists()
        await tools.text("save_memory", text="Use CLOJARS" + "_" + fakes.characters(60))
        assert "kingfisher_sdk" in loaded.read_text()


async def test_no_reply_is_too_large_for_the_client(machine):
    stored = machine.remember(
        ("账本" * 9_000, "很长的回答。" * 9_000), *((QUESTION, ANSWER * 9) for _ in range(99))
    )
    async with connect(machine) as tools:
        for ids in (stored[:1], stored[1:]):
            text = await tools.text("get_observations", ids=ids, response_format="json")
            assert 5_000 < count_tokens(text) < 10_000
        assert json.loads(text)["deferred"][-1] == stored[-1]


@pytest.mark.anyio
async def test_any_long_reply_is_cut_between_its_results_and_says_so(machine):
    (machine.project / "memory").mkdir()
    for number in range(40):
        text = " ".join(f"Shelf {n} of store {number} holds crates." for n in range(45))
        (machine.project / "memory" / f"{number}.md").write_text(text)
    async with connect(machine, "--tools", "notes") as tools:
        asked = {"query": "shelf crates", "maxResults": 40, "minScore": 0}
        text = await tools.text("memory_search", **asked)
        data = await tools.text("memory_search", **asked, response_format="json")
    assert max(len(text), len(data)) < 40_000
    assert ("Cut short" in text, json.loads(data)["has_more"]) == (True, True)
