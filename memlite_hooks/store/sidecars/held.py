"""Events that passed while the config file could not be read. They hold no text.

That file may name another store or switch capture off, so they wait in our home folder. Once it is
mended, each is judged by it and by the variables of its own session.
"""

import os
import time

from memlite_hooks.base import config, files, log
from memlite_hooks.base.files import Fields
from memlite_hooks.base.paths import HomePaths
from memlite_hooks.base.project import identify
from memlite_hooks.base.settings import Settings
from memlite_hooks.store.sidecars import spool, switches


def keep(item: Fields) -> None:
    names = (*config.VARIABLES, config.IN_NOTE_TAKER, *config.mistyped_variables(os.environ))
    variables = {name: os.environ[name] for name in names if name in os.environ}
    path = os.path.join(HomePaths().held, f"{time.time_ns():020}-{os.getpid()}.json")
    files.write_json(path, {**item, "variables": variables})


def every() -> list[str]:
    return files.list_files(HomePaths().held, ".json")


def release(draining: str = "") -> None:
    """Release each session's events, and start the workers. The caller is `draining` one store."""
    sessions: dict[str, dict[str, Fields]] = {}
    for path in every():
        if item := files.read_json(path):
            sessions.setdefault(item["session_id"], {})[path] = item
    stores = {}
    for items in sessions.values():
        try:
            if settings := _release_session(items):
                stores[settings.db_path] = settings
        except OSError as error:  # its store is out of reach, which must not hold up the others
            log.failure(Settings().paths.log, "a held session has to wait", error)
    for store in stores.keys() - {draining}:
        spool.start_worker(stores[store])


def _release_session(items: dict[str, Fields]) -> Settings | None:
    """Mark the turns that stay out, and queue the last other event. Returns that one's settings."""
    queued, latest = None, {}
    for item in items.values():
        settings = config.load_leniently(item["variables"])
        if settings.privacy_unknown:
            return None
        is_excluded = switches.is_excluded(settings, identify(item["cwd"]), item["cwd"])
        if settings.enabled and settings.capture and not is_excluded:
            queued, latest = settings, item
        else:
            switches.mark_skipped(settings, item)
    if queued:
        spool.add(queued, latest)
    for path in items:
        files.remove(path)
    return queued
