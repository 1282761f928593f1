"""What Gemini CLI's tool calls add to a turn."""

import os
from collections.abc import Iterator

from memlite_hooks.agents import dialogs, turns
from memlite_hooks.agents.events import as_object, as_text, objects
from memlite_hooks.agents.gemini import texts
from memlite_hooks.agents.records import embedded, label
from memlite_hooks.agents.turns import Part
from memlite_hooks.base.jsonl import Record

PLAN_REFUSED = "Plan rejected. User feedback: "


def parts_of(call: Record, folder: str) -> Iterator[Part]:
    if call.get("status") != "success":
        return
    name, given = call.get("name"), as_object(call.get("args"))
    responses = (as_object(part.get("functionResponse")) for part in objects(call.get("result")))
    told = "".join(as_text(as_object(one.get("response")).get("output")) for one in responses)
    path = label(as_object(call.get("resultDisplay")), "filePath") or label(given, "file_path")
    if name in ("replace", "write_file", "read_file") and path and not _is_clients(path):
        kind: turns.Kind = "read" if name == "read_file" else "edit"
        yield Part(kind, "assistant", os.path.join(folder, path))
    elif name == "run_shell_command" and not given.get("is_background"):
        output, has_failed = texts.outcome(told)
        if command := as_text(given.get("command")).strip():
            yield from turns.of_command(command, output, failed=has_failed)
    elif name == "ask_user":
        answers = as_object(embedded(texts.own_words(told)).get("answers"))
        for number, asked in enumerate(objects(given.get("questions"))):
            if answer := as_text(answers.get(str(number))).strip():
                yield dialogs.decision(as_text(asked.get("question")), answer, asked.get("options"))
    elif name == "exit_plan_mode" and told.startswith(PLAN_REFUSED):
        said = told.removeprefix(PLAN_REFUSED).partition("\n\nThe plan is stored at")[0]
        yield Part("refusal", "user", said, "a plan")


def _is_clients(path: str) -> bool:
    """Whether it is a plan or a note that the client keeps, and no part of the project."""
    return "/.gemini/tmp/" in path.replace("\\", "/")
