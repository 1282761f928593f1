"""The lines that a hook shows the user."""

import os
import time

from memlite_hooks.base import files
from memlite_hooks.base.paths import HomePaths
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.sizes import count_tokens
from memlite_hooks.store.sidecars import spool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memlite_hooks.agents.events import Event
    from memlite_hooks.recall.frame import Line

STUCK_SECONDS = 3_600
DAY = 86_400
# One bad item is for `doctor`. This many within a few days is a broken installation.
MANY_SET_ASIDE = 3
MESSAGE = "memlite has not been able to save recent turns. Run `memlite doctor` to see why."
UNWRITTEN = (
    "memlite could not save this turn: {}. Once that is mended, `memlite import` takes it from "
    "the transcript."
)
MISTYPED = "memlite takes a switch that it cannot read for off. {}"
NEW_HOOKS = (
    "memlite can now give lessons at a file, a command or an error, and in subagents. Run "
    "`memlite install` again (with --project if you used that) to add the hooks for it."
)
HELD = (
    "memlite stores nothing until its settings are corrected, and then takes these turns from "
    "their transcripts. {} `memlite doctor` checks the settings."
)


def about_failing_writes(settings: Settings, *, at_start: bool = False) -> str:
    if settings.privacy_unknown:
        return HELD.format(" ".join(settings.problems))
    if settings.is_off_by_mistake:
        return MISTYPED.format(" ".join(settings.problems))
    now = time.time()
    written = files.modified_at(settings.db_path) or now
    queued = spool.items(settings)
    stuck = queued and now - (files.modified_at(queued[0]) or now) > STUCK_SECONDS
    aside = spool.set_aside_items(settings)[-MANY_SET_ASIDE:]
    recent = [path for path in aside if now - (files.modified_at(path) or 0) < 3 * DAY]
    broken = len(recent) == MANY_SET_ASIDE
    # Where nothing can be written, no state can say "already told", so only the start tells.
    unwritable = at_start and now - written > DAY and not _can_write(settings)
    return MESSAGE if stuck or broken or unwritable else ""


def about_new_hooks(event: "Event") -> str:
    """Tell the user of an older installation, once, how to gain the hooks that it lacks."""
    marker = HomePaths().told_of_hooks
    if os.path.exists(marker) or not event.agent.lacks_new_hooks(event.launch_folder or event.cwd):
        return ""
    try:
        return NEW_HOOKS if files.create_new(marker) else ""
    except OSError:
        return ""  # with nowhere to note that it was said, it would be said every time


def about_injection(shown: list["Line"], context: str) -> str:
    noun = "memory" if len(shown) == 1 else "memories"
    size = f"{len(shown)} {noun}, {count_tokens(context):.0f} tokens"
    return f"memlite added {size}, first [{shown[0].id}]. `memlite why` explains."


def _can_write(settings: Settings) -> bool:
    probe = os.path.join(settings.paths.spool, "probe")
    try:
        files.write_atomically(probe, b"probe")
        files.remove(probe)
    except OSError:
        return False
    return True
