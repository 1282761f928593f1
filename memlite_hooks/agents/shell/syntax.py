"""Read a command line as its simple commands. Nothing is run or expanded."""

import re
import shlex
from functools import lru_cache
from typing import NamedTuple

from memlite_hooks.base import limits

DOCUMENT = re.compile(r"(?<!<)<<-?[ \t]*['\"]?([A-Za-z_]\w*)['\"]?(.*)")
# Stands for a here-document while the rest is split.
MARK = "\ue000"
QUOTED_DOCUMENT = re.compile(rf"\$\(\s*cat\s+{MARK}(\d+){MARK}\s*\)")
REDIRECTION = re.compile(r"(?<=\s)(?:\d?>&\d|[\d&]?>>? ?/dev/null)")
_WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"';&|]+)"""
TRIMMING = re.compile(rf" 2>&1| ?\| *(?:tail|head|grep)(?: {_WORD})*(?=\s*(?:[;&|\n]|$))")
CAPTION = re.compile(r"""(?m)(?:^|(?<=; )|(?<=&& ))(?:echo "[^"$\n]*"|cd \.)(?: && |; |$)""")
# Text that is fed to a program is often a secret, with nothing beside it to say so.
FED = re.compile(
    rf"(?:(?<=\becho )|(?<=\bprintf )){_WORD}(?: {_WORD}){{0,3}}(?= ?\|(?!\|))|(?<=<<< ){_WORD}"
)
SEPARATORS = "();|&\n"
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
KEYWORDS = frozenset("do then else if while until ! { time".split())
# These look at things or move about. That they find nothing, or show an error's text, is no fault.
LOOKING = frozenset(
    """
    awk basename cat cd cut diff dirname done du echo egrep esac export false fd fi file find for
    grep head jq less ls nl printf ps pwd read rg sed set sleep sort stat tail tee test tr tree true
    type uniq wc which xargs [ [[ }
    """.split()
)
LOGS = frozenset("logs journalctl dmesg logcat zcat zgrep stern".split())
LOOKING_WITH = {
    "git": frozenset("blame branch diff grep log ls-files rev-parse show status".split()),
    "gh": frozenset("api checks diff list status view watch".split()),
}


class Step(NamedTuple):
    """A simple command. `given` is its here-document, and `variables` are set before it."""

    variables: tuple[str, ...]
    words: tuple[str, ...]
    given: str

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2]

    @property
    def operands(self) -> tuple[str, ...]:
        """The program and its arguments, without the flags."""
        return tuple(word for word in self.words if not word.startswith("-"))

    @property
    def shows_a_log(self) -> bool:
        """Whether the errors in its output are another program's, and may be anyone's data."""
        is_elsewhere = self.program in ("ssh", "docker", "kubectl", "podman", "sudo")
        inner = " ".join(self.words).split() if is_elsewhere else []
        names = {self.program, *self.operands[1:4], *inner}
        return not LOGS.isdisjoint(names) or not {"cat", "tail", "grep"}.isdisjoint(inner)

    @property
    def only_looks(self) -> bool:
        if self.program == "sed" and any(word.startswith("-i") for word in self.words):
            return False
        looking = LOOKING_WITH.get(self.program, frozenset())
        return self.program in LOOKING or not looking.isdisjoint(self.operands[1:3])


@lru_cache(maxsize=256)
def steps(command: str) -> tuple[Step, ...]:
    """Split a command line. One that is too long, or has an unclosed quote, has no steps."""
    if len(command) > limits.COMMAND_CHARS:
        return ()
    line, documents = _without_documents(command)
    lexer = shlex.shlex(REDIRECTION.sub("", line), posix=True, punctuation_chars=SEPARATORS)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    groups: list[list[str]] = [[]]
    try:
        for token in lexer:
            if token and not token.strip(SEPARATORS):
                groups.append([])
            else:
                groups[-1].append(token)
    except ValueError:
        return ()
    return tuple(step for group in groups if (step := _step(group, documents)).words)


def plain(command: str) -> str:
    """Write a command on one line, without documents, captions and what trims its output."""
    if len(command) > limits.COMMAND_CHARS:
        return command
    line, _ = _without_documents(command)
    line = re.sub(f"{MARK}\\d+{MARK}", "<<…", QUOTED_DOCUMENT.sub("…", line))
    line = FED.sub("…", CAPTION.sub("", TRIMMING.sub("", line)))
    return "; ".join(filter(None, map(str.strip, line.split("\n")))).strip("; &") or command


def _without_documents(command: str) -> tuple[str, list[str]]:
    """Take out the here-documents and the lines of comment, whose quotes need not pair up."""
    kept: list[str] = []
    documents: list[str] = []
    lines = iter(command.replace(MARK, "").replace("\\\n", " ").split("\n"))
    for line in lines:
        if opening := DOCUMENT.search(line):
            body = []
            while (following := next(lines, opening[1])).strip() != opening[1]:
                body.append(following)
            line = f"{line[: opening.start()]} {MARK}{len(documents)}{MARK} {opening[2]}"
            documents.append("\n".join(body))
        is_in_quotes = line.startswith("# ") and "".join(kept).count('"') % 2
        if not line.startswith("# ") or is_in_quotes:
            kept.append(line)
    return "\n".join(kept), documents


def _step(tokens: list[str], documents: list[str]) -> Step:
    variables, given = [], ""
    words: list[str] = []
    for token in tokens:
        if token.startswith(MARK):
            given = documents[int(token.split(MARK)[1])]
        elif not words and ASSIGNMENT.match(token):
            variables.append(token)
        elif words or token not in KEYWORDS:
            words.append(QUOTED_DOCUMENT.sub(lambda match: documents[int(match[1])], token))
    return Step(tuple(variables), tuple(words), given)
