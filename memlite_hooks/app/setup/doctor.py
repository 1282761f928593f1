"""Checks of an installation. Each problem ends with the command that fixes it."""

import os
import shlex
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from memlite_hooks.agents import registry
from memlite_hooks.agents.adapter import Finding
from memlite_hooks.app import access
from memlite_hooks.app.setup import note_taker, roundtrip
from memlite_hooks.base import files, log
from memlite_hooks.base.errors import MemliteError, StoreError
from memlite_hooks.base.paths import HomePaths
from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory import indexing
from memlite_hooks.store import repair, statistics
from memlite_hooks.store.sidecars import held, spool, switches

FIX = "memlite doctor --fix"
BACKLOG_SECONDS = 120
SWITCHES = ("enabled", "capture", "recall", "filter_sensitive")
NETWORK_FILE_SYSTEMS = ("nfs", "cifs", "smb", "9p", "afs", "ceph", "fuse.sshfs", "fuse.rclone")
SYNCED_FOLDERS = ("Dropbox", "OneDrive", "Google Drive", "Mobile Documents", "CloudStorage")


def examine(settings: Settings, project: Project) -> Iterator[Finding]:
    yield from _settings(settings, project)
    yield from _agents(project)
    if not settings.privacy_unknown:  # until then, the hooks store nothing
        yield _round_trip(settings)
    yield _store(settings)
    problems = list(_folder_problems(settings))
    yield from problems or [Finding("folder", "Private, local and writable.")]
    yield from _backlog(settings)
    yield from note_taker.findings(settings)
    yield _errors(settings)


def _agents(project: Project) -> Iterator[Finding]:
    """Check each agent that has memlite. If none has, that is the default one's problem."""
    installers = {agent: agent.installer(project.root) for agent in registry.every()}
    checked = [agent for agent in installers if installers[agent].is_installed()]
    for agent, installer in installers.items():
        if agent in (checked or [registry.DEFAULT]):
            yield from installer.check()
        elif installer.is_found():
            command = f"`memlite install --agent {agent.name}`"
            yield Finding(agent.name, f"{agent.title} is here without memlite. {command} adds it.")


def _settings(settings: Settings, project: Project) -> Iterator[Finding]:
    for problem in settings.problems:
        variable = problem.partition(" ")[0]
        edit = f"$EDITOR {shlex.quote(HomePaths().config)}"
        yield Finding("settings", problem, f"unset {variable}" if variable in os.environ else edit)
    if settings.privacy_unknown:
        yield Finding("settings", "Nothing is stored until the config file is corrected.")
        return
    off = [name for name in SWITCHES if not getattr(settings, name)]
    if switches.paused_since(switches.open_pauses(settings), project) is not None:
        yield Finding("settings", "Paused here. `memlite resume` ends the pause.")
    elif switches.is_excluded(settings, project, os.getcwd()):
        yield Finding("settings", "This folder is in exclude_paths.")
    elif off:
        yield Finding("settings", f"Switched off: {', '.join(off)}.")
    elif not settings.problems:
        yield Finding("settings", "Valid.")


def _round_trip(settings: Settings) -> Finding:
    try:
        indexing.load_model(settings.model)
    except MemliteError as error:
        return Finding("round trip", str(error), "unset MEMLITE_MODEL")
    try:
        timing = roundtrip.prove(settings)
    except MemliteError as error:
        return Finding("round trip", str(error), "memlite install")
    text = f"Prompt hook {timing.prompt_ms} ms, Stop hook {timing.stop_ms} ms."
    return Finding("round trip", text)


def _store(settings: Settings) -> Finding:
    path = settings.db_path
    if not os.path.exists(path):
        return Finding("store", f"None yet. The first turn makes {path}.")
    try:
        with access.Access(settings, None).writing() as db:
            if not repair.is_sound(db):
                text = f"{path} is damaged: it fails SQLite's integrity check."
                return Finding("store", text, FIX)
            if not repair.index_agrees(db):
                return Finding("store", "The search index does not match the memories.", FIX)
            count = statistics.memories(db)
    except StoreError as error:
        return Finding("store", str(error), error.fix)
    hint = "" if count else " `memlite import` reads past sessions."
    return Finding("store", f"{path} is sound. Memories: {count:,}.{hint}")


def exposed_paths(settings: Settings) -> list[Path]:
    """List our files that other users can read. A folder that the user chose is not ours."""
    if os.name != "posix":
        return []
    ours = map(Path, [HomePaths().folder, *settings.paths.existing()])
    return [path for path in ours if path.exists() and path.stat().st_mode & 0o077]


def _folder_problems(settings: Settings) -> Iterator[Finding]:
    folder = Path(settings.db_path).parent
    existing = next(path for path in (folder, *folder.parents) if path.exists())
    quoted = shlex.quote(str(existing))
    if not existing.is_dir():
        yield Finding("folder", f"{existing} is not a folder.", f"mv {quoted}{{,.old}}")
    elif not os.access(existing, os.W_OK):
        yield Finding("folder", f"{existing} is not writable.", f"chmod u+rwx {quoted}")
    elif shutil.disk_usage(existing).free < 20_000_000:
        yield Finding("folder", "The disk is full. Free some space.", FIX)
    if exposed := exposed_paths(settings):
        yield Finding("folder", f"Other users can read {exposed[0]}.", FIX)
    table = Path("/proc/mounts")
    mounts = table.read_text(errors="replace") if table.exists() else ""
    if kind := shared_storage(existing.resolve(), mounts):
        text = f"The store is on {kind}, where SQLite's locks can fail. Move it to a local disk."
        yield Finding("folder", text, "export MEMLITE_DB_PATH=/a/local/folder/memories.db")


def shared_storage(folder: Path, mounts: str) -> str | None:
    """Name the synced folder or network file system that holds `folder`, if one does."""
    for name in SYNCED_FOLDERS:
        if any(part.startswith(name) for part in folder.parts):
            return name
    rows = [row for row in map(str.split, mounts.splitlines()) if len(row) > 2]
    kinds = {Path(place.replace("\\040", " ")): kind for _, place, kind, *_ in rows}
    kind = next((kinds[path] for path in (folder, *folder.parents) if path in kinds), "")
    if kind.startswith(NETWORK_FILE_SYSTEMS) or str(folder).startswith("\\\\"):
        return f"a network file system ({kind or 'a share'})"
    return None


def _backlog(settings: Settings) -> Iterator[Finding]:
    items = spool.items(settings)
    aside = spool.set_aside_items(settings)
    oldest = min((files.modified_at(path) or time.time() for path in items), default=time.time())
    if abs(time.time() - oldest) > BACKLOG_SECONDS:
        since = time.strftime("%Y-%m-%d %H:%M", time.localtime(oldest))
        yield Finding("backlog", f"Events waiting to be stored: {len(items)}, since {since}.", FIX)
    elif waiting := held.every():
        yield Finding("backlog", f"Events held while the config file was wrong: {len(waiting)}.")
    elif not aside:
        text = f"Events being stored: {len(items)}." if items else "Nothing is waiting."
        yield Finding("backlog", text)
    if aside:
        yield Finding("backlog", f"Events that kept failing and were set aside: {len(aside)}.", FIX)


def _errors(settings: Settings) -> Finding:
    recent = log.recent(settings.paths.log)
    if not recent:
        return Finding("log", "No errors this week.")
    heading = f"Errors this week in {settings.paths.log}: {len(recent)}. The last:"
    return Finding("log", "\n".join([heading, *recent[-3:]]))
