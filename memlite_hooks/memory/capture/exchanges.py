"""Decide which captured exchanges are stored, and hand them to `ingest`. Repeats change nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from sqlite3 import Connection

from memlite_hooks.base import clock
from memlite_hooks.base.batches import batched
from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.records import Exchange, MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.distill import importance, replies
from memlite_hooks.distill.drafts import Draft
from memlite_hooks.memory.capture import pausing
from memlite_hooks.memory.ingest import Pipeline
from memlite_hooks.memory.outcomes import Outcome
from memlite_hooks.privacy import fast, masks, redactor
from memlite_hooks.store import exclusions, memories, projects

BATCH_EXCHANGES, BATCH_CHARS = 400, 2_000_000


class Ingester:
    """Stores a run of exchanges. `masked` counts those that had something masked."""

    def __init__(self, db: Connection, settings: Settings) -> None:
        self.db = db
        self.settings = settings
        self.masked = 0
        self._pipeline = Pipeline(db, settings, settings.model)
        self._identify = cache(identify)
        self._session = ""
        self._secrets: dict[str, str] = {}
        self._known: dict[str, Exchange] = {}

    def screen(self, exchanges: Iterable[Exchange]) -> tuple[list[Exchange], Counter[Outcome]]:
        """Pick the exchanges that have something new, and count the others. It only reads."""
        barriers = pausing.Barriers.now(self.db, self.settings)
        wanted: dict[str, Exchange] = {}
        skipped: Counter[Outcome] = Counter()
        self._known = {}
        for exchange in exchanges:
            reason = barriers.reason(exchange, self._project(exchange))
            if not reason and (twin := wanted.get(exchange.id)):
                reason = Outcome.KNOWN
                wanted[exchange.id] = max(twin, exchange, key=lambda e: e.source_size)
            if reason := reason or self._nothing_new(exchange):
                skipped[reason] += 1
                self._known[exchange.id] = exchange
            else:
                wanted[exchange.id] = exchange
        return list(wanted.values()), skipped

    def ingest(self, exchanges: Iterable[Exchange]) -> Counter[Outcome]:
        """Store the exchanges in one transaction, and count what became of them."""
        pausing.record_skip_marks(self.db, self.settings, clock.now())
        wanted, outcomes = self.screen(exchanges)
        if not wanted:
            return outcomes
        episodes: list[Draft] = []
        for exchange in wanted:
            episodes.append(self._prepare(exchange, episodes[-1].memory if episodes else None))
        self._pipeline.embed(episodes)
        with self._pipeline as pipeline:
            number_of = cache(lambda project: pipeline.masker.project_number(self.db, project))
            for exchange, episode in zip(wanted, episodes, strict=True):
                # Another process may have stored or forgotten it since the screening.
                stored = memories.version(self.db, exchange.id)
                is_gone = exclusions.tombstone_reason(self.db, exchange.id)
                if is_gone or _is_as_complete(stored, exchange):
                    outcomes[Outcome.KNOWN] += 1
                elif stored:
                    self._complete(episode, memories.at_slot(self.db, stored.slot))
                    outcomes[Outcome.COMPLETED] += 1
                else:
                    number = number_of(self._project(exchange))
                    pipeline.store(episode, projects.front_shelf(number))
                    outcomes[Outcome.STORED] += 1
        return outcomes

    def _nothing_new(self, exchange: Exchange) -> Outcome | None:
        if _is_as_complete(memories.version(self.db, exchange.id), exchange):
            return Outcome.KNOWN
        is_trivial = importance.is_trivial(exchange.prompt, exchange.response, exchange.files)
        return Outcome.TRIVIAL if is_trivial else None

    def _prepare(self, exchange: Exchange, last: MemoryRecord | None) -> Draft:
        project = self._project(exchange)
        secrets = self._secrets_so_far(exchange)
        edited = [path for path in exchange.files if not self.settings.excludes(path)]
        memory = MemoryRecord(
            id=exchange.id,
            timestamp=exchange.timestamp,
            session_id=exchange.session_id,
            project=project.name,
            branch=exchange.branch,
            prompt="",
            response="",
            files=list(map(project.relative, edited)),
            source_size=exchange.source_size,
        )
        # Set afterwards, as validation refuses half a surrogate pair, which redaction removes.
        memory.prompt, memory.response = exchange.prompt, exchange.response
        is_brief = len(exchange.prompt) <= replies.LONGEST_REPLY
        if is_brief and (earlier := _turn_before(self.db, exchange, last)):
            secrets |= redactor.given_in_reply(earlier.response, exchange.prompt)
            if replies.needs_context(exchange.prompt):
                memory.in_reply_to = replies.context(exchange.prompt, earlier)
                memory.quotes = earlier.id if memory.in_reply_to else None
        draft = self._pipeline.prepare(memory, secrets)
        if masks.OPENING in draft.memory.prompt + draft.memory.response:
            self.masked += 1
        return draft

    def _complete(self, episode: Draft, old: MemoryRecord) -> None:
        """Replace a stored exchange with a fuller capture of the turn, at its time and place."""
        for field in ("timestamp", "session_id", "revision"):
            setattr(episode.memory, field, getattr(old, field))
        self._pipeline.store(episode, projects.shelf_of(old.slot))

    def _secrets_so_far(self, exchange: Exchange) -> dict[str, str]:
        """Collect the values masked earlier in this session and run. They are never saved."""
        if exchange.session_id != self._session:
            self._session, self._secrets = exchange.session_id, {}
        # A hook's run begins with the previous turn, which is stored and so was not redacted again.
        if before := self._known.pop(exchange.follows, None):
            built_in_rules = Settings(filter_sensitive=self.settings.filter_sensitive)
            for text in (before.prompt, before.response):
                fast.mask(text, built_in_rules, self._secrets)
        return self._secrets

    def _project(self, exchange: Exchange) -> Project:
        return self._identify(exchange.cwd, exchange.launch_folder)


def _turn_before(
    db: Connection, exchange: Exchange, last: MemoryRecord | None
) -> MemoryRecord | None:
    """Find the stored turn before it. Nothing paused or forgotten can be quoted this way."""
    if last and last.session_id == exchange.session_id and exchange.follows in ("", last.id):
        return last
    stored = memories.before(db, exchange.session_id, exchange.timestamp)
    return stored if stored and exchange.follows in ("", stored.id) else None


def _is_as_complete(stored: memories.Version | None, exchange: Exchange) -> bool:
    """Whether the stored copy stays: it is at least as long, or its user has edited it."""
    return bool(stored and (stored.edited or stored.source_size >= exchange.source_size))


def in_batches(exchanges: Iterable[Exchange]) -> Iterator[list[Exchange]]:
    """Group exchanges so that they share a commit, yet hold the lock and memory only briefly."""
    return batched(exchanges, BATCH_CHARS, lambda e: e.source_size, count=BATCH_EXCHANGES)
