"""The only place where a hook prints."""

import sys


def write(line: str) -> None:
    """Print as UTF-8, whatever the locale says."""
    sys.stdout.buffer.write(f"{line}\n".encode(errors="replace"))
    sys.stdout.buffer.flush()
