"""Read the TypeScript MemLite's database as our records."""

import json
from collections.abc import Callable, Iterator
from sqlite3 import Connection
from typing import Any

from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.kinds import FACT_TYPES

COLUMNS = (
    "rowid, id, timestamp, exchange_core, specific_context, raw_content, metadata, "
    "importance_score, access_count, decay_rate, last_accessed"
)


def is_one(db: Connection) -> bool:
    names = {name for (name,) in db.execute("select name from pragma_table_info('exchanges')")}
    return names >= set(COLUMNS.split(", ")[1:])


def read(db: Connection, project_id: Callable[[str], str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """It served its memories everywhere, so they are global unless they name a project here."""
    db.text_factory = lambda data: data.decode(errors="replace")
    for number, key, timestamp, *texts, metadata, importance, uses, decay, last_use in db.execute(
        f"select {COLUMNS} from exchanges order by timestamp"
    ):
        core, context, raw = (text if isinstance(text, str) else "" for text in texts)
        about = _object(metadata)
        fields = {
            "id": short_id(f"typescript/{key}"),
            "timestamp": timestamp,
            "project": "",
            "project_id": project_id(str(about.get("project") or "")),
            "exchange_core": "",
            "files": [],
            "importance_score": importance,
            "access_count": uses,
            "decay_rate": decay,
            "last_accessed": last_use if uses else None,
        }
        fields |= (
            _saved(about, core, raw or context)
            if "obs_type" in about
            else _captured(key, core, context, raw)
        )
        yield number, {name: value for name, value in fields.items() if value is not None}


def _saved(about: dict[str, Any], title: str, text: str) -> dict[str, Any]:
    return {
        "kind": "fact",
        "fact_type": kind if (kind := str(about["obs_type"])) in FACT_TYPES else "insight",
        "said_by": "assistant",
        "session_id": "",
        "edited": True,
        "prompt": "" if text.startswith(title) else title,
        "response": text or title,
    }


def _captured(key: object, core: str, context: str, raw: str) -> dict[str, Any]:
    """Without the raw text, its core is the prompt's line and the start of the answer."""
    prompt, _, response = (raw or core).partition("\n")
    if not raw and context not in core:
        response = (
            context if context.startswith(response.rstrip(".…")) else f"{response}\n{context}"
        )
    return {
        "session_id": f"typescript-{short_id(str(key))}",
        "prompt": prompt,
        "response": response.strip(),
    }


def _object(text: object) -> dict[str, Any]:
    try:
        value = json.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
