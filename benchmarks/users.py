"""Many users at once over HTTP on loopback: errors, cross-talk, and speed against one user."""

import argparse
import json
import re
import secrets
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median, quantiles

import anyio
import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

TOKEN = secrets.token_hex(16)
ROUNDS = 5


async def one_user(address: str, number: int, seconds: list[float], faults: Counter[str]) -> None:
    headers = {"Authorization": f"Bearer {TOKEN}"}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
        Client(streamable_http_client(address, http_client=http)) as client,
    ):
        for turn in range(ROUNDS):
            text = f"Parcel {turn} for customer{number}x left the depot."
            for tool, arguments in (
                ("save_memory", {"text": text, "obs_type": "change"}),
                ("memory_store", {"path": f"memory/{turn}.md", "content": text}),
                ("search", {"query": "parcel depot"}),
                ("memory_search", {"query": "parcel depot"}),
                ("memory_get", {"path": f"memory/{turn}.md"}),
            ):
                started = time.perf_counter()
                result = await client.call_tool(tool, arguments | {"userId": f"+55{number}"})
                seconds.append(time.perf_counter() - started)
                named = set(re.findall(r"customer(\d+)x", reply := result.content[0].text))
                faults["errors"] += bool(result.is_error)
                faults["cross_talk"] += bool(named - {str(number)})
                faults["missing"] += (
                    tool not in ("save_memory", "memory_store") and text not in reply
                )


async def measure(address: str, users: int) -> dict[str, float]:
    faults: Counter[str] = Counter()
    alone: list[float] = []
    together: list[float] = []
    await one_user(address, users + 1, [], faults)  # loads the model
    await one_user(address, users, alone, faults)
    started = time.perf_counter()
    async with anyio.create_task_group() as group:
        for number in range(users):
            group.start_soon(one_user, address, number, together, faults)
    rate = len(together) / (time.perf_counter() - started)
    return {
        "calls": len(together),
        **faults,
        "throughput_x": round(rate * sum(alone) / len(alone), 2),
        "calls_per_s": round(rate),
        "alone_median_ms": round(median(alone) * 1000),
        "median_ms": round(median(together) * 1000),
        "p95_ms": round(quantiles(together, n=20)[-1] * 1000),
        "p95_x": round(quantiles(together, n=20)[-1] / median(alone)),
        "slowest_ms": round(max(together) * 1000),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=50)
    count = parser.parse_args().users
    with tempfile.TemporaryDirectory() as home:
        command = [str(Path(sys.executable).with_name("memlite")), "mcp", "--http", "--port", "0"]
        command += ["--tools", "all", "--users", f"{home}/users"]
        env = {"HOME": home, "MEMLITE_MCP_TOKEN": TOKEN}
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
            try:
                print(json.dumps(anyio.run(measure, server.stdout.readline().strip(), count)))
            finally:
                server.terminate()
