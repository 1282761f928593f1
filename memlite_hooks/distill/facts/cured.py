"""A failure, and what cured or explained it. The error only ever calls the lesson up."""

import re
from collections.abc import Iterator

from memlite_hooks.base.records import TurnPart
from memlite_hooks.base.text import commands
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import passages
from memlite_hooks.distill.card import GENERIC
from memlite_hooks.distill.facts import wording
from memlite_hooks.distill.facts.wording import Found

COMMAND_TOKENS, TITLE_TOKENS, SAID_TOKENS = 25, 10, 55
SHORTEST, LONGEST, MOST_PIECES = 22, 100, 3
BRIEF_REMARK = 3
# How far a lesson is trusted, by what ended the failure.
BY_A_COMMAND, BY_AN_EDIT, EXPLAINED = 1.0, 0.7, 0.5
QUOTED = r"""(?<!\w)(?:'[^'\n]{1,80}'|"[^"\n]{1,80}"|`[^`\n]{1,80}`)"""
# Paths, numbers and masks differ from one time to the next. A code such as TS2307 does not.
WORD = re.compile(rf"{QUOTED}\S?|\S+")
VOLATILE = re.compile(r"[/\\…]|(?<![A-Za-z\d])\d|\[REDACTED|^line$")
LEAD = re.compile(r"(?i)^.*?\b(?:error|fatal)(?: [A-Z]+\d+)? ?: ")
# Any broken test or merge says these, whatever its cause.
COMMONPLACE = re.compile(
    r"(?i)assert|expect(?:ed)?\b|^\W*(?:fail|conflict)|\d+ (?:failed|failing|errors?|problems?)"
    r"|exit(?:ed)? (?:with|code|status)|\.{3}failed|build failed|merge conflict|could not apply"
    r"|unhandled error|syntaxerror|traceback|command finished|unused|no matches found"
    r"|no such file|is not assignable|tests? failed|^[×✗✘]|^E {3}|'(?:null|undefined|any)'"
    r"|log of this run|full report"
)
NAMED = re.compile(rf"{QUOTED}|\w_\w|\w: command not found")
FORCE = re.compile(r"--force|--no-verify|--hard|--admin| -[a-zA-Z]*[fD]\b|\b(?:rm|sudo|kill)\b")
# A question, or a slip of that turn alone.
NO_LESSON = re.compile(
    r"[?？]|\b(?:i introduced|my|our changes|typo|wait|hmm|progress|\d+ pass|(?<!as )expected)\b"
)
ERROR_TERMS = frozenset(terms_of("error fail failed failure missing found cannot exit code"))


def find(failure: TurnPart) -> Iterator[Found]:
    lines = [line for line in failure.text.split("\n") if not COMMONPLACE.search(line)]
    pieces = list(dict.fromkeys(piece for line in lines for piece in _pieces(line)))
    said, cure = _diagnosis(failure), cure_of(failure)
    trust = BY_A_COMMAND if cure else BY_AN_EDIT if failure.cure else EXPLAINED
    if not cure and failure.files:
        # The same words may come from another slip in the code, unless they name something.
        pieces = [piece for piece in pieces if NAMED.search(piece)]
        names = dict.fromkeys(path.rpartition("/")[2] for path in failure.files)
        cure = f"It worked after editing {', '.join(names)}." if said else ""
    if pieces and (said or cure):
        # The error is tool output, so it stays out of all that a model is shown.
        title = f"`{shorten(failure.about, TITLE_TOKENS)}` failed"
        found = Found("answer/failure", "troubleshooting", f"{said} {cure}".strip(), title, trust)
        yield found._replace(is_tentative=True, errors=tuple(pieces[:MOST_PIECES]))


def cure_of(failure: TurnPart) -> str:
    """Word the command that was run first, or the steps that took the failed one's place."""
    old = commands.steps(failure.about)
    new = [words for words in commands.steps(failure.first or failure.cure) if words not in old]
    acting = [words for words in new if not commands.only_quotes(words)]
    # Beside edits, only another program shows that the command was at fault.
    if failure.files and any(words[0] == own[0] for words in acting for own in old):
        return ""
    text = " && ".join(map(" ".join, acting))
    is_whole = "…" not in text and text in (failure.first or failure.cure)
    # What overrode a guard once is no advice for the next time.
    if not text or not is_whole or count_tokens(text) > COMMAND_TOKENS or FORCE.search(text):
        return ""
    is_before = failure.first or all(words in commands.steps(failure.cure) for words in old)
    return f"It worked {'after' if is_before else 'as'} `{text}`."


def _pieces(line: str) -> list[str]:
    """Cut a line into the literal pieces that are likely to be the same the next time."""
    runs: list[list[str]] = [[]]
    for word in WORD.findall(LEAD.sub("", line)):
        is_quoted = re.match(QUOTED, word)
        is_a_place = re.search(r"^.[/~]|/.*/|/.*\.\w+\W*$|\[REDACTED", word)
        if is_a_place if is_quoted else VOLATILE.search(word):
            runs.append([])
        else:
            runs[-1].append(word)
            runs += [[]] if is_quoted else []
    pieces = [" ".join(run).strip(" .,:;(")[:LONGEST] for run in runs if len(run) > 1]
    long_enough = [p for p in pieces if len(p) >= SHORTEST or p.endswith(": command not found")]
    telling = [piece for piece in long_enough if _terms(piece) and piece in line]
    return [p for p in telling if NAMED.search(p)] or sorted(telling, key=len)[-1:]


def _diagnosis(failure: TurnPart) -> str:
    """Take what the assistant made of the error, without what it was about to do."""
    every = passages.split("", "", failure.said)
    # A brief remark before "Let me..." is about the error. Any other has to show that it is.
    is_remark = len(every) <= BRIEF_REMARK and any(not passage.worth for passage in every)
    is_remark = is_remark and not COMMONPLACE.search(failure.text)
    wanted = _terms(failure.text)
    kept: list[str] = []
    for passage in (p for p in every if p.worth and wording.is_whole(p) and "status" not in p.cues):
        text = wording.tidy(passage.text)
        is_about_it = is_remark or not wanted.isdisjoint(_terms(text))
        is_telling = wording.substance(text) > 1 and not NO_LESSON.search(wording.lowered(text))
        if is_about_it and is_telling and count_tokens(" ".join([*kept, text])) <= SAID_TOKENS:
            kept.append(text if text.endswith((".", "。", "!", "！")) else f"{text}.")
    return " ".join(kept[:2])


def _terms(text: str) -> set[str]:
    return set(terms_of(text)) - GENERIC - ERROR_TERMS
