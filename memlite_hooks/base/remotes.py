"""A repository's remote, as git itself would resolve it. Hooks use this, so git is not run."""

import os
from collections.abc import Iterator

from memlite_hooks.base.files import read_start

# Git's own limit.
DEEPEST_INCLUDE = 10


def urls(git: str) -> tuple[str, str]:
    """Give the URL of `origin`, or of the first remote: as it is written, and after `insteadOf`."""
    own = list(_entries(os.path.join(git, "config"), git))
    remotes = [(name, value) for key, name, value in own if key == "remote.url"]
    written = next((url for name, url in remotes if name == "origin"), "")
    if not (written := written or next((url for _, url in remotes), "")):
        return "", ""
    entries = [*(entry for path in _shared_configs() for entry in _entries(path, git)), *own]
    rules = [(start, base) for key, base, start in entries if key == "url.insteadof"]
    fitting = [(start, base) for start, base in rules if written.startswith(start)]
    start, base = max(fitting, key=lambda rule: len(rule[0]), default=("", ""))
    return written, base + written.removeprefix(start)


def normalise(url: str) -> str:
    """Reduce an SSH or HTTPS URL to `host/owner/name`, without credentials. Empty if local."""
    host, path = _split(url)
    return f"{host}/{path}".lower() if host else ""


def resolve(url: str) -> str:
    """Normalise a URL, with the real host in place of an alias from the user's SSH config."""
    host, path = _split(url)
    is_ssh = "://" not in url or "ssh" in url.partition("://")[0]
    if host and is_ssh and os.path.exists(config := os.path.expanduser("~/.ssh/config")):
        from memlite_hooks.base import ssh_config

        return f"{ssh_config.host_name(config, host)}/{path}".lower()
    return normalise(url)


def _split(url: str) -> tuple[str, str]:
    scheme, found, rest = url.partition("://")
    if found:
        host, _, path = rest.partition("?")[0].rpartition("@")[2].partition("/")
    else:
        host, _, path = url.rpartition("@")[2].partition(":")
    is_a_drive = len(host) < 2 and not found and "@" not in url
    if scheme == "file" or is_a_drive or not host or "/" in host or not path:
        return "", ""
    return host.partition(":")[0], path.partition("#")[0].strip("/").removesuffix(".git")


def _shared_configs() -> list[str]:
    variables = os.environ
    system = variables.get("GIT_CONFIG_SYSTEM", "/etc/gitconfig")
    paths = [] if variables.get("GIT_CONFIG_NOSYSTEM") else [system]
    if "GIT_CONFIG_GLOBAL" in variables:
        return [*paths, variables["GIT_CONFIG_GLOBAL"]]
    folder = variables.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return [*paths, os.path.join(folder, "git", "config"), os.path.expanduser("~/.gitconfig")]


def _entries(path: str, git: str, above: tuple[str, ...] = ()) -> Iterator[tuple[str, str, str]]:
    """Yield `section.key`, the subsection and the value of each URL setting, with includes."""
    if path in above or len(above) > DEEPEST_INCLUDE:
        return
    section = name = ""
    for line in map(str.strip, read_start(path).splitlines()):
        if line.startswith("["):
            header, _, line = line[1:].partition('"]' if '"]' in line else "]")
            section, _, name = header.partition('"')
            section = section.strip().lower()
        if section not in ("remote", "url", "include", "includeif"):
            continue
        key, _, rest = line.partition("=")
        key = f"{section}.{key.strip().lower()}"
        if key == "include.path" or (key == "includeif.path" and _applies(name, git, path)):
            included = os.path.join(os.path.dirname(path), os.path.expanduser(_value(rest)))
            yield from _entries(included, git, (*above, path))
        elif key in ("remote.url", "url.insteadof"):
            yield key, name, _value(rest)


def _value(text: str) -> str:
    """Remove the quotes and the comment."""
    kept = ""
    for place, piece in enumerate(text.split('"')):
        bare = piece if place % 2 else piece.partition("#")[0].partition(";")[0]
        kept += bare
        if bare != piece:
            break
    return kept.strip().replace("\\\\", "\\")


def _applies(condition: str, git: str, config: str) -> bool:
    """Whether an `includeIf` holds. Only `gitdir` is known."""
    from fnmatch import fnmatchcase

    kind, _, pattern = condition.partition(":")
    if pattern.startswith("./"):
        pattern = os.path.dirname(config) + pattern[1:]
    pattern = os.path.expanduser(pattern).replace(os.sep, "/")
    pattern = pattern if os.path.isabs(pattern) else f"*/{pattern}"
    pattern += "*" if pattern.endswith("/") else ""
    git = git.replace(os.sep, "/")
    if kind == "gitdir/i":
        return fnmatchcase(git.lower(), pattern.lower())
    return kind == "gitdir" and fnmatchcase(git, pattern)
