"""A git remote as a folder. Git does the transport, the authentication and the history."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from memlite_hooks.base import files, guards
from memlite_hooks.base.errors import InputError, SyncError
from memlite_hooks.base.git import environment

SECONDS = 300
# A scratch clone needs no identity, signature or hook of the user's, and must not alter a byte.
OPTIONS = f"""-c user.name=memlite -c user.email=memlite@localhost -c commit.gpgsign=false
    -c core.hooksPath={os.devnull} -c core.autocrlf=false -c core.symlinks=false
    -c gc.autoDetach=false -c push.gpgSign=false -c push.followTags=false
    -c push.recurseSubmodules=no -c core.fsmonitor=false -c core.attributesFile={os.devnull}
    -c color.ui=false""".split()
URL = re.compile(r"[a-z][a-z+]*://|(?:[\w.-]+@)?[\w.-]{2,}:(?![\\/])|[\w.-]+@[\w.-]+:")


def is_url(address: str) -> bool:
    return URL.match(address) is not None


def is_remote(address: str) -> bool:
    """Whether git can push to it. A checkout would not accept that, and so is just a folder."""
    inside = (os.path.join(address, name) for name in ("HEAD", "objects", "refs"))
    is_bare = all(map(os.path.exists, inside))
    return is_url(address) or is_bare or address.endswith(".git")


def check(address: str) -> None:
    if re.match(r"https?://[^/]*@|\w+://[^/@]*:[^/@]*@", address):
        raise InputError(
            "The address holds credentials, which memlite would have to store. Leave them out, and "
            "let git's credential helper or SSH give them."
        )


class Clone:
    """A cache of the remote. Each round starts from the remote's state, so nothing is merged."""

    def __init__(self, address: str, folder: Path, *, may_ask: bool) -> None:
        self.folder = folder
        self._url = address if is_url(address) else Path(address).as_uri()
        self._env = environment()
        if not may_ask:
            self._env |= {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"}

    def refresh(self) -> None:
        if self.folder.exists():
            try:
                self._git("fetch", "--quiet", "origin", self._branch())
                self._git("reset", "--quiet", "--hard", "FETCH_HEAD")
                self._git("clean", "--quiet", "-fdx")
                return
            except SyncError:
                # Still empty, left locked by a killed git, or out of reach, which this will say.
                self._git("ls-remote", "--", self._url, "HEAD", outside=True)
                self.discard()
        files.make_private_folder(str(self.folder.parent))
        options = ("--quiet", "--depth=1", "--origin=origin")
        self._git("clone", *options, "--", self._url, str(self.folder), outside=True)

    def publish(self) -> bool:
        """Commit and push. Returns False if another device has pushed in the meantime."""
        self._git("add", "--all", "--force")
        if not self._git("status", "--porcelain"):
            return True
        self._git("commit", "--quiet", "--message=Sync memories")
        before = self._git("rev-list", "--max-count=1", "--skip=1", "HEAD")
        try:
            self._git("push", "--quiet", "origin", f"HEAD:{self._branch()}")
        except SyncError:
            if self._git("ls-remote", "origin", self._branch()).partition("\t")[0] == before:
                raise
            return False
        return True

    def discard(self) -> None:
        guards.remove_folder(str(self.folder))

    def _branch(self) -> str:
        return self._git("symbolic-ref", "HEAD")

    def _git(self, *arguments: str, outside: bool = False) -> str:
        if not (program := shutil.which("git")):
            raise SyncError("git is not on PATH. Install it, or sync with a folder.")
        # Named, so that a broken clone cannot make git look for a repository above it.
        place = [] if outside else ["--git-dir=.git", "--work-tree=."]
        try:
            done = subprocess.run(
                [program, *OPTIONS, *place, *arguments],
                cwd=self.folder.parent if outside else self.folder,
                env=self._env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=SECONDS,
                umask=0o077,
            )
        except subprocess.TimeoutExpired:
            raise SyncError(
                f"git {arguments[0]} gave no answer in {SECONDS} s. Sync again later."
            ) from None
        if done.returncode:
            said = " ".join(filter(str.isprintable, done.stderr.splitlines()[:2]))[:300]
            raise SyncError(
                f"git {arguments[0]} failed: {said}\nNothing is lost. Check the address and your "
                "access, and sync again."
            )
        return done.stdout.strip()
