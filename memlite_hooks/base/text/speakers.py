"""The names under which memories know the agents, and what each one's answers are labelled."""

# The one that is meant wherever a hook line, a command or a stored exchange names none.
FIRST = "claude-code"
LABELS = {FIRST: "Claude", "codex": "Codex", "gemini": "Gemini", "opencode": "OpenCode"}


def label(agent: str) -> str:
    """Label an agent's words. A later release may have stored those of one that we do not know."""
    return LABELS.get(agent, "Assistant")
