"""The shapes in which exchanges and memories cross a boundary. Hooks do not import this."""

from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, SkipValidation, model_validator

from memlite_hooks.base import limits
from memlite_hooks.base.text import kinds, parts, speakers

# Until it is cleaned, text may hold half a surrogate pair, which pydantic refuses.
AnyText = Annotated[str, SkipValidation]
Speaker = Literal["user", "assistant"]
# Who wrote a prompt. Only the first is the person, and only the person makes rules.
Sender = Literal["user", "script", "agent", "schedule", "channel", "notification"]
# What made a fact: our own rules, a trained classifier, a language model, `add --jsonl`, a person.
Origin = Literal["rule", "classifier", "model", "program", "user"]
MAKERS = {
    "rule": "memlite's rules",
    "classifier": "memlite's classifier",
    "model": "a model",
    "program": "a program",
    "user": "a person",
}
# No agent sends a catch-up: it stands in for events that were missed.
EventKind = Literal[
    "start", "prompt", "action", "subagent", "answer", "failure", "compaction", "end", "catch-up"
]
# Spool items of release 0.1.0 have an `event` in place of their `kind`.
RELEASED_KINDS = {"Stop": "answer", "StopFailure": "failure", "SessionEnd": "end"}


class TurnPart(BaseModel):
    """What a turn held besides its prose. `text.parts` has the kinds, and words each."""

    kind: str = Field(pattern=r"^[a-z_]{1,40}$")
    text: AnyText = ""
    # The question, the refused call, the failed command, the subagent's task, or the sender.
    about: AnyText = ""
    # Of a failure: the command that then worked, one that was run first, and the files edited.
    cure: AnyText = ""
    first: AnyText = ""
    files: list[str] = []
    # Also of a failure: what the assistant said of it, and a command that was run first in vain.
    said: AnyText = ""
    tried: AnyText = ""

    @property
    def texts(self) -> dict[str, str]:
        """The fields that hold any text."""
        names = ("about", "text", "cure", "first", "said", "tried")
        return {name: text for name in names if (text := getattr(self, name))}


DETAILS = ("sender", "parts", "files_read")
LESSON_FIELDS = ("triggers", "quote", "standing", "seen_in")


class Triggers(BaseModel):
    """What calls a fact up: paths or folders, starts of commands, pieces of errors, and words."""

    files: list[str] = []
    commands: list[str] = []
    errors: list[str] = []
    words: list[str] = []

    @property
    def every(self) -> list[str]:
        return [*self.files, *self.commands, *self.errors, *self.words]


class Exchange(BaseModel):
    """One turn as it was captured, before full redaction."""

    id: str
    agent: str = speakers.FIRST
    session_id: str
    timestamp: int = Field(ge=0, lt=limits.LATEST_MS)
    ended_at: int = 0
    # If an agent writes a prompt down late: the earliest time at which its hook can have run.
    asked_since: int = 0
    # The id of the turn before it, where a transcript shows that.
    follows: str = ""
    cwd: str
    launch_folder: str = ""
    branch: str = ""
    prompt: AnyText
    response: AnyText
    files: list[str] = []
    sender: Sender = "user"
    parts: list[TurnPart] = []
    files_read: list[str] = []
    # These are never stored: the commands that it ran, and the folders in which it ran them.
    commands: list[AnyText] = []
    folders: list[AnyText] = []
    # The starts of its last commands, for a next turn that objects to one.
    actions: list[AnyText] = []
    # Its length before any masking. A later capture of the turn replaces a shorter one.
    source_size: int


class MemoryRecord(BaseModel):
    """The public form of a memory, as `search --json` and `show --json` print it."""

    id: str
    kind: Literal["episode", "fact", "note"] = "episode"
    fact_type: str | None = None
    source: str | None = None
    said_by: Speaker | None = None
    superseded_by: str | None = None
    duplicate_of: str | None = None
    pinned: bool = False
    muted: bool = False
    timestamp: int
    session_id: str
    project: str
    branch: str = ""
    author: str = ""
    # The agent in whose session it was said. Empty for a note, and for a fact added outside one.
    agent: str = ""
    exchange_core: str = ""
    specific_context: str = ""
    thematic_tags: list[str] = []
    entities_extracted: list[str] = []
    importance_score: float = 0.0
    access_count: int = 0
    decay_rate: float = 0.1
    last_accessed: int | None = None
    in_reply_to: str = ""
    prompt: str
    response: str
    files: list[str]
    # Not a `Sender`, so that a later release can add one.
    sender: str = "user"
    parts: list[TurnPart] = []
    files_read: list[str] = []
    # The exchange that undid this one's work, or `kinds.IN_GIT`. Each device works it out.
    reverted_by: str | None = None
    first_line: int | None = None
    last_line: int | None = None
    origin: Origin | None = None
    triggers: Triggers = Field(default_factory=Triggers)
    # The words of its exchange that show it, where its text is not those very words.
    quote: str = ""
    # Whether every session starts with it. If None, that is so for a rule and for nothing else.
    standing: bool | None = None
    # How often it has come up again. The store counts it when it reads the memory.
    seen_again: int = 0

    slot: int = Field(default=0, exclude=True)
    # The exchanges in which, as a program has told us, it came up again.
    seen_in: list[str] = Field(default=[], exclude=True)
    # Facts that say much the same share this name.
    kin: str | None = Field(default=None, exclude=True)
    source_size: int = Field(default=0, exclude=True)
    rules_version: int = Field(default=0, exclude=True)
    # The exchange that `in_reply_to`, a part of the kind `after`, or the `quote` of a fact with no
    # `source` comes from.
    quotes: str | None = Field(default=None, exclude=True)
    # The user wrote or changed it, so no capture or upkeep may.
    edited: bool = Field(default=False, exclude=True)
    card_only: bool = Field(default=False, exclude=True)
    # It came from a team's target, and so is not this user's to delete there.
    from_team: bool = Field(default=False, exclude=True)
    injection_count: int = Field(default=0, exclude=True)
    # What the user had supersede it. Any other `superseded_by` is worked out from the texts.
    replaced_by: str | None = Field(default=None, exclude=True)
    # When and where the user last changed its text; then its pin, its mute and `replaced_by`.
    revision: int = Field(default=0, exclude=True)
    device: str = Field(default="", exclude=True)
    pin_revision: int = Field(default=0, exclude=True)
    mute_revision: int = Field(default=0, exclude=True)
    state_revision: int = Field(default=0, exclude=True)

    @model_validator(mode="after")
    def _infer_origin(self) -> Self:
        """Give an origin to a fact from release 0.1.0, which did not record one."""
        if self.kind == "fact" and self.origin is None:
            if self.source or not self.edited:
                self.origin = "rule"
            else:
                self.origin = "model" if self.said_by == "assistant" else "user"
        return self

    @model_validator(mode="after")
    def _infer_agent(self) -> Self:
        """Release 0.1.0 knew one agent, and did not name it."""
        if not self.agent and (self.kind == "episode" or self.source):
            self.agent = speakers.FIRST
        return self

    def keep_choices(self, old: "MemoryRecord") -> None:
        """Carry over the user's pin, mute and supersession from an older text of this memory."""
        for field in ("pinned", "muted", "pin_revision", "mute_revision", "state_revision"):
            setattr(self, field, getattr(old, field))
        self.superseded_by = self.replaced_by = old.replaced_by
        self.duplicate_of, self.reverted_by = None, old.reverted_by

    def labelled_texts(self, user: str = "User", speaker: str = "") -> list[tuple[str, str]]:
        """List its texts and parts, with labels. `user` and `speaker` name the two sides."""
        speaker = speaker or speakers.label(self.agent)
        sender = user if self.sender == "user" else parts.sender_label(self.sender)
        is_exchange = self.kind == "episode"
        labels = ("In reply to", sender, speaker) if is_exchange else ("", "Title", "Text")
        texts = [(label, text) for label, text in zip(labels, self.texts, strict=True) if text]
        texts += [("Evidence", self.quote)] if self.quote else []
        return texts + [(parts.label(vars(p)), parts.wording(vars(p))) for p in self.parts]

    @property
    def all_text(self) -> str:
        """Its texts, parts, evidence and triggers, as one."""
        worded = [parts.wording(vars(part)) for part in self.parts]
        return "\n".join([*self.texts, *worded, *filter(None, [self.quote]), *self.triggers.every])

    @property
    def lesson_fields(self) -> dict[str, str]:
        """Who made a fact, and when it is given, each under its label. Empty for any other kind."""
        if self.kind != "fact":
            return {}
        times = "once" if self.seen_again == 1 else f"{self.seen_again} times"
        return {
            "Made by": MAKERS[self.origin or "rule"],
            "Tentative": "memlite drew it, and is not sure of it" if self.is_tentative else "",
            "Seen again": times if self.seen_again else "",
            "Standing": "every session starts with it" if self.is_standing else "",
            **{f"On {kind}": ", ".join(own) for kind, own in vars(self.triggers).items()},
        }

    @property
    def is_standing(self) -> bool:
        is_likely = self.fact_type == "rule" and self.importance_score >= kinds.LIKELY
        is_repeated = is_likely and self.seen_again and not self.edited
        is_marked = self.fact_type == "rule" if self.standing is None else self.standing
        return bool(is_repeated or is_marked)

    @property
    def is_tentative(self) -> bool:
        """Whether it is a lesson that memlite drew with no great confidence, and nobody adopted."""
        is_adopted = self.edited or self.pinned
        return self.kind == "fact" and not is_adopted and self.importance_score < kinds.CONFIDENT

    @property
    def is_by_model(self) -> bool:
        """Whether a model wrote it, and the user has left it as it was."""
        return self.origin == "model" and not self.is_by_hand

    @property
    def is_by_hand(self) -> bool:
        """Whether the user wrote, edited, pinned or restored it."""
        is_changed = self.revision >= self.timestamp or self.origin in ("user", *kinds.DRAWN)
        is_edited = self.edited and is_changed
        return is_edited or self.pinned or self.is_restored

    @property
    def keeps_importance(self) -> bool:
        """Whether the user has seen to it, so that its text no longer decides its importance."""
        return self.edited or self.revision >= self.timestamp > 0

    @property
    def is_restored(self) -> bool:
        """Whether the user has set its state. Their revisions are times, and ours only count up."""
        return self.state_revision >= self.timestamp > 0

    @property
    def has_details(self) -> bool:
        """Whether it has anything that a release before 0.2.0 drops when it passes a memory on."""
        has_parts = any(part.kind != "wrapper" for part in self.parts)
        is_lesson = self.triggers.every or self.quote or self.seen_in or self.standing is not None
        has_source = self.sender != "user" or self.is_of_a_later_agent
        return bool(has_source or has_parts or self.files_read or is_lesson)

    @property
    def is_of_a_later_agent(self) -> bool:
        return self.agent not in ("", speakers.FIRST)

    @property
    def state(self) -> str:
        """Why it no longer holds, in a word. Empty if it does."""
        if self.superseded_by:
            return "rewound" if self.superseded_by == kinds.REWOUND else "superseded"
        return "reverted" if self.reverted_by else ""

    @property
    def location(self) -> str:
        """A note's file and lines. Empty for any other kind."""
        return f"{self.files[0]}:{self.first_line}-{self.last_line}" if self.kind == "note" else ""

    @property
    def texts(self) -> tuple[str, str, str]:
        """The three texts that are indexed and excerpted."""
        if self.card_only:
            return "", self.exchange_core, self.specific_context
        return self.in_reply_to, self.prompt, self.response


class WaitingPrompt(BaseModel):
    """A prompt that the hook kept for its Stop."""

    text: str
    size: int
    timestamp: int
    sender: Sender = "user"


class SpoolItem(BaseModel):
    """One hook event for the worker. The next release must be able to read this one's."""

    agent: str = speakers.FIRST
    kind: EventKind
    session_id: str
    timestamp: int
    cwd: str
    launch_folder: str = ""
    transcript: str = ""
    turn: str = ""
    prompts: list[WaitingPrompt] = []
    answer: str = ""
    answer_size: int = 0
    settings: dict[str, Any] = {}
    client_pid: int = 0
    # The `note_taker_id` of its session.
    note_taker: str = ""
    # Whether the worker has already applied full redaction to the text above.
    scrubbed: bool = False

    @model_validator(mode="before")
    @classmethod
    def _read_released(cls, fields: Any) -> Any:
        if "event" in fields:
            return {"kind": RELEASED_KINDS.get(str(fields["event"]), "catch-up"), **fields}
        return fields

    def without_text(self) -> "SpoolItem":
        return self.model_copy(update={"prompts": [], "answer": "", "answer_size": 0})


class IndexEntry(NamedTuple):
    """What a search reads of one memory. `text.layout` says how it is packed."""

    slot: int
    passages: bytes
    terms: str
    vector: bytes
    # The keys of its triggers, as `text.triggers` makes them.
    keys: list[str]
