"""How the parts of a turn read, and who can have written its prompt. Hooks import this.

The index holds offsets into this wording, so a change to it needs a new TOKENIZER_VERSION.
"""

from collections.abc import Iterable, Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Fields = Mapping[str, Any]

SENDERS = {
    "user": "User",
    "script": "Script",
    "agent": "Another agent",
    "schedule": "Schedule",
    "channel": "Channel message",
    "notification": "Notification",
}
LABELS = {
    "choice": "User chose",
    "answer": "User answered",
    "refusal": "User refused",
    "plan": "Approved plan",
    "commit": "Commit",
    "pull_request": "Pull request",
    "failure": "Failed",
    "ran": "Ran",
    "after": "In answer to",
    "subagent": "Subagent",
    "message": "Not from the user",
    "wrapper": "Boilerplate around the prompt",
}
# These would mislead in pieces, so each is one passage.
WHOLE = ("choice", "answer", "refusal", "failure")
UNINDEXED = ("wrapper", "ran", "after")


def sender_label(sender: str) -> str:
    return SENDERS.get(sender, LABELS["message"])


def label(part: "Fields") -> str:
    if part["kind"] == "message":
        return sender_label(part.get("about", ""))
    return LABELS.get(part["kind"], "Other")


def wording(part: "Fields") -> str:
    kind, about, text = part["kind"], part.get("about", ""), part.get("text", "")
    if kind in ("choice", "answer"):
        return f"{text} (asked: {about})"
    if kind == "after":
        return ", ".join(filter(None, [about and f"`{about}`", *part.get("files", ())]))
    if kind == "refusal":
        return f"{about}, saying: {text}"
    if kind == "failure":
        return (
            f"`{about}`{_outcome(part)}. Error: {text}" if text else f"`{about}`{_outcome(part)}."
        )
    return f"{about}: {text}" if about and kind == "subagent" else str(text)


def searchable(parts: Iterable["Fields"]) -> list[tuple["Fields", str]]:
    """List the parts that are indexed, each with its text. Those follow the response, in order."""
    known = (part for part in parts if part["kind"] in LABELS and part["kind"] not in UNINDEXED)
    return [(part, f"{wording(part)}\n") for part in known]


def _outcome(failure: "Fields") -> str:
    cure, first, files = failure.get("cure"), failure.get("first"), failure.get("files")
    if not cure:
        return ""
    steps = [f"`{first}`"] if first else []
    steps += [f"editing {', '.join(files)}"] if files else []
    changed = "" if cure == failure.get("about") else f" as `{cure}`"
    after = f" after {' and '.join(steps)}" if steps else ""
    return f", then worked{changed}{after}" if changed or after else ", then worked on a retry"
