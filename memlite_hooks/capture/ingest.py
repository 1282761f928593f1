"""The only way into the store: redact, distil, embed, commit. Repeating it changes nothing."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from sqlite3 import Connection

from memlite_hooks import indexing, limits
from memlite_hooks.capture import pausing
from memlite_hooks.config import Settings
from memlite_hooks.distill import card, importance, passages, replies
from memlite_hooks.privacy import fast, masks, redactor
from memlite_hooks.project import Project, identify
from memlite_hooks.records import Exchange, Memory
from memlite_hooks.store import connection, exclusions, index, memories, projects, statistics
from memlite_hooks.text.unicode import keep_ends

STORED, COMPLETED, KNOWN, TRIVIAL = "stored", "completed", "known", "trivial"
BATCH_EXCHANGES, BATCH_CHARS = 400, 2_000_000


@dataclass
class Draft:
    memory: Memory
    passages: list[passages.Passage]
    entities: dict[str, str]
    source_size: int
    quotes: str = ""


def distil(memory: Memory, source_size: int) -> Draft:
    """Fill in the card of a memory whose text is already redacted."""
    parts = passages.split(memory.in_reply_to, memory.prompt, memory.response)
    made = card.make(parts, memory.files)
    fields = {
        "exchange_core": made.core,
        "specific_context": made.context,
        "thematic_tags": made.tags,
        "entities_extracted": list(made.entities),
        "importance_score": importance.score(parts, memory.files),
    }
    return Draft(memory.model_copy(update=fields), parts, made.entities, source_size)


class Ingester:
    """Holds what a run of exchanges shares. With no `db` it can only screen them."""

    def __init__(self, db: Connection | None, settings: Settings) -> None:
        self.db = db
        self.settings = settings
        self.masked = 0
        self._projects: dict[tuple[str, str], Project] = {}
        self._labels: dict[str, str] = {}
        self._session = ""
        self._secrets: dict[str, str] = {}
        self._known: dict[str, Exchange] = {}

    def screen(self, exchanges: Iterable[Exchange]) -> tuple[list[Exchange], Counter[str]]:
        """The exchanges that have something new, and a count of the others by reason."""
        barriers = pausing.Barriers(self.db, self.settings)
        wanted: dict[str, Exchange] = {}
        skipped: Counter[str] = Counter()
        self._known = {}
        for exchange in exchanges:
            reason = barriers.reason(exchange, self._project(exchange))
            if not reason and (twin := wanted.get(exchange.id)):
                reason = KNOWN
                wanted[exchange.id] = max(twin, exchange, key=lambda e: e.source_size)
            if reason := reason or self._nothing_new(exchange):
                skipped[reason] += 1
                self._known[exchange.id] = exchange
            else:
                wanted[exchange.id] = exchange
        return list(wanted.values()), skipped

    def ingest(self, exchanges: Iterable[Exchange]) -> Counter[str]:
        """Store the exchanges in one transaction, and count what became of them."""
        db = self.db
        assert db is not None
        pausing.record_skip_marks(db, self.settings, time.time_ns() // 1_000_000)
        wanted, outcomes = self.screen(exchanges)
        if not wanted:
            return outcomes
        drafts: list[Draft] = []
        for exchange in wanted:
            drafts.append(self._draft(db, exchange, drafts[-1].memory if drafts else None))
        model = indexing.load_model(self.settings.model)
        entries = indexing.analyse(model, [(d.memory, d.passages) for d in drafts])
        with connection.Transaction(db):
            if not indexing.is_current(db, model.name):
                indexing.rebuild(db, model)
            numbers: dict[Project, int] = {}
            added = []
            for exchange, draft, entry in zip(wanted, drafts, entries, strict=True):
                # Another process may have stored or forgotten it since the screening.
                stored = memories.version(db, exchange.id)
                if _is_as_complete(stored, exchange) or exclusions.tombstone_reason(
                    db, exchange.id
                ):
                    outcomes[KNOWN] += 1
                    continue
                outcomes[COMPLETED if stored else STORED] += 1
                if stored:
                    slot = stored.slot
                    rewrite(db, slot, draft, self._rules)
                else:
                    if (project := self._project(exchange)) not in numbers:
                        numbers[project] = projects.ensure(db, project, self._label)
                    slot = _insert(db, numbers[project], draft, self._rules)
                added.append((draft.memory, entry._replace(slot=slot)))
            index.add(db, [entry for _, entry in added])
            statistics.count_sizes(db, [memory for memory, _ in added])
        return outcomes

    @property
    def _rules(self) -> int:
        return masks.RULES_VERSION if self.settings.filter_sensitive else 0

    def _nothing_new(self, exchange: Exchange) -> str | None:
        if self.db and _is_as_complete(memories.version(self.db, exchange.id), exchange):
            return KNOWN
        trivial = importance.is_trivial(exchange.prompt, exchange.response, exchange.files)
        return TRIVIAL if trivial else None

    def _draft(self, db: Connection, exchange: Exchange, last: Memory | None) -> Draft:
        project = self._project(exchange)
        brief = len(exchange.prompt) <= replies.LONGEST_REPLY
        earlier = _turn_before(db, exchange, last) if brief else None
        found = self._secrets_so_far(exchange)
        found |= redactor.given_in_reply(earlier.response, exchange.prompt) if earlier else {}
        texts = [exchange.prompt, exchange.response]
        prompt, response = redactor.redact_together(texts, self.settings, found)
        self.masked += masks.OPENING in prompt or masks.OPENING in response
        edited = [path for path in exchange.files if not self.settings.excludes(path)]
        paths = map(project.relative, edited[: limits.FILES_PER_MEMORY])
        quoted = earlier if replies.needs_context(prompt) else None
        memory = Memory(
            id=exchange.id,
            timestamp=exchange.timestamp,
            session_id=exchange.session_id,
            project=project.name,
            branch=self._label(exchange.branch),
            in_reply_to=replies.context(prompt, quoted) if quoted else "",
            prompt=keep_ends(prompt, limits.STORED_PROMPT_CHARS),
            response=keep_ends(response, limits.STORED_RESPONSE_CHARS),
            files=list(dict.fromkeys(map(self._label, paths))),
        )
        draft = distil(memory, exchange.source_size)
        draft.quotes = quoted.id if quoted and memory.in_reply_to else ""
        return draft

    def _secrets_so_far(self, exchange: Exchange) -> dict[str, str]:
        """Values masked earlier in this session, as far as this run has seen it. Never saved."""
        if exchange.session_id != self._session:
            self._session, self._secrets = exchange.session_id, {}
        # A hook's run begins with the previous turn, which is stored and so was not redacted again.
        if before := self._known.pop(exchange.follows, None):
            for text in (before.prompt, before.response):
                fast.mask(
                    text, Settings(filter_sensitive=self.settings.filter_sensitive), self._secrets
                )
        return self._secrets

    def _project(self, exchange: Exchange) -> Project:
        place = (exchange.cwd, exchange.launch_folder)
        if place not in self._projects:
            self._projects[place] = identify(*place)
        return self._projects[place]

    def _label(self, text: str) -> str:
        """Redact a path, a branch or a project's name."""
        if text not in self._labels:
            self._labels[text] = redactor.redact(text, self.settings)
        return self._labels[text]


def _turn_before(db: Connection, exchange: Exchange, last: Memory | None) -> Memory | None:
    """Only a stored turn is quoted, so nothing paused or forgotten comes in this way."""
    same_session = last and last.session_id == exchange.session_id
    for memory in (
        last if same_session else None,
        memories.before(db, exchange.session_id, exchange.timestamp),
    ):
        if memory and exchange.follows in ("", memory.id):
            return memory
    return None


def _is_as_complete(stored: memories.Version | None, exchange: Exchange) -> bool:
    """A memory that its user has edited is never replaced."""
    return bool(stored and (stored.revision or stored.source_size >= exchange.source_size))


def _insert(db: Connection, project: int, draft: Draft, rules: int) -> int:
    slot = memories.insert(db, project, draft.memory, draft.source_size, rules)
    _relate(db, slot, draft)
    return slot


def rewrite(db: Connection, slot: int, draft: Draft, rules: int) -> None:
    """Replace a memory's content. The caller indexes it again and counts its size."""
    statistics.count_sizes(db, [memories.at_slot(db, slot)], -1)
    index.remove(db, slot)
    memories.update(db, slot, draft.memory, draft.source_size, rules)
    _relate(db, slot, draft)


def _relate(db: Connection, slot: int, draft: Draft) -> None:
    memories.add_entities(db, slot, draft.entities)
    if draft.quotes:
        memories.link(db, draft.memory.id, "quotes", draft.quotes)


def in_batches(exchanges: Iterable[Exchange]) -> Iterator[list[Exchange]]:
    """Batches that share a commit, yet hold the write lock and memory only briefly."""
    batch: list[Exchange] = []
    size = 0
    for exchange in exchanges:
        batch.append(exchange)
        size += exchange.source_size
        if len(batch) >= BATCH_EXCHANGES or size >= BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
