"""What OpenCode's tool calls add to a turn."""

import os
from collections.abc import Iterator

from memlite_hooks.agents import dialogs, injected, patches, turns
from memlite_hooks.agents.events import as_object, as_text, objects
from memlite_hooks.agents.records import label
from memlite_hooks.agents.turns import Part
from memlite_hooks.base.jsonl import Record

REFUSED = "to use this specific tool call with the following feedback: "


def parts_of(call: Record, folder: str) -> Iterator[Part]:
    tool, state = as_text(call.get("tool")), as_object(call.get("state"))
    given, details = as_object(state.get("input")), as_object(state.get("metadata"))
    command, path = as_text(given.get("command")).strip(), label(given, "filePath")
    if said := as_text(state.get("error")).partition(REFUSED)[2].strip():
        about = f"`{command}`" if command else f"{tool} {os.path.basename(path)}".strip()
        yield Part("refusal", "user", said, about)
    if state.get("status") != "completed":
        return
    output = injected.removed_from(as_text(state.get("output")))
    if tool == "bash" and command:
        yield from turns.of_command(command, output, failed=bool(details.get("exit")))
    elif tool in ("read", "edit", "multiedit", "write", "apply_patch"):
        kind: turns.Kind = "read" if tool == "read" else "edit"
        paths = [path] if path else patches.paths(label(given, "patchText"))
        yield from (Part(kind, "assistant", os.path.join(folder, one)) for one in paths)
    elif tool == "task":
        if result := output.partition("<task_result>")[2].rpartition("</task_result>")[0].strip():
            yield Part("subagent", "assistant", result, as_text(given.get("description")))
    elif tool == "question" and isinstance(answers := details.get("answers"), list):
        for asked, chosen in zip(objects(given.get("questions")), answers, strict=False):
            if isinstance(chosen, list) and (answer := ", ".join(map(as_text, chosen)).strip()):
                yield dialogs.decision(as_text(asked.get("question")), answer, asked.get("options"))
