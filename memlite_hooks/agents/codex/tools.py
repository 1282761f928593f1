"""What Codex's tool calls add to a turn."""

import os
import re
import shlex
from urllib.parse import urlsplit
from urllib.request import url2pathname

from memlite_hooks.agents import dialogs, patches, turns
from memlite_hooks.agents.events import as_object, as_text, objects
from memlite_hooks.agents.records import embedded, label
from memlite_hooks.agents.turns import Part, Turn
from memlite_hooks.base.jsonl import Record
from memlite_hooks.base.text.unicode import clean

SHELL_TOOLS = ("exec_command", "shell", "shell_command")
EXIT_CODE = re.compile(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,9})$")
NOTE = "user_note: "


def add_item(turn: Turn, item: Record) -> None:
    if item.get("type") == "FileChange" and item.get("status") == "completed":
        for path, change in as_object(item.get("changes")).items():
            _add_edits(turn, turn.cwd, [path, label(as_object(change), "move_path")])
    # What the user ran with ! is not the agent's work.
    elif item.get("type") == "CommandExecution" and item.get("source") != "user_shell":
        folder = _folder(label(item, "cwd")) or turn.cwd
        code = item.get("exit_code")
        if item.get("status") != "declined" and isinstance(code, int):
            _add_run(
                turn, folder, item.get("command"), as_text(item.get("aggregated_output")), code
            )
        for step in objects(item.get("parsed_cmd")):
            if code == 0 and step.get("type") == "read" and (path := label(step, "path")):
                turn.parts.append(Part("read", "assistant", os.path.join(folder, path)))


def add_older_call(turn: Turn, call: Record, output: str) -> None:
    """Add a call of a release that kept only what the model was told."""
    if wrapped := embedded(output):
        code = as_object(wrapped.get("metadata")).get("exit_code")
        output = as_text(wrapped.get("output"))
    else:
        heading, _, output = output.partition("Output:\n")
        code = int(found[1]) if (found := EXIT_CODE.search(heading)) else None
    arguments = embedded(call.get("arguments"))
    folder = os.path.join(turn.cwd, label(arguments, "workdir")).rstrip(os.sep)
    if call.get("name") == "apply_patch" and code == 0:
        _add_edits(
            turn, folder, patches.paths(as_text(call.get("input") or arguments.get("input")))
        )
    elif call.get("name") in SHELL_TOOLS and isinstance(code, int):
        _add_run(turn, folder, arguments.get("cmd") or arguments.get("command"), output, code)


def add_answers(turn: Turn, call: Record, output: object) -> None:
    """Add what the user answered, if the call put questions to them."""
    if call.get("name") != "request_user_input" or turn.sender == "script":
        return
    answers = as_object(embedded(output).get("answers"))
    for asked in objects(embedded(call.get("arguments")).get("questions")):
        given = as_object(answers.get(as_text(asked.get("id")))).get("answers")
        for answer in map(as_text, given if isinstance(given, list) else ()):
            if (answer := answer.removeprefix(NOTE).strip()) not in ("", "None of the above"):
                question = as_text(asked.get("question"))
                turn.parts.append(dialogs.decision(question, answer, asked.get("options")))


def _add_edits(turn: Turn, folder: str, paths: list[str]) -> None:
    turn.folders.add(folder)
    turn.parts += [Part("edit", "assistant", os.path.join(folder, clean(p))) for p in paths if p]


def _add_run(turn: Turn, folder: str, command: object, output: str, code: int) -> None:
    if isinstance(command, list):
        words = list(map(as_text, command))
        is_script = len(words) > 2 and words[-2].lower() in ("-c", "-lc", "-command")
        command = words[-1] if is_script else shlex.join(words)
    if text := as_text(command).strip():
        turn.folders.add(folder)
        turn.parts += turns.of_command(text, output, failed=code != 0)


def _folder(written: str) -> str:
    if not written.startswith("file:///"):
        return written
    return clean(url2pathname(urlsplit(written).path))
