"""Tell a person's words from what Codex's editor extension and app put before them."""

PREAMBLES = ("# Context from my IDE setup", "# Files mentioned by the user")
REQUEST = "## My request for Codex:"


def request_in(prompt: str) -> str:
    text = prompt.strip()
    return text.partition(REQUEST)[2] if text.startswith(PREAMBLES) and REQUEST in text else text
