"""The host that an alias in an SSH config stands for. `Match` blocks are passed over."""

import os
from collections.abc import Iterator

from memlite_hooks.base.files import read_start

# OpenSSH's own limit.
DEEPEST_INCLUDE = 16


def host_name(config: str, host: str) -> str:
    """Give the first `HostName` that applies to a host, or else the host itself."""
    return next(_host_names(config, host, os.path.dirname(config), ()), "%h").replace("%h", host)


def _host_names(path: str, host: str, folder: str, above: tuple[str, ...]) -> Iterator[str]:
    applies = path not in above and len(above) <= DEEPEST_INCLUDE
    for line in read_start(path).splitlines() if applies else ():
        words = line.partition("#")[0].replace("=", " ", 1).replace('"', "").split()
        keyword, values = "".join(words[:1]).lower(), words[1:]
        if keyword == "host":
            barred = any(_fits(host, value[1:]) for value in values if value.startswith("!"))
            applies = not barred and any(_fits(host, value) for value in values)
        elif keyword == "match":
            applies = values == ["all"]
        elif applies and keyword == "hostname":
            yield from values[:1]
        elif applies and keyword == "include":
            for value in values:
                for included in _expanded(os.path.join(folder, os.path.expanduser(value))):
                    yield from _host_names(included, host, folder, (*above, path))


def _fits(host: str, pattern: str) -> bool:
    if pattern == "*" or not _has_wildcard(pattern):
        return pattern in ("*", host)
    from fnmatch import fnmatchcase

    return fnmatchcase(host, pattern)


def _expanded(pattern: str) -> list[str]:
    if not _has_wildcard(pattern):
        return [pattern]
    import glob

    return sorted(glob.glob(pattern))


def _has_wildcard(pattern: str) -> bool:
    """Matching one costs a hook a regular expression, which a plain name does without."""
    return "*" in pattern or "?" in pattern
