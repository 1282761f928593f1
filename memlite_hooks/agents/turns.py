"""A turn as any agent's transcript has it: a list of typed parts, each with its speaker."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from memlite_hooks.agents.shell import checks, cures, errors, messages
from memlite_hooks.base import reflog
from memlite_hooks.base.records import Exchange, Sender, TurnPart
from memlite_hooks.base.text import parts as kept
from memlite_hooks.base.text import speakers
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.privacy.fast import without_private_blocks

SEPARATOR = "\n\n"
# How many calls may lie between a failure and what is taken as a comment on it.
COMMENT_REACH = 3
Kind = Literal[
    # Prose, and an agent's own command such as /review.
    "message",
    "command",
    # Their text is a path.
    "edit",
    "read",
    # A shell command. With a failure, `about` has the error.
    "run",
    "failed run",
    # These are stored as they are.
    "choice",
    "answer",
    "refusal",
    "plan",
    "commit",
    "pull_request",
    "subagent",
]


class Part(NamedTuple):
    kind: Kind
    speaker: Sender | Literal["assistant"]
    text: str
    about: str = ""
    # The id of the tool call that it came from.
    call: str = ""

    @property
    def is_prose(self) -> bool:
        return self.kind in ("message", "command")


class Rewinds(NamedTuple):
    """A transcript's turns by id, each with its session. Some that stand were `resumed`."""

    standing: dict[str, str]
    rewound: dict[str, str]
    resumed: set[str]
    # If the agent deletes the turns that it rewinds: the session, and when its last one began.
    # What is stored from before then, and does not stand, was rewound.
    listed_until: tuple[str, int] | None = None


def of_command(command: str, output: str, *, failed: bool) -> Iterator[Part]:
    """Make the parts of a shell command that was run. Its output goes no further than this."""
    # Once a line is picked out, nothing would show that it lay in such a block.
    command, output = without_private_blocks(command), without_private_blocks(output)
    error = errors.of(command, output, failed=failed)
    yield Part("run" if error is None else "failed run", "assistant", command, error or "")
    for kind, text in messages.find(command, output, failed=error is not None):
        yield Part(kind, "assistant", text)


@dataclass
class Turn:
    key: str
    session_id: str
    timestamp: int
    cwd: str
    agent: str = speakers.FIRST
    branch: str = ""
    parts: list[Part] = field(default_factory=list)
    # Where its tools were called.
    folders: set[str] = field(default_factory=set)
    # Who began it.
    sender: Sender = "user"
    # How much text was left out, such as a host application's, that an older release kept.
    left_out: int = 0
    # Where it begins in its transcript.
    offset: int = 0
    ended_at: int = 0
    asked_since: int = 0
    # The id of the last turn before it that has an answer.
    follows: str = ""
    # Whether the transcript shows its end: a final answer, an interruption or an error.
    ended: bool = False

    def say(self, speaker: Sender | Literal["assistant"], *texts: str) -> None:
        self.parts += [Part("message", speaker, text) for text in texts]

    def said_by(self, speaker: str) -> list[str]:
        return [part.text for part in self.parts if part.speaker == speaker and part.is_prose]

    @property
    def prompts(self) -> list[str]:
        """All that was said to the assistant, by anyone."""
        return [part.text for part in self.parts if part.speaker != "assistant" and part.is_prose]

    @property
    def is_typed(self) -> bool:
        """Whether it was given a message, which is worth keeping even with no answer."""
        return any(part.kind == "message" and part.speaker != "assistant" for part in self.parts)

    @property
    def has_content(self) -> bool:
        is_answered = any(part.speaker == "assistant" for part in self.parts)
        # A call that leaves no part, such as drafting a plan, still shows that work began.
        return is_answered or (self.is_typed and (self.ended or bool(self.folders)))

    def exchange(self, launch_folder: str = "", masked_away: int = 0) -> Exchange:
        """Join the parts. `masked_away` is how much shorter a hook's mask has made the text."""
        sender: Sender = "user" if self.said_by("user") else self.sender
        prompt = SEPARATOR.join(self.said_by(sender))
        response = SEPARATOR.join(self.said_by("assistant"))
        files = self._paths("edit")
        files_read = [path for path in self._paths("read") if path not in files]
        runs = self._runs()
        parts = [*self._kept(sender), *cures.failures(runs), *checks.that_worked(runs)]
        # It never shrinks as a turn goes on, nor from one release to the next.
        size = len(prompt) + len(response) + len(files) + masked_away + self.left_out
        size += sum(len(part.text) for part in self.parts if self._adds_news(part, sender))
        return Exchange(
            id=short_id(self.key),
            agent=self.agent,
            session_id=self.session_id,
            timestamp=self.timestamp,
            ended_at=self.ended_at,
            asked_since=self.asked_since,
            follows=self.follows,
            cwd=self.cwd,
            launch_folder=launch_folder,
            branch=self.branch,
            prompt=prompt,
            response=response,
            files=files,
            sender=sender,
            parts=parts,
            files_read=files_read,
            commands=[run.command for run in runs],
            folders=sorted(self.folders) if parts or runs else [],
            actions=checks.last_actions(runs),
            source_size=size + (0 if sender == "user" else 1),
        )

    @staticmethod
    def _adds_news(part: Part, sender: Sender) -> bool:
        """Whether it is more than the prompt, the answer and the edits."""
        return part.speaker not in (sender, "assistant") if part.is_prose else part.kind != "edit"

    def _paths(self, kind: Kind) -> list[str]:
        return list(dict.fromkeys(part.text for part in self.parts if part.kind == kind))

    def _kept(self, sender: Sender) -> Iterator[TurnPart]:
        for part in dict.fromkeys(self.parts):
            if part.is_prose and part.speaker not in (sender, "assistant"):
                yield TurnPart(kind="message", text=part.text, about=part.speaker)
            elif part.kind in kept.LABELS and not part.is_prose:
                yield TurnPart(kind=part.kind, text=part.text, about=part.about)

    def _runs(self) -> list[cures.Run]:
        runs = []
        edited: list[str] = []
        for place, part in enumerate(self.parts):
            if part.kind == "edit":
                edited.append(part.text)
            elif part.kind in ("run", "failed run"):
                error = part.about if part.kind == "failed run" else None
                said = "" if error is None else self._said_after(place)
                runs.append(cures.Run(part.text, error, edited, said))
                edited = []
        return runs

    def _said_after(self, place: int) -> str:
        """Find the assistant's next message, if it comes before anything else has gone wrong."""
        for part in self.parts[place + 1 : place + 1 + COMMENT_REACH]:
            if part.kind == "message" and part.speaker == "assistant":
                return part.text
            if part.kind == "failed run" and part.about != self.parts[place].about:
                break
        return ""


def placed(turns: Iterable[Turn]) -> Iterator[Turn]:
    """Give each turn what its transcript lacks: the answered turn before it, and its branch."""
    last_answered = ""
    branches = cache(reflog.Branches)
    for turn in turns:
        turn.follows = last_answered
        if turn.cwd:
            turn.branch = branches(turn.cwd).at(max(turn.timestamp, turn.ended_at)) or turn.branch
        if turn.said_by("assistant"):
            last_answered = short_id(turn.key)
        yield turn


def first_folder(turns: Iterator[Turn]) -> str:
    """Name the folder in which a session was started. Empty if its transcript does not say."""
    try:
        return next(turns).cwd
    except (OSError, StopIteration):
        return ""
