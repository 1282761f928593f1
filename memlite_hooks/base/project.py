"""Which project a folder belongs to, read from .git without running git."""

import os

GIT_FILE_BYTES = 1_000_000


class Project:
    """A checkout or plain folder at `root`. `home` is the main checkout, if that is a worktree."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.home = root
        self.remote = ""
        self.branch = ""
        self.local_aliases: list[str] = []
        # Aliases of the other places that the session is in, where a pause applies to it too.
        self.surroundings: list[str] = []

    @property
    def name(self) -> str:
        return self.remote.rpartition("/")[2] or os.path.basename(self.home) or self.home

    @property
    def aliases(self) -> list[str]:
        """The names under which the store may know this project, the surest first."""
        remote = [f"remote:{self.remote}"] if self.remote else []
        return [*remote, *self.local_aliases, f"path:{os.path.normcase(self.home)}"]

    def relative(self, path: str) -> str:
        for candidate in (os.path.normpath(path), os.path.realpath(path)):
            for root in (self.root, self.home):
                prefix = root.rstrip(os.sep) + os.sep
                if candidate.startswith(prefix):
                    return candidate.removeprefix(prefix).replace(os.sep, "/")
        return path


class NamedProject(Project):
    """A project that a program knows only by its name."""

    def __init__(self, name: str) -> None:
        super().__init__("")
        self._name = name

    @property
    def name(self) -> str:
        return self._name

    @property
    def aliases(self) -> list[str]:
        return [f"name:{self._name.lower()}"]


def identify(folder: str, launch_folder: str = "") -> Project:
    """Find a folder's project: its repository, or else the folder where the session started."""
    project = _enclosing(folder, launch_folder)
    project.surroundings = Project(_real(folder)).aliases
    if launch_folder and _real(launch_folder) != project.root:
        project.surroundings += _enclosing(launch_folder, "").aliases
    return project


def _enclosing(folder: str, launch_folder: str) -> Project:
    folder = root = _real(folder)
    user_home = _real(os.path.expanduser("~"))

    def is_checkout(path: str) -> bool:
        # A repository of dotfiles does not make one project of everything in the home folder.
        is_dotfiles = path == user_home and folder != user_home
        return os.path.exists(os.path.join(path, ".git")) and not is_dotfiles

    while not is_checkout(root):
        parent = os.path.dirname(root)
        if parent == root:
            launch = _real(launch_folder) if launch_folder else folder
            return Project(launch if (folder + os.sep).startswith(launch + os.sep) else folder)
        root = parent
    return _repository(root)


def _repository(root: str) -> Project:
    project = Project(root)
    git = os.path.join(root, ".git")
    if os.path.isfile(git):
        git = os.path.join(root, _read(git).removeprefix("gitdir:").strip())
    project.branch = _read(os.path.join(git, "HEAD")).partition("ref: refs/heads/")[2].strip()
    if shared := _read(os.path.join(git, "commondir")).strip():
        git = _real(os.path.join(git, shared))
        project.home = git.removesuffix(os.sep + ".git")
    url = _remote_url(_read(os.path.join(git, "config")))
    project.remote = normalise_remote(url)
    project.local_aliases = _birthmark(git)
    if url and not project.remote:
        source = _real(os.path.join(project.home, url.removeprefix("file://")))
        project.local_aliases += _birthmark(os.path.join(source, ".git")) or _birthmark(source)
    return project


def _birthmark(git: str) -> list[str]:
    """Make an alias that survives a move, from the `description` file that git writes once."""
    try:
        status = os.stat(os.path.join(git, "description"))
    except (OSError, ValueError):
        return []
    return [f"inode:{status.st_ino}-{status.st_mtime_ns}"]


def normalise_remote(url: str) -> str:
    """Reduce an SSH or HTTPS URL to `host/owner/name`, without credentials. Empty if local."""
    scheme, found, rest = url.partition("://")
    if found:
        host, _, path = rest.partition("?")[0].rpartition("@")[2].partition("/")
    else:
        host, _, path = url.rpartition("@")[2].partition(":")
    if scheme == "file" or len(host) < 2 or "/" in host or not path:
        return ""
    path = path.partition("#")[0].strip("/").removesuffix(".git")
    return f"{host.partition(':')[0]}/{path}".lower()


def _remote_url(config: str) -> str:
    urls: dict[str, str] = {}
    section = ""
    for line in map(str.strip, config.splitlines()):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line
        elif section.startswith("[remote ") and key.strip().lower() == "url":
            urls.setdefault(section, value.strip().strip('"'))
    return urls.get('[remote "origin"]') or next(iter(urls.values()), "")


def _real(path: str) -> str:
    """Resolve links. Bytes that are not text are replaced, as the store could not keep them."""
    try:
        path = os.path.realpath(path.replace("\0", ""))
    except (OSError, ValueError):
        pass
    return path.encode(errors="replace").decode()


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read(GIT_FILE_BYTES).decode(errors="replace")
    except (OSError, ValueError):
        return ""
