"""The patch format in which OpenAI's models edit files."""

HEADINGS = ("*** Update File: ", "*** Add File: ", "*** Delete File: ", "*** Move to: ")


def paths(patch: str) -> list[str]:
    """List the files that a patch changes, as the model wrote them."""
    headings = (line for line in patch.splitlines() if line.startswith(HEADINGS))
    return list(dict.fromkeys(line.partition(": ")[2].strip() for line in headings))
