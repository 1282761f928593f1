"""The flag form of `memlite hook`, for scripts. It works in the foreground."""

import json
import os
import sys

from memlite_hooks.agents import registry
from memlite_hooks.base import clock, log
from memlite_hooks.base.errors import InputError
from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.unicode import from_argument
from memlite_hooks.hooks import output
from memlite_hooks.store.sidecars import switches

PROMPT_EVENTS = ("prompt", "user-prompt-submit")
RESPONSE_EVENTS = ("response", "assistant-response-complete")
VALUE_FLAGS = ("--event", "--query", "--prompt", "--response", "--agent")
USAGE = (
    "Use --event=prompt --query=TEXT, or --event=response --prompt=TEXT --response=TEXT, "
    "with or without --json."
)


def run(arguments: list[str], settings: Settings) -> None:
    notes: list[str] = []
    stats = {"memoriesRetrieved": 0, "memoriesSaved": 0, "filtered": 0}
    text = ""
    try:
        flags = _parse(arguments)
    except InputError as error:
        if sys.stderr.isatty():
            print(f"memlite: {error}", file=sys.stderr)
        raise
    try:
        project = identify(os.getcwd())
        if switches.is_off(settings, project, os.getcwd()):
            pass
        elif flags["--event"] in PROMPT_EVENTS and settings.recall:
            query = flags.get("--query") or flags.get("--prompt", "")
            text, notes = _recall(query, project, settings)
            stats["memoriesRetrieved"] = len(notes)
        elif flags["--event"] in RESPONSE_EVENTS and settings.capture:
            if settings.privacy_unknown:
                raise InputError(
                    "Nothing is stored until the config file is right. Run `memlite doctor`."
                )
            stats["memoriesSaved"], stats["filtered"] = _capture(flags, project, settings)
    except Exception as error:
        log.failure(settings.paths.log, "hook", error)
        print(f"memlite: {log.describe(error)}", file=sys.stderr)
    if "--json" in flags:
        output.write(json.dumps({"injectedContent": notes, "stats": stats}, ensure_ascii=False))
    elif text:
        output.write(text)


def _parse(arguments: list[str]) -> dict[str, str]:
    flags = {}
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, value = argument.partition("=")
        if name not in (*VALUE_FLAGS, "--json"):
            raise InputError(f"Unknown flag. {USAGE}")
        if not equals and name != "--json":
            value = next(remaining, "")
        flags[name] = from_argument(value)
    if flags.get("--event") not in (*PROMPT_EVENTS, *RESPONSE_EVENTS):
        raise InputError(f"Missing or unknown --event. {USAGE}")
    return flags


def _recall(query: str, project: Project, settings: Settings) -> tuple[str, list[str]]:
    from memlite_hooks.recall import frame, injection
    from memlite_hooks.store import connection

    db = connection.open_for_hook(settings.db_path, wait=5)
    chosen = injection.decide(db, query, project, settings, registry.DEFAULT).lines if db else []
    return frame.render(chosen), [note.full for note in chosen]


def _capture(flags: dict[str, str], project: Project, settings: Settings) -> tuple[int, int]:
    """Store the exchange. Returns how many were saved, and how many had something masked."""
    from memlite_hooks.agents.turns import Turn
    from memlite_hooks.app import access
    from memlite_hooks.memory.capture.exchanges import Ingester
    from memlite_hooks.memory.outcomes import Outcome

    key = os.urandom(16).hex()
    agent = registry.named(flags.get("--agent", registry.DEFAULT.name))
    turn = Turn(key, f"cli-{key[:12]}", clock.now(), os.getcwd(), agent.name, project.branch)
    turn.say("user", agent.own_words(flags.get("--prompt") or flags.get("--query", "")))
    turn.say("assistant", flags.get("--response", "").strip())
    with access.writing(settings) as db:
        ingester = Ingester(db, settings)
        return ingester.ingest([turn.exchange()])[Outcome.STORED], ingester.masked
