import anyio
import httpx2
import pytest

from memlite_hooks.app.mcp.users import Pool
from tests.support.machine import ANSWER, QUESTION
from tests.support.servers import connect, serving

USERS = [
    "+5511999990000",
    "5511999990000",
    "../x",
    "/",
    "Kim",
    "kim",
    "é",
    "e\u0301",
    "a\0b",
    "default",
]


@pytest.mark.anyio
async def test_users_neither_escape_nor_meet(machine):
    machine.remember((QUESTION, ANSWER))
    (shared := machine.root / "operator").mkdir()
    (shared / "locker.md").write_text("The operator's locker is number 99.")
    machine.configure(f"note_folders = ['{shared}']")
    folder = machine.root / "deep" / "users"

    async def one_user(number, user):
        await tools.text("save_memory", userId=user, text=f"My locker is number {number}")
        await tools.text("memory_store", userId=user, path="MEMORY.md", content=f"Locker {number}.")

    async with connect(machine, "--users", folder, "--tools", "all", transport="http") as tools:
        assert await tools.ids("search", userId="stranger") == []
        assert list(folder.iterdir()) == []
        async with anyio.create_task_group() as group:
            for number, user in enumerate(USERS):
                group.start_soon(one_user, number, user)
        for number, user in enumerate(USERS):
            found = (await tools.json("search", userId=user, query="locker invoice"))["results"]
            assert {c["exchange_core"] for c in found} == {
                f"My locker is number {number}",
                f"Locker {number}.",
            }
            assert (
                await tools.text("memory_get", userId=user, path="MEMORY.md") == f"Locker {number}."
            )
        assert await tools.ids("search") == await tools.ids("search", userId="default")
        await tools.text("get_observations", fails=True, userId="Kim", ids=[found[0]["id"]])
        assert "1 to 256" in await tools.text("search", fails=True, userId="")
    assert [path.name for path in folder.parent.iterdir()] == ["users"]
    assert len({path.name.lower() for path in folder.iterdir()}) == len(USERS)
    assert {path.stat().st_mode & 0o077 for path in folder.rglob("*")} == {0}


def test_the_pool_closes_the_stores_used_longest_ago(machine):
    pool = Pool(str(machine.root / "users"), machine.settings, size=3)
    for user in [*range(8), *range(8)]:
        with pool.enter(user) as access, access.writing():
            pass
    assert len(list((machine.root / "users").glob("*/memories.db"))) == 8
    assert len(list((machine.root / "users").glob("*/memories.db-wal"))) == 3


def test_http_needs_the_token_and_a_known_host_and_origin(machine):
    token = "t" * 20
    with serving(
        machine, "mcp", "--http", "--allow-host", "memory.test", MEMLITE_MCP_TOKEN=token
    ) as address:

        def status(**headers):
            usual = {
                "Authorization": f"Bearer {token}",
                "Accept": "application/json, text/event-stream",
            }
            request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
            return httpx2.post(
                address, json=request, headers=usual | headers, trust_env=False, timeout=60
            ).status_code

        assert address.startswith("http://127.0.0.1:")
        assert (
            status()
            == status(Host="memory.test:80")
            == status(Origin="http://localhost:5678")
            == 200
        )
        assert status(Authorization="") == status(Authorization=f"Bearer {token}x") == 401
        assert (status(Host="other.test"), status(Origin="https://other.test")) == (421, 403)
        port = address.rpartition(":")[2].partition("/")[0]
        assert "--port" in machine.run("mcp", "--http", "--port", port, status=1).stderr
    assert "16 or more" in machine.run("mcp", "--http", status=1, MEMLITE_MCP_TOKEN="short").stderr
