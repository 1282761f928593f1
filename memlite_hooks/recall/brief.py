"""What a session starts with: the standing rules, and where the last one on this branch stopped."""

from __future__ import annotations

from collections.abc import Sequence

from memlite_hooks.base.project import Project
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text import parts
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.recall import caveats, excerpt, lines, successors
from memlite_hooks.recall.lines import Line
from memlite_hooks.recall.ranking import Candidate
from memlite_hooks.store import lookup, projects
from memlite_hooks.store.connection import Connection

TOKENS = 400
LAST_STOP_TOKENS, RULE_TOKENS, QUESTION_TOKENS = 90, 60, 30
# A transcript names no branch, or this one, where there is none.
NO_BRANCH = ("", "HEAD")


class Brief:
    """The lines of a brief, and the ids of the memories that they give in full (`held`)."""

    def __init__(self, lines: list[Line], held: list[str]) -> None:
        self.lines = lines
        self.held = held


def compose(
    db: Connection,
    project: Project | None,
    settings: Settings,
    audience: lines.Audience,
    session_id: str = "",
    instruction_files: Sequence[str] = (),
) -> Brief:
    """Write the brief, without the rules that the agent's `instruction_files` already state."""
    scope = projects.reach(db, project) if project else [projects.GLOBAL]
    budget = min(TOKENS, settings.session_tokens) if settings.max_injections else 0
    stop = Brief([], [])
    if project:
        stop = last_stop(db, scope[:-1] or scope, project, session_id, settings, audience.speaker)
    room = budget - lines.FRAME_TOKENS - sum(line.tokens for line in stop.lines)
    brief = standing_rules(db, scope, project, room, settings, instruction_files)
    # The last exchange may have done nothing but state one of these rules.
    closing = [line for line in stop.lines if line.id not in brief.held]
    shown = lines.within([*brief.lines, *closing], budget, audience.injection_units)
    has_stop = any(line in shown for line in closing)
    return Brief(shown, brief.held + stop.held if has_stop else brief.held)


def standing_rules(
    db: Connection,
    scope: list[int],
    project: Project | None,
    room: float,
    settings: Settings,
    loaded: Sequence[str],
) -> Brief:
    """Give the rules that fit. The project's own come first, and overrule global ones."""
    brief = Brief([], [])
    threshold = settings.importance_threshold
    rules = [(number, rule) for number in scope for rule in lookup.rules(db, number, threshold)]
    if not rules:
        return brief
    from memlite_hooks.base.text import claims, relations
    from memlite_hooks.recall import instructions

    stated = instructions.read(loaded)
    own: list[claims.Claim] = []
    for number, rule in rules:
        text = rule["response"]
        byline = lines.byline(db, rule["id"], settings.author)
        byline += caveats.whose(db, number, project) if project else ""
        line = Line(rule["id"], rule["timestamp"], f"{byline}Rule: {shorten(text, RULE_TOKENS)}")
        if line.tokens > room:
            continue
        claim = claims.read(text)
        if number != projects.GLOBAL:
            own.append(claim)
        elif any(relations.between(mine, claim) for mine in own):
            continue
        if instructions.state(stated, claim):
            continue
        room -= line.tokens
        brief.lines.append(line)
        if count_tokens(text) <= RULE_TOKENS:
            brief.held.append(rule["id"])
        source = lookup.slot_of(db, rule["source"])
        if source is not None and claims.says_only(_all_text(db, source), text):
            brief.held.append(rule["source"])
    return brief


def _all_text(db: Connection, slot: int) -> str:
    return " ".join([*lookup.texts(db, slot), *map(parts.wording, lookup.parts(db, slot))])


def last_stop(
    db: Connection,
    numbers: list[int],
    project: Project,
    session_id: str,
    settings: Settings,
    speaker: str,
) -> Brief:
    """Give the latest exchange of another session on this branch, if there is one."""
    names = [project.branch] if project.branch else NO_BRANCH
    threshold = settings.importance_threshold
    latest = (lookup.last_on_branch(db, n, names, session_id, threshold) for n in numbers)
    _, slot = max(filter(None, latest), default=(0, None))
    if slot is None:
        return Brief([], [])
    [candidate] = map(Candidate, lookup.candidates(db, [slot]))
    whole = "".join(lookup.texts(db, slot))
    sentences = lines.sentences_of(db, candidate, whole, {})
    fits = sum(sentence.tokens for sentence in sentences) <= LAST_STOP_TOKENS
    text = excerpt.join(excerpt.choose(sentences, LAST_STOP_TOKENS, set()), speaker)
    question = excerpt.closing_question(whole, candidate)
    if question and question not in text:
        text += f" {excerpt.GAP} {shorten(question, QUESTION_TOKENS)}"
    place = f" on {shorten(project.branch, QUESTION_TOKENS)}" if project.branch else ""
    labels = successors.label(db, candidate) + caveats.label(db, candidate, project, text)
    text = f"Where the last session{place} stopped: {labels}{text}"
    return Brief([Line(candidate.id, candidate.timestamp, text)], [candidate.id] if fits else [])
