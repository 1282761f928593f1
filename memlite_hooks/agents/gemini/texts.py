"""Take off what Gemini CLI and its hooks wrap around a prompt, or around a command's output."""

from memlite_hooks.agents import injected

OPENING, CLOSING = "<hook_context>", "</hook_context>"
ATTACHED = "\n--- Content from referenced files ---"
NO_ANSWER = "[no response text]"
# How the messages start that the client writes in the user's name.
CLIENTS = (
    "<session_context>",
    "<state_snapshot>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:\n```",
    "System: Please continue",
    "System: Potential loop detected",
)
# The lines that follow a command's output.
FOOTERS = ("Exit Code: ", "Signal: ", "Process Group PGID: ", "Background PIDs: ")


def own_words(prompt: str) -> str:
    text = _without_context(prompt.partition(ATTACHED)[0])
    return "" if text.startswith(CLIENTS) else injected.removed_from(text)


def outcome(told: str) -> tuple[str, bool]:
    """Give a command's output, and whether it failed, from what the model was told."""
    text = _without_context(told).removeprefix("<untrusted_context>")
    text = text.removesuffix("</untrusted_context>").strip().removeprefix("Output: ")
    lines, has_failed = text.rsplit("\n", len(FOOTERS)), False
    while lines and lines[-1].startswith(FOOTERS):
        footer = lines.pop()
        has_failed |= footer.startswith("Exit Code: ") and footer != "Exit Code: 0"
    return "\n".join(lines).removeprefix("(empty)"), has_failed


def _without_context(text: str) -> str:
    """Remove what hooks added at either end. The client escapes any tag inside it."""
    text = text.strip()
    if text.startswith(OPENING) and CLOSING in text:
        text = text.partition(CLOSING)[2].lstrip()
    if text.endswith(CLOSING) and OPENING in text:
        text = text.rpartition(OPENING)[0].rstrip()
    return text
