"""The messages of the commits and pull requests that a command made."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from memlite_hooks.agents.shell import syntax
from memlite_hooks.agents.shell.syntax import Step

COMMITTING = re.compile(r"\b(?:commit|revert)\b")
REQUESTING = re.compile(r"\b(?:gh pr|glab mr) (?:create|edit|update)\b")
# Git's report of a commit, with its subject.
COMMITTED = re.compile(r"(?m)^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] (.+)")
NOT_COMMITTED = re.compile(r"nothing (?:added )?to commit|no changes added to commit")
SIGNATURE = re.compile(r"(?im)^(?:co-authored-by:|signed-off-by:|[^\w\n]{0,4}generated with \[).*")


def find(
    command: str, output: str, *, failed: bool
) -> Iterator[tuple[Literal["commit", "pull_request"], str]]:
    """Yield each message with its kind. Where the command failed, only git's report counts."""
    if "git" in command and COMMITTING.search(command):
        reported = [subject.strip() for subject in COMMITTED.findall(output)]
        is_doubtful = failed or NOT_COMMITTED.search(output)
        for message in filter(None, map(_of_commit, syntax.steps(command))):
            own = [subject for subject in reported if message.startswith(subject.rstrip("…")[:40])]
            reported = [subject for subject in reported if subject not in own]
            if own or not is_doubtful:
                yield "commit", message
        # Its message came from a file, an editor or git itself.
        yield from (("commit", subject) for subject in reported)
    if REQUESTING.search(command) and not failed:
        for message in filter(None, map(_of_request, syntax.steps(command))):
            yield "pull_request", message


def _of_commit(step: Step) -> str:
    if step.program != "git" or "commit" not in step.words or "--dry-run" in step.words:
        return ""
    arguments = step.words[step.words.index("commit") :]
    return _joined(_values(arguments, "-[aqsnv]*m", "--message") or [step.given])


def _of_request(step: Step) -> str:
    if not REQUESTING.match(" ".join(step.words[:3])):
        return ""
    short = "-b" if step.program == "gh" else "-d"
    body = _values(step.words, short, "--body|--description") or [step.given]
    return _joined([*_values(step.words, "-t", "--title"), *body])


def _values(words: Sequence[str], short: str, long: str) -> list[str]:
    flag = re.compile(rf"(?:{long})(?:=|$)|{short}")
    values = []
    remaining = iter(words)
    for word in remaining:
        if match := flag.match(word):
            values.append(word[match.end() :] or next(remaining, ""))
    return values


def _joined(paragraphs: list[str]) -> str:
    # What only the shell could have filled in is no message.
    written = (text for text in paragraphs if not text.startswith("$"))
    return SIGNATURE.sub("", "\n\n".join(written)).strip()
