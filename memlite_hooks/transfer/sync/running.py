"""Choose, check and remember targets, and sync with one."""

import os
from contextlib import AbstractContextManager
from pathlib import Path
from sqlite3 import Connection

from memlite_hooks.base import guards
from memlite_hooks.base.errors import InputError, SyncError
from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.memory.capture import purging
from memlite_hooks.memory.curation import projects as curation
from memlite_hooks.memory.masking import Masker
from memlite_hooks.store import connection, targets
from memlite_hooks.store.targets import Target
from memlite_hooks.transfer.sync import git
from memlite_hooks.transfer.sync.rounds import Report, Round

PERSONAL_FOLDER, TEAM_FOLDER = "memlite", "memlite-team"
MOST_TRIES = 5


def add(db: Connection, settings: Settings, given: str, team: Project | None) -> Target:
    """Remember a target, once it is known to be there. A folder is made if its parent exists."""
    git.check(given)
    address = given if git.is_url(given) else os.path.abspath(os.path.expanduser(given))
    if not git.is_url(address):
        _check_place(Path(address), is_team=team is not None)
    if not git.is_remote(address):
        try:
            Path(address).mkdir(0o777 if team else 0o700, exist_ok=True)
        except OSError as error:
            raise InputError(
                f"Cannot use {address}: {error.strerror}. Give a folder, or a git remote."
            ) from None
    with _locked(settings):
        root, _ = _root(settings, address, may_ask=True)
        _refuse_mixing(root, is_team=team is not None)
    # By name, on which colleagues agree even if each has a fork.
    folder = f"{TEAM_FOLDER}/{short_id(team.name.lower())}" if team else PERSONAL_FOLDER
    with connection.Transaction(db):
        number = Masker(settings).project_number(db, team) if team else None
        return targets.remember(db, address, folder, number)


def run(db: Connection, settings: Settings, target: Target, now: int, *, may_ask: bool) -> Report:
    report = Report()
    shared = targets.every(db)
    try:
        with _locked(settings):
            curation.reunite(db, settings)
            if target not in targets.every(db):
                return report
            clone = _until_published(db, settings, target, report, now, may_ask)
            if clone and report.has_scrubbed:
                clone.discard()  # its history has the text
    except OSError as error:
        raise SyncError(
            f"Cannot use {target.address}: {error.strerror}. What could be read was received. "
            "Nothing is lost; sync again once you can write there."
        ) from None
    finally:
        report.problems += [
            f"No longer sharing with {one.address}, as its project was merged with another. Run "
            "`memlite sync --team` with it to share them both."
            for one in set(shared) - set(targets.every(db))
        ]
        if report.has_removed_text:
            purging.purge(db, settings)
    return report


def _locked(settings: Settings) -> AbstractContextManager[None]:
    return guards.locked(settings.paths.sync_lock, "Another sync")


def _until_published(
    db: Connection, settings: Settings, target: Target, report: Report, now: int, may_ask: bool
) -> git.Clone | None:
    for _ in range(MOST_TRIES):
        root, clone = _root(settings, target.address, may_ask=may_ask)
        _refuse_mixing(root, is_team=target.project is not None)
        report.problems.clear()
        Round(db, settings, target, root, report).run(now)
        if clone is None or clone.publish():
            return clone
    raise SyncError("Other devices kept pushing first. Nothing is lost; sync again.")


def _root(settings: Settings, address: str, *, may_ask: bool) -> tuple[Path, git.Clone | None]:
    if git.is_remote(address):
        clone = git.Clone(address, Path(settings.paths.clones, short_id(address)), may_ask=may_ask)
        clone.refresh()
        return clone.folder, clone
    if not os.path.isdir(address):
        raise SyncError(f"{address} is not there. Nothing is lost; sync again once it is back.")
    return Path(address), None


def _check_place(path: Path, *, is_team: bool) -> None:
    if {".git", TEAM_FOLDER} & set(path.parts):
        raise InputError(f"{path} is inside .git or {TEAM_FOLDER}. Give the target itself.")
    root = identify(str(path)).root
    in_checkout = os.path.exists(os.path.join(root, ".git"))
    if in_checkout and not is_team and not git.is_remote(str(path)):
        raise InputError(
            f"{root} is a git checkout, and your exchanges would be committed with it. Give a "
            "folder outside it, or a git remote for memories alone."
        )


def _refuse_mixing(root: Path, *, is_team: bool) -> None:
    if is_team and (root / PERSONAL_FOLDER).exists():
        raise InputError(
            "This target holds someone's whole memory, so it cannot be a team's. Give another."
        )
    if not is_team and (root / TEAM_FOLDER).exists():
        raise InputError(
            "This is a team's target, and your exchanges must not go there. Add --team, or give "
            "another."
        )
