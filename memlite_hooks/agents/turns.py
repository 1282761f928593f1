"""A turn as any agent's transcript has it: a list of typed parts, each with its speaker."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from memlite_hooks.base.records import Exchange, Speaker
from memlite_hooks.base.text.ids import short_id

SEPARATOR = "\n\n"


class Part(NamedTuple):
    """A message, an agent's own `command` such as /review, or an edit, whose text is the path."""

    kind: Literal["message", "command", "edit"]
    speaker: Speaker
    text: str
    # The id of the tool call that it came from.
    call: str = ""


@dataclass
class Turn:
    key: str
    session_id: str
    timestamp: int
    cwd: str
    branch: str = ""
    parts: list[Part] = field(default_factory=list)
    # Where it begins in its transcript.
    offset: int = 0
    ended_at: int = 0
    # The id of the last turn before it that has an answer.
    follows: str = ""
    # Whether the transcript shows its end: a final answer, an interruption or an error.
    ended: bool = False

    def say(self, speaker: Speaker, *texts: str) -> None:
        self.parts += [Part("message", speaker, text) for text in texts]

    def said_by(self, speaker: Speaker) -> list[str]:
        return [p.text for p in self.parts if p.speaker == speaker and p.kind != "edit"]

    @property
    def is_typed(self) -> bool:
        """Whether a person wrote a message in it, which is worth keeping even with no answer."""
        return any(part.kind == "message" and part.speaker == "user" for part in self.parts)

    @property
    def has_content(self) -> bool:
        is_answered = any(part.speaker == "assistant" for part in self.parts)
        return is_answered or (self.is_typed and self.ended)

    def exchange(self, launch_folder: str = "", masked_away: int = 0) -> Exchange:
        """Join the parts. `masked_away` is how much shorter a hook's mask has made the text."""
        prompt = SEPARATOR.join(self.said_by("user"))
        response = SEPARATOR.join(self.said_by("assistant"))
        files = list(dict.fromkeys(part.text for part in self.parts if part.kind == "edit"))
        return Exchange(
            id=short_id(self.key),
            session_id=self.session_id,
            timestamp=self.timestamp,
            ended_at=self.ended_at,
            follows=self.follows,
            cwd=self.cwd,
            launch_folder=launch_folder,
            branch=self.branch,
            prompt=prompt,
            response=response,
            files=files,
            source_size=len(prompt) + len(response) + len(files) + masked_away,
        )


def first_folder(turns: Iterator[Turn]) -> str:
    """Name the folder in which a session was started. Empty if its transcript does not say."""
    try:
        return next(turns).cwd
    except (OSError, StopIteration):
        return ""
