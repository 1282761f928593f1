"""What a session starts with: the standing rules, and where the last one on this branch stopped."""

from __future__ import annotations

from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.recall import excerpt, lines, successors
from memlite_hooks.recall.lines import Line
from memlite_hooks.recall.ranking import Candidate
from memlite_hooks.store import lookup, projects

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from memlite_hooks.base.config import Settings
    from memlite_hooks.base.project import Project

TOKENS = 400
LAST_STOP_TOKENS, RULE_TOKENS, QUESTION_TOKENS = 90, 60, 30
# A transcript names no branch, or this one, where there is none.
NO_BRANCH = ("", "HEAD")


class Brief:
    """`held` are the ids of the memories that it gives in full.

    `folder` is where to look for CLAUDE.md. With none, every rule is given.
    """

    def __init__(
        self,
        db: Connection,
        project: Project | None,
        folder: str,
        session_id: str,
        settings: Settings,
    ) -> None:
        self.held: list[str] = []
        self._db = db
        self._settings = settings
        scope = projects.scope(db, project) if project else [projects.GLOBAL]
        budget = min(TOKENS, settings.session_tokens) if settings.max_injections else 0
        last = self._last_stop(scope[0], project.branch, session_id) if project else None
        rules = self._rules(
            scope, folder, budget - lines.FRAME_TOKENS - (last[0].tokens if last else 0)
        )
        if last and last[1] in self.held:
            last = None  # it did nothing but state one of these rules
        self.lines = lines.within([*rules, *([last[0]] if last else [])], budget)
        if last and last[2] and last[0] in self.lines:
            self.held.append(last[1])

    def _rules(self, scope: list[int], folder: str, room: float) -> list[Line]:
        """The project's own come first, and overrule global ones."""
        threshold = self._settings.importance_threshold
        rows = [row for project in scope for row in lookup.rules(self._db, project, threshold)]
        if not rows:
            return []
        from memlite_hooks.base.text import claims, relations
        from memlite_hooks.recall.instructions import Instructions

        instructions, kept = Instructions(folder), []
        own: list[claims.Claim] = []
        for rule_id, source, timestamp, text, is_global in rows:
            byline = lines.byline(self._db, rule_id, self._settings.author)
            line = Line(rule_id, timestamp, f"{byline}Rule: {shorten(text, RULE_TOKENS)}")
            if line.tokens > room:
                continue
            claim = claims.read(text)
            overruled = is_global and any(relations.between(mine, claim) for mine in own)
            own += [] if is_global else [claim]
            if not overruled and not instructions.state(text):
                room -= line.tokens
                kept.append(line)
                self.held += [rule_id] if count_tokens(text) <= RULE_TOKENS else []
                self.held += [source] if source and self._only_states(source, text) else []
        return kept

    def _only_states(self, exchange_id: str, rule: str) -> bool:
        from memlite_hooks.base.text import claims

        slot = lookup.slot_of(self._db, exchange_id)
        return slot is not None and claims.says_only(" ".join(lookup.texts(self._db, slot)), rule)

    def _last_stop(
        self, project: int, branch: str, session_id: str
    ) -> tuple[Line, str, bool] | None:
        """Its line, its id, and whether the line has all of it."""
        db, threshold = self._db, self._settings.importance_threshold
        latest = (
            lookup.last_on_branch(db, project, name, session_id, threshold)
            for name in ([branch] if branch else NO_BRANCH)
        )
        if (found := max(filter(None, latest), default=None)) is None:
            return None
        [candidate] = map(Candidate, lookup.candidates(db, [found[1]]))
        texts = lookup.texts(db, candidate.slot)
        sentences = lines.unmuted(db, candidate, excerpt.sentences("".join(texts), candidate, {}))
        whole = sum(sentence.tokens for sentence in sentences) <= LAST_STOP_TOKENS
        text = excerpt.join(excerpt.choose(sentences, LAST_STOP_TOKENS, set()))
        question = excerpt.closing_question("".join(texts), candidate)
        if question and question not in text:
            text += f" {excerpt.GAP} {shorten(question, QUESTION_TOKENS)}"
        place = f" on {shorten(branch, QUESTION_TOKENS)}" if branch else ""
        text = f"Where the last session{place} stopped: {successors.label(db, candidate)}{text}"
        return Line(candidate.id, candidate.timestamp, text), candidate.id, whole
