"""Events that passed while the config file could not be read. They hold no text.

That file may name another store or switch capture off, so they wait in our home folder. Once it is
mended, each is judged by it and by the variables of its own session.
"""

import os
import time

from memlite_hooks.base import config, files
from memlite_hooks.base.files import Fields
from memlite_hooks.base.paths import HomePaths
from memlite_hooks.base.project import identify
from memlite_hooks.store.sidecars import spool, switches


def keep(item: Fields) -> None:
    variables = {name: os.environ[name] for name in config.VARIABLES if name in os.environ}
    path = os.path.join(HomePaths().held, f"{time.time_ns():020}-{os.getpid()}.json")
    files.write_json(path, {**item, "variables": variables})


def release() -> None:
    """Mark the turns that must stay out, and queue each session to be read from its transcript."""
    sessions: dict[str, dict[str, Fields]] = {}
    for path in files.list_files(HomePaths().held, ".json"):
        if item := files.read_json(path):
            sessions.setdefault(item["session_id"], {})[path] = item
    stores = {}
    for items in sessions.values():
        latest = None
        for item in items.values():
            settings = config.load_leniently(item["variables"])
            if settings.privacy_unknown:
                return
            is_excluded = switches.is_excluded(settings, identify(item["cwd"]), item["cwd"])
            if settings.enabled and settings.capture and not is_excluded:
                latest = settings, item
            else:
                switches.mark_skipped(settings, item)
        if latest:
            settings, item = latest
            spool.add(settings, item)
            stores[settings.db_path] = settings
        for path in items:
            files.remove(path)
    for settings in stores.values():
        spool.start_worker(settings)
