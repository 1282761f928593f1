"""Tell a person's words from what the client, a host application or a program writes there."""

import re

from memlite_hooks.agents import injected

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from memlite_hooks.base.records import Sender

# A prompt that only mentions one of these tags is ordinary, so the whole element must be there.
CLIENT_TAGS = """
    task-notification bash-input bash-stdout bash-stderr local-command-stdout local-command-stderr
    local-command-caveat system-reminder ide_opened_file ide_selection user-prompt-submit-hook
    memlite-notes
""".split()
# How the tags of applications that host the client start. Others are known by their repeating.
HOST_TAGS = tuple(
    """
    system_instruction system-instruction system_context system-context system_reminder ide_
    environment_context environment_details host_instruction host-instruction host_context
    host-context
    """.split()
)
COMMAND_TAGS = ("<command-name>", "<command-message>")
BY_TAG: "dict[str, Sender]" = {
    "task-notification": "notification",
    "teammate-message": "agent",
    "cross-session-message": "agent",
    "agent-message": "agent",
    "channel": "channel",
    "scheduled-task": "schedule",
}
# The client puts one of these before the element.
INTRODUCTIONS = ("Another Claude session sent", "[SYSTEM NOTIFICATION", "A message arrived from")
# A record's `origin.kind` or `turnOrigin`, or a hook's `source`. Any other names a program.
BY_ORIGIN: "dict[str, Sender]" = {
    "human": "user",
    "user": "user",
    "peer": "agent",
    "coordinator": "agent",
    "observer": "agent",
    "channel": "channel",
    "poll_event": "channel",
    "task-notification": "notification",
    "task_notification": "notification",
    "auto-continuation": "notification",
}
UNTELLING = ("", "sdk", "system", "unclassified", "unknown")
SCHEDULING = ("schedul", "cron", "wakeup")


def sender(text: str, marks: "Mapping[str, str]") -> "Sender":
    """Tell who wrote a prompt. `marks` has its `origin`, `source` and `entrypoint`, if known."""
    origin, source, entrypoint = (
        marks.get(name, "") for name in ("origin", "source", "entrypoint")
    )
    if any(word in origin for word in SCHEDULING):
        return "schedule"
    tagged = _by_tag(text.lstrip())
    if origin not in UNTELLING:
        named = BY_ORIGIN.get(origin, tagged or "agent")
        # What a person pastes to ask about stays theirs. A bare element was relayed.
        is_relayed = tagged and (text.rstrip().endswith(">") or not own_words(text))
        return tagged if tagged and is_relayed and named == "user" else named
    if tagged or "system" in (origin, source):
        return tagged or "schedule"
    if "sdk" in (origin, source) or entrypoint.startswith("sdk"):
        # An editor or an app runs the client through the SDK too, with a person at the keys.
        is_app = entrypoint.startswith("claude-") and "action" not in entrypoint
        return "user" if is_app or (entrypoint != "sdk-cli" and is_hosted(text)) else "script"
    return "script" if "action" in entrypoint else "user"


def own_words(text: str) -> str:
    """Strip the elements that the client or its host put around a prompt.

    A slash command reads as typed, and another sender's message without its tags.
    """
    text = injected.removed_from(_unwrapped(text.strip()))
    if is_command(text):
        return f"{inside(text, 'command-name')} {inside(text, 'command-args')}".strip()
    if _by_tag(text) not in (None, "notification"):
        return re.sub(rf"</?(?:{'|'.join(BY_TAG)})\b[^<>\n]*>", "", text[text.index("<") :]).strip()
    if text.startswith(("Full transcript available at:", "Read the output file to retrieve")):
        return text.partition("\n")[2].strip()
    if "pasted_content" in text:
        # As a fence, a paste is still told apart from the request around it.
        text = re.sub(r'</?pasted_content id="[^"\n]{0,40}">', "```", text)
    return text


def is_command(text: str) -> bool:
    return text.lstrip().startswith(COMMAND_TAGS) and "</command-name>" in text


def is_hosted(text: str) -> bool:
    name = _opening_tag(text.lstrip(), 0)
    return name not in CLIENT_TAGS and name.startswith(HOST_TAGS)


def inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _by_tag(text: str) -> "Sender | None":
    start = max(0, text.find("\n<") + 1) if text.startswith(INTRODUCTIONS) else 0
    name = _opening_tag(text, start)
    # Without attributes, <channel> is more likely a piece of an RSS feed.
    is_feed = name == "channel" and text.startswith("<channel>", start)
    return BY_TAG.get(name) if f"</{name}>" in text and not is_feed else None


def _opening_tag(text: str, position: int) -> str:
    if not text.startswith("<", position):
        return ""
    return text[position + 1 : position + 40].partition(">")[0].partition(" ")[0]


def _is_wrapper(name: str) -> bool:
    return name in CLIENT_TAGS or name.startswith(HOST_TAGS)


def _unwrapped(text: str) -> str:
    start, end = 0, len(text)
    while _is_wrapper(name := _opening_tag(text, start)):
        if (closing := text.find(f"</{name}>", start)) < 0:
            break
        start = closing + len(name) + 3
        while text[start : start + 1].isspace():
            start += 1
    while text.endswith(">", start, end):
        name = text[max(start, end - 40) : end - 1].rpartition("</")[2]
        if not _is_wrapper(name) or (opening := text.rfind(f"\n<{name}", start, end)) < 0:
            break
        end = opening
        while text[end - 1].isspace():
            end -= 1
    return text[start:end]
