"""What crashes and interruptions leave behind: turns with no Stop, and text in small files."""

import os
import time
from collections.abc import Iterator
from sqlite3 import Connection

from memlite_hooks.agents import registry, turns
from memlite_hooks.base import config, files
from memlite_hooks.base.errors import RedactionError
from memlite_hooks.base.records import EventKind, SpoolItem
from memlite_hooks.base.settings import CAPTURE_SETTINGS, Settings
from memlite_hooks.base.text import speakers
from memlite_hooks.privacy import redactor
from memlite_hooks.store import bookmarks, connection
from memlite_hooks.store.sidecars import spool, waiting

DAY = 86_400
# Claude Code deletes its transcripts after this long, so no session can be resumed later.
SESSION_SECONDS = 30 * DAY
TEMPORARY_SECONDS = 60


def settings_of(item: SpoolItem, settings: Settings) -> Settings:
    """Combine the item's own settings with any privacy rule that has been added since."""
    carried = {name: item.settings[name] for name in CAPTURE_SETTINGS if name in item.settings}
    current = config.load_leniently()
    for name in ("exclude_paths", "redact_patterns"):
        carried[name] = list(dict.fromkeys([*carried.get(name, []), *getattr(current, name)]))
    # What deletes text goes by today's settings alone.
    carried |= {"retention_days": current.retention_days, "note_folders": current.note_folders}
    return Settings(db_path=settings.db_path, **carried)


def missed_events(db: Connection, settings: Settings) -> Iterator[SpoolItem]:
    """Yield stand-ins for the events that a session which died never sent."""
    now = time.time()
    # The session's own settings may be gone or out of date, so take the careful ones.
    model = connection.get_meta(db).get("model", "")
    careful = config.load_leniently().for_capture() | {"model": model, "filter_sensitive": True}

    def stand_in(
        kind: EventKind, agent: str, transcript: str, session_id: str, folder: str
    ) -> SpoolItem:
        return SpoolItem(
            agent=agent,
            kind=kind,
            session_id=session_id,
            timestamp=int(now * 1000),
            cwd=folder,
            launch_folder=folder,
            transcript=transcript,
            settings=careful,
        )

    covered = set()
    for path, item in read_items(waiting.every(settings)):
        abandoned = not _is_running(item.client_pid) or _age(path, now) > DAY
        stamp = stamp_of(item.agent, item.transcript)
        on_disk = stamp is not None
        read = bookmarks.get(db, item.transcript)
        if on_disk and (abandoned or stamp != (read.size if read else 0)):
            covered.add(item.transcript)
            kind: EventKind = "end" if abandoned else "catch-up"
            folder = item.launch_folder or item.cwd
            made = stand_in(kind, item.agent, item.transcript, item.session_id, folder)
            yield made.model_copy(update={"note_taker": item.note_taker})
        # With no transcript, a slow Stop may still need this copy of the prompt.
        if abandoned and (on_disk or _age(path, now) > DAY):
            files.remove(path)
    for path, agent, session_id in spool.missed(settings):
        for transcript, folder in _transcripts_of(agent, session_id):
            yield stand_in("catch-up", agent, transcript, session_id, folder)
        files.remove(path)
    for mark in bookmarks.every(db):
        if (stamp := stamp_of(mark.agent, mark.path)) is None:
            bookmarks.drop(db, mark.path)
        elif mark.path not in covered and stamp != mark.size:
            yield stand_in("catch-up", mark.agent, mark.path, mark.session_id, mark.launch_folder)


def _transcripts_of(agent: str, session_id: str) -> Iterator[tuple[str, str]]:
    """Yield each transcript of a session, with the folder in which it was started."""
    if agent in speakers.LABELS:
        history = registry.named(agent).history
        for transcript in history.find_transcripts(session_id):
            if folder := turns.first_folder(history.transcript(transcript).turns()):
                yield transcript, folder


def stamp_of(agent: str, transcript: str) -> int | None:
    """Give the number that changes as a transcript does. None if that cannot be read."""
    return registry.named(agent).history.stamp(transcript) if agent in speakers.LABELS else None


def tidy(settings: Settings) -> None:
    """Finish redacting the text that is still waiting, and remove what has expired."""
    for path, item in read_items([*waiting.every(settings), *spool.items(settings)]):
        if not item.scrubbed:
            safer = scrubbed(item, settings_of(item, settings))
            is_changed = safer.prompts != item.prompts or safer.answer != item.answer
            if is_changed and os.path.exists(path):
                files.write_json(path, safer.model_dump(), durable=True)
    now = time.time()
    for folder in (settings.paths.spool, settings.paths.prompts, settings.paths.sessions):
        for path in files.list_files(folder):
            is_expired = folder != settings.paths.spool and _age(path, now) > SESSION_SECONDS
            if is_expired or _is_abandoned_write(path, now):
                files.remove(path)


def scrubbed(item: SpoolItem, settings: Settings) -> SpoolItem:
    """Redact an item fully. If a layer fails, drop its text, which the transcript still has."""
    given = [prompt.text for prompt in item.prompts]
    try:
        *texts, answer = redactor.redact_together([*given, item.answer], settings)
    except RedactionError as error:
        is_only_copy = stamp_of(item.agent, item.transcript) is None
        # A repair of the installation will mend this one.
        return (
            item
            if is_only_copy and isinstance(error.__cause__, ImportError)
            else item.without_text()
        )
    prompts = [p.model_copy(update={"text": t}) for p, t in zip(item.prompts, texts, strict=True)]
    return item.model_copy(update={"prompts": prompts, "answer": answer, "scrubbed": True})


def read_items(paths: list[str]) -> Iterator[tuple[str, SpoolItem]]:
    for path in paths:
        try:
            yield path, SpoolItem.model_validate(files.read_json(path))
        except (ValueError, OSError):
            continue  # a hook is still writing it, or it is not ours


def _age(path: str, now: float) -> float:
    return now - (files.modified_at(path) or now)


def _is_abandoned_write(path: str, now: float) -> bool:
    if not path.endswith(files.TEMPORARY_SUFFIX):
        return False
    pid = path.removesuffix(files.TEMPORARY_SUFFIX).rpartition(".")[2]
    return _age(path, now) > TEMPORARY_SECONDS or (pid.isdecimal() and not _is_running(int(pid)))


def _is_running(pid: int) -> bool:
    """True unless the process is known to be gone. On Windows, signal 0 would interrupt it."""
    if os.name == "posix" and pid > 0:
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            return False
        except (OSError, OverflowError):
            pass
    return True
