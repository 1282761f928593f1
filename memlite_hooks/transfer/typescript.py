"""Read the TypeScript MemLite's database as our records."""

import json
from collections.abc import Callable, Iterator
from sqlite3 import Connection
from typing import Any

from sqlite_utils import Database

from memlite_hooks.base.text.ids import short_id
from memlite_hooks.base.text.kinds import FACT_TYPES

COLUMNS = frozenset(
    """id timestamp exchange_core specific_context raw_content metadata importance_score
    access_count decay_rate last_accessed""".split()
)
SAME_FIELDS = ("timestamp", "importance_score", "access_count", "decay_rate")


def is_one(db: Connection) -> bool:
    return COLUMNS.issubset(Database(db, execute_plugins=False).table("exchanges").columns_dict)


def read(db: Connection, project_id: Callable[[str], str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Yield each row's place, and its fields as a memory.

    That tool served its memories everywhere, so they are global unless they name a project here.
    """
    db.text_factory = lambda data: data.decode(errors="replace")
    table = Database(db, execute_plugins=False).table("exchanges")
    for row in table.rows_where(select="rowid as number, *", order_by="timestamp"):
        texts = (row["exchange_core"], row["specific_context"], row["raw_content"])
        core, context, raw = (text if isinstance(text, str) else "" for text in texts)
        about = _object(row["metadata"])
        fields = {
            "id": short_id(f"typescript/{row['id']}"),
            "project": "",
            "project_id": project_id(str(about.get("project") or "")),
            "exchange_core": "",
            "files": [],
            "last_accessed": row["last_accessed"] if row["access_count"] else None,
            **{name: row[name] for name in SAME_FIELDS},
        }
        if "obs_type" in about:
            fields |= _saved(str(about["obs_type"]), core, raw or context)
        else:
            fields |= _captured(row["id"], core, context, raw)
        yield f"row {row['number']}", {k: v for k, v in fields.items() if v is not None}


def _saved(kind: str, title: str, text: str) -> dict[str, Any]:
    return {
        "kind": "fact",
        "fact_type": kind if kind in FACT_TYPES else "insight",
        "said_by": "assistant",
        "session_id": "",
        "edited": True,
        "prompt": "" if text.startswith(title) else title,
        "response": text or title,
    }


def _captured(key: object, core: str, context: str, raw: str) -> dict[str, Any]:
    """Make an exchange's fields. Without raw text, the core has the prompt and answer's start."""
    prompt, _, response = (raw or core).partition("\n")
    if not raw and context not in core:
        has_start = context.startswith(response.rstrip(".…"))
        response = context if has_start else f"{response}\n{context}"
    session_id = f"typescript-{short_id(str(key))}"
    return {"session_id": session_id, "prompt": prompt, "response": response.strip()}


def _object(text: object) -> dict[str, Any]:
    try:
        value = json.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
