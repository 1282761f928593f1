"""The only place where a hook prints."""

import json
import sys


def reply(event_name: str, context: str, message: str = "") -> None:
    """`context` goes to the model, and `message` to the user."""
    fields: dict[str, object] = {"systemMessage": message} if message else {}
    if context:
        fields["hookSpecificOutput"] = {"hookEventName": event_name, "additionalContext": context}
    write(json.dumps(fields))


def write(line: str) -> None:
    """As UTF-8, whatever the locale says."""
    sys.stdout.buffer.write(f"{line}\n".encode(errors="replace"))
    sys.stdout.buffer.flush()
