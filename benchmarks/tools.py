"""What the MCP tools cost in tokens: searching and then opening, against opening everything."""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from benchmarks.data import Stores
from memlite_hooks.app.access import Access
from memlite_hooks.app.mcp import memory_tools
from memlite_hooks.base.text.sizes import count_tokens

RESULTS, OPENED = 20, 3


def main(data: Path) -> None:
    listed = [t.listed(with_user=False) for t in memory_tools.TOOLS]
    sent = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in listed])
    tools, figures = {tool.name: tool for tool in memory_tools.TOOLS}, defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, patch.object(memory_tools, "REPLY_TOKENS", 10**9):
        stores = Stores(Path(folder))
        for question in [q for q in stores.questions(data) if q.label["relevant"]]:
            access, query = (
                Access(stores.settings, question.project),
                {"query": question.label["prompt"], "limit": RESULTS},
            )
            cards = count_tokens(tools["search"].call(access, query))
            page = json.loads(tools["search"].call(access, query | {"response_format": "json"}))
            ids = [card["id"] for card in page["results"]]
            few, every = (
                count_tokens(tools["get_observations"].call(access, {"ids": some}))
                for some in (ids[:OPENED], ids)
            )
            figures["per card"].append(cards / len(ids))
            figures[f"search, then open {OPENED}"].append(cards + few)
            figures[f"open all {RESULTS}"].append(every)
    print(
        {"tool list": round(count_tokens(sent))} | {k: round(mean(v)) for k, v in figures.items()}
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds histories/ and labels/")
    main(**vars(parser.parse_args()))
