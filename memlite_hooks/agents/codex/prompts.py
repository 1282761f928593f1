"""Tell a person's words from what Codex's editor extension and app put before them."""

PREAMBLES = ("# Context from my IDE setup", "# Files mentioned by the user")
INIT_TEMPLATE = "Generate a file named AGENTS.md that serves as a contributor guide"
REQUEST = "## My request for Codex:"


def request_in(prompt: str) -> str:
    text = prompt.strip()
    return text.partition(REQUEST)[2] if text.startswith(PREAMBLES) and REQUEST in text else text


def command_of(prompt: str) -> str:
    """Name the client's own command that a prompt is the template of, if it is one."""
    return "/init" if prompt.startswith(INIT_TEMPLATE) else ""
