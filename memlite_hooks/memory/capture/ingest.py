"""What all new text goes through: redact, distil, embed, commit. Repeating it changes nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from sqlite3 import Connection

from memlite_hooks.base import clock, limits
from memlite_hooks.base.config import Settings
from memlite_hooks.base.project import Project, identify
from memlite_hooks.base.records import Exchange, MemoryRecord
from memlite_hooks.base.text.sizes import keep_ends
from memlite_hooks.base.text.unicode import clean, one_line
from memlite_hooks.distill import drafts, importance, replies
from memlite_hooks.distill.drafts import Draft
from memlite_hooks.memory.capture import pausing, remasking
from memlite_hooks.memory.lifecycle import facts
from memlite_hooks.memory.writing import Writer
from memlite_hooks.privacy import fast, masks, redactor
from memlite_hooks.store import exclusions, memories, projects

STORED, COMPLETED, KNOWN, TRIVIAL = "stored", "completed", "known", "trivial"
BATCH_EXCHANGES, BATCH_CHARS = 400, 2_000_000


class Ingester:
    """Holds what a run of exchanges shares. With no `db` it stores nothing."""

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
        pausing.record_skip_marks(db, self.settings, clock.now())
        wanted, outcomes = self.screen(exchanges)
        if not wanted:
            return outcomes
        writer = Writer(db, self.settings, self.settings.model)
        episodes: list[Draft] = []
        for exchange in wanted:
            redacted = self._redacted(db, exchange, episodes[-1].memory if episodes else None)
            episodes.append(drafts.distil(redacted, writer.own_types))
        extracted = [drafts.facts_of(episode) for episode in episodes]
        writer.embed([*episodes, *chain.from_iterable(extracted)])
        with writer:
            shelves: dict[Project, int] = {}
            unsettled = []
            for exchange, episode, found in zip(wanted, episodes, extracted, strict=True):
                # Another process may have stored or forgotten it since the screening.
                stored = memories.version(db, exchange.id)
                if _is_as_complete(stored, exchange) or exclusions.tombstone_reason(
                    db, exchange.id
                ):
                    outcomes[KNOWN] += 1
                    continue
                outcomes[COMPLETED if stored else STORED] += 1
                if stored:
                    _complete(writer, episode, memories.at_slot(db, stored.slot))
                else:
                    if (project := self._project(exchange)) not in shelves:
                        shelves[project] = self.shelf_for(project)
                    writer.insert(episode, shelves[project])
                unsettled += facts.store(writer, episode.memory, found, is_new=not stored)
            facts.settle(writer, unsettled)
        return outcomes

    def written_by_hand(self, memory: MemoryRecord, writer: Writer) -> Draft:
        """Redact and distil a memory whose text the user has given."""
        prompt, response = redactor.redact_together([memory.prompt, memory.response], self.settings)
        self.masked += response.count(masks.OPENING) > memory.response.count(masks.OPENING)
        fields = {
            "prompt": prompt.strip(),
            "response": response.strip(),
            "branch": self.label(memory.branch),
        }
        state = {"edited": True, "rules_version": self.rules_version}
        return drafts.distil(memory.model_copy(update=fields | state), writer.own_types)

    def from_elsewhere(self, memory: MemoryRecord, writer: Writer) -> Draft:
        """Redact and distil a memory from an export or another device. It keeps its importance."""
        memory.files = memory.files[: limits.FILES_PER_MEMORY]
        memory = remasking.redacted(memory, self.settings)
        for field, most in (
            ("in_reply_to", limits.STORED_PROMPT_CHARS),
            ("prompt", limits.STORED_PROMPT_CHARS),
            ("response", 2 * limits.STORED_RESPONSE_CHARS),
        ):
            setattr(memory, field, keep_ends(getattr(memory, field), most))
        memory.author = one_line(self.label(memory.author[: limits.LABEL_CHARS]))
        memory.session_id, memory.device = clean(memory.session_id), clean(memory.device)
        memory.rules_version = self.rules_version
        draft = drafts.distil(memory, writer.own_types)
        draft.memory.importance_score = memory.importance_score
        return draft

    def redact(self, text: str) -> str:
        return redactor.redact(text, self.settings)

    def shelf_for(self, project: Project | None) -> int:
        """The front shelf of a project, which is added if it is new, or else the global one."""
        assert self.db is not None
        number = projects.ensure(self.db, project, self.label) if project else projects.GLOBAL
        return projects.front_shelf(number)

    @property
    def rules_version(self) -> int:
        return masks.RULES_VERSION if self.settings.filter_sensitive else 0

    def _nothing_new(self, exchange: Exchange) -> str | None:
        if self.db and _is_as_complete(memories.version(self.db, exchange.id), exchange):
            return KNOWN
        trivial = importance.is_trivial(exchange.prompt, exchange.response, exchange.files)
        return TRIVIAL if trivial else None

    def _redacted(
        self, db: Connection, exchange: Exchange, last: MemoryRecord | None
    ) -> MemoryRecord:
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
        in_reply_to = replies.context(prompt, quoted) if quoted else ""
        return MemoryRecord(
            id=exchange.id,
            timestamp=exchange.timestamp,
            session_id=exchange.session_id,
            project=project.name,
            branch=self.label(exchange.branch),
            in_reply_to=in_reply_to,
            quotes=quoted.id if quoted and in_reply_to else None,
            prompt=keep_ends(prompt, limits.STORED_PROMPT_CHARS),
            response=keep_ends(response, limits.STORED_RESPONSE_CHARS),
            files=list(dict.fromkeys(map(self.label, paths))),
            source_size=exchange.source_size,
            rules_version=self.rules_version,
        )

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

    def label(self, text: str) -> str:
        """Redact a path, a branch or a project's name."""
        if text not in self._labels:
            self._labels[text] = redactor.redact(text, self.settings)
        return self._labels[text]


def _turn_before(
    db: Connection, exchange: Exchange, last: MemoryRecord | None
) -> MemoryRecord | None:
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
    return bool(stored and (stored.edited or stored.source_size >= exchange.source_size))


def _complete(writer: Writer, episode: Draft, old: MemoryRecord) -> None:
    """Only the content changes. It is no longer the twin of what was folded into it."""
    for field in ("timestamp", "session_id", "revision"):
        setattr(episode.memory, field, getattr(old, field))
    episode.memory.keep_choices(old)
    facts.release(writer, old)
    writer.replace(episode)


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
