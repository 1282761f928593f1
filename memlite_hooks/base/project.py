"""Which project a folder belongs to, read from .git without running git."""

import os

from memlite_hooks.base import remotes
from memlite_hooks.base.files import read_start
from memlite_hooks.base.text.ids import short_id

# What .git/HEAD names where the references are in a reftable.
NO_SUCH_BRANCH = ".invalid"
FIRST_LINE_BYTES = 200


class Project:
    """A checkout or plain folder at `root`. `home` is the main checkout, if that is a worktree."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.home = root
        self.remote = ""
        # The remote before `insteadOf` and SSH aliases, which is what older releases went by.
        self.remote_as_written = ""
        self.branch = ""
        # Git's folder, or that of the main checkout. Empty for a plain folder.
        self.git = ""
        self.local_aliases: list[str] = []
        # Aliases of the other places that the session is in, where a pause applies to it too.
        self.surroundings: list[str] = []

    @property
    def name(self) -> str:
        return self.remote.rpartition("/")[2] or os.path.basename(self.home) or self.home

    @property
    def aliases(self) -> list[str]:
        """The names under which the store may know this project, the surest first."""
        spellings = dict.fromkeys((self.remote, self.remote_as_written))
        remote = [f"remote:{spelling}" for spelling in spellings if spelling]
        return [*remote, *self.local_aliases, f"path:{os.path.normcase(self.home)}"]

    @property
    def main_checkout(self) -> str:
        """The folder that stands for all its worktrees. A bare repository has none."""
        return self.root if self.home == self.git else self.home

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


def git_folder_of(root: str) -> str:
    """Name the folder that has a checkout's own HEAD, which a worktree keeps elsewhere."""
    git = os.path.join(root, ".git")
    if os.path.isfile(git):
        return os.path.join(root, read_start(git).removeprefix("gitdir:").strip())
    return git


def _repository(root: str) -> Project:
    project = Project(root)
    git = git_folder_of(root)
    project.branch = _branch(git)
    if shared := read_start(os.path.join(git, "commondir")).strip():
        git = _real(os.path.join(git, shared))
        project.home = git.removesuffix(os.sep + ".git")
    project.git = git
    written, url = remotes.urls(git)
    project.remote_as_written = remotes.normalise(written)
    project.remote = remotes.resolve(url) or project.remote_as_written
    project.local_aliases = _birthmark(git)
    if url and not project.remote:
        source = _real(os.path.join(project.home, url.removeprefix("file://")))
        project.local_aliases += _birthmark(os.path.join(source, ".git")) or _birthmark(source)
    if project.local_aliases:
        project.local_aliases.append(_tenancy(git, project.local_aliases[0]))
    return project


def _branch(git: str) -> str:
    head = read_start(os.path.join(git, "HEAD")).strip().removeprefix("ref: ")
    if head == f"refs/heads/{NO_SUCH_BRANCH}":
        from memlite_hooks.base import reftable

        head = reftable.head(git)
    return head.partition("refs/heads/")[2]


def _tenancy(git: str, birthmark: str) -> str:
    """Make an alias for this repository at this path, which survives being restored from a copy.

    The reflog starts with the commit that the repository began with.
    """
    first_commit = read_start(os.path.join(git, "logs", "HEAD"), FIRST_LINE_BYTES).split()[1:2]
    return f"tenant:{short_id(git + (''.join(first_commit) or birthmark))}"


def _birthmark(git: str) -> list[str]:
    """Make an alias that survives a move, from the `description` file that git writes once."""
    try:
        status = os.stat(os.path.join(git, "description"))
    except (OSError, ValueError):
        return []
    return [f"inode:{status.st_ino}-{status.st_mtime_ns}"]


def _real(path: str) -> str:
    """Resolve links. Bytes that are not text are replaced, as the store could not keep them."""
    try:
        path = os.path.realpath(path.replace("\0", ""))
    except (OSError, ValueError):
        pass
    return path.encode(errors="replace").decode()
