"""What Claude Code's tool calls add to a turn. The table at the end says which does what."""

import os
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memlite_hooks.agents import dialogs, turns
from memlite_hooks.agents.claude_code import prompts, records
from memlite_hooks.agents.claude_code.folders import client_folder
from memlite_hooks.agents.events import as_object, as_text, objects
from memlite_hooks.agents.records import label
from memlite_hooks.agents.turns import Part
from memlite_hooks.base.jsonl import Record

EDITING = ("Edit", "MultiEdit", "Write", "NotebookEdit")
REFUSED = "The user doesn't want to proceed"
FEEDBACK = "the user said:\n"
# The client's own words, in the place of the user's.
CANNED_FEEDBACK = "The user wants to clarify these questions"
# The command was stopped before it ran, by the client and for no fault of its own.
NEVER_RAN = re.compile(
    r"<tool_use_error>(?!Blocked: )|Permission (?:for|to) |Claude requested permission"
    r"|\[Request interrupted|\S+ is temporarily unavailable|This command requires approval|$"
)
AFTER_ANSWER = r'"="(.*?)"(?=, "|\. You can|\. Read the| user notes| selected |\.?$)'
STILL_WORKING = ("Async agent launched", "Spawned successfully")


class Call(NamedTuple):
    id: str
    name: str
    arguments: Record
    folder: str

    @property
    def path(self) -> str:
        names = ("file_path", "notebook_path")
        written = next(filter(None, (label(self.arguments, name) for name in names)), "")
        return os.path.join(self.folder, written) if written else ""

    @property
    def is_in_plan_file(self) -> bool:
        """Whether its file is where the client drafts a plan, which is no part of the project."""
        folder = os.path.dirname(self.path)
        is_default = folder.replace("\\", "/").endswith("/.claude/plans")
        is_outside = not folder.startswith(self.folder + os.sep)
        return (is_default and is_outside) or folder == os.path.join(client_folder(), "plans")


class Result(NamedTuple):
    """What the model was told, and the `record` that holds the client's details."""

    text: str
    failed: bool
    record: Record

    @property
    def details(self) -> Record:
        return as_object(self.record.get("toolUseResult"))


def parts_of(call: Call, result: Result) -> Iterator[Part]:
    if result.failed and (result.text.startswith(REFUSED) or result.record.get("toolDenialKind")):
        return _refusal(call, result)
    # A host application may offer a tool of its own in place of the client's.
    read = BY_NAME.get(call.name.rpartition("__")[2])
    return read(call, result) if read and (call.name == "Bash" or not result.failed) else iter(())


def conclusions(notification: str) -> Iterator[Part]:
    """Take what each subagent concluded from the notice that it has finished in the background."""
    for notice in notification.split("<task-notification>")[1:]:
        task = re.match(r'Agent "(.*)"', prompts.inside(notice, "summary"))
        if (text := prompts.inside(notice, "result").strip()) and task:
            yield Part("subagent", "assistant", text, task[1])


def _refusal(call: Call, result: Result) -> Iterator[Part]:
    said = as_text(result.record.get("userFeedback")) or result.text.partition(FEEDBACK)[2]
    said = said.partition("\n\nNote: ")[0].strip()
    if said and not said.startswith(CANNED_FEEDBACK):
        command = as_text(call.arguments.get("command"))
        other = "a plan" if call.name == "ExitPlanMode" else call.name
        about = f"`{command}`" if command else f"{other} {os.path.basename(call.path)}".strip()
        yield Part("refusal", "user", said, about)


def _read(call: Call, _: Result) -> Iterator[Part]:
    if call.path and not call.is_in_plan_file:
        yield Part("read", "assistant", call.path)


def _bash(call: Call, result: Result) -> Iterator[Part]:
    command = as_text(call.arguments.get("command")).strip()
    in_background = call.arguments.get("run_in_background") or result.details.get(
        "backgroundTaskId"
    )
    if command and not in_background and not (result.failed and NEVER_RAN.match(result.text)):
        yield from turns.of_command(command, _untagged(result.text), failed=result.failed)


def _untagged(text: str) -> str:
    return text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")


def _dialog(call: Call, result: Result) -> Iterator[Part]:
    answers = as_object(result.details.get("answers"))
    notes = as_object(result.details.get("annotations"))
    for number, asked in enumerate(objects(call.arguments.get("questions")), 1):
        question = as_text(asked.get("question"))
        answer = as_text(answers.get(question)) or _answer_in(result.text, question, number)
        if answer.strip():
            yield dialogs.decision(question, answer.strip(), asked.get("options"))
        if note := as_text(as_object(notes.get(question)).get("notes")).strip():
            yield Part("answer", "user", note, question)


def _answer_in(text: str, question: str, number: int) -> str:
    """Find an answer in what the model was told, which is all that older clients and hosts keep."""
    numbered = text.startswith("User responses:")
    pattern = rf"\n{number}\. ([^\n]*)" if numbered else re.escape(question) + AFTER_ANSWER
    return found[1] if (found := re.search(pattern, text, re.DOTALL)) else ""


def _plan(call: Call, result: Result) -> Iterator[Part]:
    # The user may have edited it, so the result's copy comes first.
    written = as_text(result.details.get("plan")) or as_text(call.arguments.get("plan"))
    if text := (written or result.text.partition("## Approved Plan:\n")[2]).strip():
        yield Part("plan", "user", text)


def _subagent(call: Call, result: Result) -> Iterator[Part]:
    own = records.texts(records.blocks(result.details.get("content")))
    text = "\n\n".join(own) or result.text
    text = text.partition("\nagentId: ")[0].partition("<usage>")[0].strip()
    is_running = result.details.get("isAsync") or text.startswith(STILL_WORKING)
    if text and not is_running:
        yield Part("subagent", "assistant", text, as_text(call.arguments.get("description")))


BY_NAME: dict[str, Callable[[Call, Result], Iterator[Part]]] = {
    "Read": _read,
    "Bash": _bash,
    "AskUserQuestion": _dialog,
    "ExitPlanMode": _plan,
    "Agent": _subagent,
    "Task": _subagent,
}
