"""What the user has said in the session whose model is calling a tool."""

import os
from collections.abc import Iterator
from sqlite3 import Connection
from typing import NamedTuple

from memlite_hooks.agents import registry
from memlite_hooks.agents.turns import Turn
from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.records import SpoolItem
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.memory.capture import leftovers
from memlite_hooks.memory.curation import evidence
from memlite_hooks.privacy import redactor
from memlite_hooks.store import selection
from memlite_hooks.store.sidecars import waiting


class Witness(NamedTuple):
    """The turn in which the user said something. It may not be stored yet."""

    session_id: str
    turn: str
    quote: str


def witness(
    db: Connection, settings: Settings, here: Project | None, rule: str, quote: str
) -> Witness | None:
    """Find the turn of this session in which the user said what a rule quotes."""
    if not quote or not (items := _prompts_being_answered(settings, here)):
        return None
    masked = redactor.redact(quote, settings)
    for turn, said in _said(db, settings, items):
        if evidence.is_users_rule(rule, masked, said):
            return Witness(items[0].session_id, turn, masked)
    return None


def _prompts_being_answered(settings: Settings, here: Project | None) -> list[SpoolItem]:
    """List the session's prompts that have no answer yet, the latest first.

    A tool call does not name its session. But its turn is under way, and the client that sent the
    prompt is the one that started this server.
    """
    every = [item for _, item in leftovers.read_items(waiting.every(settings))]
    own = [item for item in every if item.client_pid == os.getppid()]
    if not own and here:
        # Behind a launcher or HTTP, only a session that is alone in the project can be told.
        own = [one for one in every if identify(one.cwd, one.launch_folder).home == here.home]
        own = own if len({item.session_id for item in own}) == 1 else []
    own.sort(key=lambda item: item.timestamp, reverse=True)
    return [item for item in own if item.session_id == own[0].session_id]


def _said(
    db: Connection, settings: Settings, items: list[SpoolItem]
) -> Iterator[tuple[str, list[str]]]:
    """Yield each turn's id with the user's words, masked, so that nothing private is quoted."""
    latest = items[0]
    # With no turn id, only the transcript can name the turn.
    running = None if latest.turn else _running_turn(latest)
    for item in [latest] if running else items:
        texts = (
            running.said_by("user")
            if running
            else [prompt.text for prompt in item.prompts if prompt.sender == "user"]
        )
        masked = redactor.redact_together(texts, settings)
        typed = [piece for text in masked for piece in evidence.typed(text)]
        yield short_id(running.key if running else item.turn), typed
    for stored in selection.newest_first(db, selection.Filter(session_id=latest.session_id)):
        if stored.kind == "episode" and not stored.replaced_by:
            yield stored.id, evidence.of_user(stored)
    # An answer to a dialog and the reason for a refusal pass no hook that keeps them.
    if turn := running or _running_turn(latest):
        texts = [part.text for part in turn.parts if part.kind in evidence.SPOKEN]
        yield short_id(turn.key), redactor.redact_together(texts, settings)


def _running_turn(item: SpoolItem) -> Turn | None:
    if leftovers.stamp_of(item.agent, item.transcript) is None:
        return None
    agent = registry.named(item.agent)
    if not item.turn and not agent.writes_before_hooks:
        return None
    own = None
    for turn in agent.history.transcript(item.transcript, 0, item.cwd).turns():
        own = turn if item.turn in ("", turn.key) else own
    return own
