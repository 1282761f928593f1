"""The folders in which an agent looks for its files."""

import os


def named_by(variable: str, default: str) -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get(variable) or default))


def upwards(folder: str) -> list[str]:
    found = [folder]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found


def up_to_repository(folder: str) -> list[str]:
    """List the folders from the repository's root down to this one. With no root, only it."""
    above = upwards(folder)
    roots = (n for n, path in enumerate(above) if os.path.exists(os.path.join(path, ".git")))
    return above[next(roots, 0) :: -1]
