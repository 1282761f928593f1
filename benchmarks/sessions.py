"""Real sessions with their tool calls, written out as the transcripts that Claude Code keeps.

DIR/sessions/NAME.jsonl has one exchange a line. docs/benchmarks.md gives the fields.
"""

import json
import re
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.data import Row
from memlite_hooks.agents import registry
from memlite_hooks.base.records import Exchange

ANSWER = r'"="(.*?)"(?=, "|\. You can|\. Read the| user notes| selected |\.?$)'
FEEDBACK = "the user said:\n"


def by_session(history: Sequence[Row]) -> dict[str, list[Row]]:
    sessions = defaultdict(list)
    for row in history:
        sessions[row["session"]].append(row)
    return sessions


def tool_input(step: Row, project: Path) -> Row:
    given = step["input"] if isinstance(step["input"], dict) else {}
    path = given.get("file_path")
    return {**given, "file_path": str(project / path)} if path else given


def seconds_of(row: Row) -> float:
    return datetime.fromisoformat(row["time"]).timestamp()


def exchanges(history: Sequence[Row], project: Path, scratch: Path) -> Iterator[Exchange]:
    """Read each row back as the adapter does. Its turn's key is the row's id."""
    for session, rows in by_session(history).items():
        records, parent = [], None
        for row in rows:
            moment = datetime.fromtimestamp(seconds_of(row), UTC).isoformat()
            place = {"sessionId": session, "cwd": str(project), "timestamp": moment}
            place["gitBranch"] = row.get("branch") or "main"
            for record in _records(row, project):
                records.append({**record, **place, "uuid": str(uuid.uuid4()), "parentUuid": parent})
                parent = records[-1]["uuid"]
        path = scratch / f"{time.time_ns()}.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        turns = registry.DEFAULT.history.transcript(str(path)).turns()
        yield from (turn.exchange() for turn in turns if turn.has_content)


def _records(row: Row, project: Path) -> Iterator[Row]:
    yield _message("user", row["prompt"], promptId=row["id"], origin={"kind": "human"})
    for step in row["steps"]:
        if "tool" not in step:
            yield _message("assistant", [{"type": "text", "text": step["text"]}])
            continue
        call, result = uuid.uuid4().hex, step.get("result") or ""
        use = {"id": call, "name": step["tool"], "input": tool_input(step, project)}
        yield _message("assistant", [{"type": "tool_use", **use}])
        block = {"tool_use_id": call, "content": result, "is_error": bool(step.get("error"))}
        yield _message("user", [{"type": "tool_result", **block}], **_details(step, result))


def _details(step: Row, result: str) -> Row:
    if step.get("error"):
        feedback = result.partition(FEEDBACK)[2].split("\n\nNote: ")[0]
        return {"userFeedback": feedback} if feedback else {}
    if step["tool"] != "AskUserQuestion":
        return {}
    asked = (question["question"] for question in step["input"].get("questions", []))
    found = {text: re.search(re.escape(text) + ANSWER, result, re.DOTALL) for text in asked}
    return {"toolUseResult": {"answers": {text: m[1] for text, m in found.items() if m}}}


def _message(role: str, content: object, **fields: object) -> Row:
    return {"type": role, "message": {"role": role, "content": content}, **fields}
