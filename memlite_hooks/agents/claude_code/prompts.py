"""Tell a person's words from what the client writes in their place."""

import re

# A prompt that only mentions one of these tags is ordinary, so the whole element must be there.
CLIENT_TAGS = """
    task-notification bash-input bash-stdout bash-stderr local-command-stdout local-command-stderr
    local-command-caveat system-reminder ide_opened_file ide_selection user-prompt-submit-hook
    teammate-message memlite-notes
""".split()
COMMAND_TAGS = ("<command-name>", "<command-message>")


def own_words(text: str) -> str:
    """Strip the client's leading elements from a prompt. A slash command reads as typed."""
    text = text.strip()
    position = 0
    while text.startswith("<", position):
        name = text[position + 1 : position + 40].partition(">")[0].partition(" ")[0]
        end = text.find(f"</{name}>", position) if name in CLIENT_TAGS else -1
        if end < 0:
            break
        position = end + len(name) + 3
        while text[position : position + 1].isspace():
            position += 1
    text = _without_our_notes(text[position:])
    if is_command(text):
        return f"{_inside(text, 'command-name')} {_inside(text, 'command-args')}".strip()
    if "pasted_content" in text:
        # As a fence, a paste is still told apart from the request around it.
        text = re.sub(r'</?pasted_content id="[^"\n]{0,40}">', "```", text)
    return text


def is_command(text: str) -> bool:
    return text.lstrip().startswith(COMMAND_TAGS) and "</command-name>" in text


def _inside(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def _without_our_notes(text: str) -> str:
    """Remove a pasted injection, which would otherwise be remembered as if it were new."""
    first, *rest = text.split("<memlite-notes>\n")
    pieces = [first]
    for piece in rest:
        _, closed, after = piece.partition("\n</memlite-notes>")
        pieces.append(after if closed else f"<memlite-notes>\n{piece}")
    return "".join(pieces).strip()
