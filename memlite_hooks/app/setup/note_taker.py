"""Switch the note-taker on in the config file, and check on it for `doctor`."""

import os
import shlex
import tomllib
from collections.abc import Iterator

from memlite_hooks.agents.adapter import Finding
from memlite_hooks.app import access
from memlite_hooks.base import clock, config, files
from memlite_hooks.base.errors import NoteTakerError, StoreError
from memlite_hooks.base.paths import HomePaths
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.unicode import read_text_file
from memlite_hooks.memory.note_taker import asking, consent
from memlite_hooks.memory.note_taker.ledger import Ledger
from memlite_hooks.store import noting

AREA = "note-taker"


def is_decided() -> bool:
    """Whether the user has already named a note-taker, or switched it off."""
    written = map(config.setting_name, tomllib.loads(_config_text()))
    return "note_taker" in written or bool(os.environ.get(consent.VARIABLE, "").strip())


def offer(client: str, settings: Settings) -> str:
    return f"""
A model can write the lessons of your sessions. By itself, memlite can only quote them.
  Sent:  the turns that memlite stores, with secrets masked, and the lessons that they touch.
  To:    {client}'s smallest model, through your own login, after a session ends.
  Cost:  about 1,000 tokens a turn, in one call for ten turns, out of your plan's allowance.
         At most {settings.note_taker_calls:,} calls and {settings.note_taker_tokens:,} tokens \
a day. `memlite stats` shows what it spent."""


def switch_on(program: str) -> None:
    # At the top, as a later line could fall inside a table.
    text = f'note_taker = "{program}"\n{_config_text()}'
    files.write_atomically(os.path.realpath(HomePaths().config), text.encode())


def findings(settings: Settings) -> Iterator[Finding]:
    choice = consent.of_user(settings.db_path, os.getcwd())
    if choice.ignored:
        names = ", ".join(sorted(choice.ignored))
        yield Finding(AREA, f"This repository's settings set {names}, which cannot switch it on.")
    if not choice.settings.note_taker:
        yield Finding(AREA, "Off. No model is called.")
        return
    try:
        asking.command_of(choice.settings, choice.environment)
        yield _progress(choice.settings)
    except NoteTakerError as error:
        yield Finding(AREA, str(error), f"$EDITOR {shlex.quote(HomePaths().config)}")
    except StoreError:
        pass  # the store has a finding of its own


def _progress(settings: Settings) -> Finding:
    with access.Access(settings, None).reading() as db:
        ledger, given_up = Ledger.load(db), noting.given_up(db)
        waiting = [turn.timestamp for turn in noting.waiting(db)]
        failed = ledger.last_attempt(settings)
        tried = [turn.timestamp for turn in noting.sendable(db, failed.turns if failed else [])]
    counts = f" Turns waiting: {len(waiting):,}." if waiting else ""
    counts += f" Given up after too many tries: {len(given_up):,}." if given_up else ""
    times = [*waiting, *given_up, *tried]
    again = f"memlite learn --all-projects --since {clock.local(min(times))}" if times else ""
    if failed and failed.cause and tried:
        text = f"{failed.cause}\nThat was at {clock.local(failed.at, '%Y-%m-%d %H:%M')}.{counts}"
        return Finding(AREA, text, again)
    today = (
        f"Today it has used {ledger.today.calls:,} of {settings.note_taker_calls:,} calls and "
        f"{ledger.today.tokens:,} of {settings.note_taker_tokens:,} tokens."
    )
    return Finding(AREA, f"On. {today}{counts}", again if given_up else "")


def _config_text() -> str:
    return read_text_file(HomePaths().config) if os.path.exists(HomePaths().config) else ""
