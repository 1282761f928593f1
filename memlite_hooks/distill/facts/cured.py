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
FEWEST_TOKENS, LONGEST, MOST_PIECES = 5.5, 100, 3
BRIEF_REMARK = BRIEF_ENDING = 3
# How far a lesson is trusted, by what ended the failure.
BY_A_COMMAND, BY_AN_EDIT, EXPLAINED = 1.0, 0.7, 0.5
QUOTED = r"""(?<!\w)(?:'[^'\n]{1,80}'|"[^"\n]{1,80}"|`[^`\n]{1,80}`)"""
INTO_A_FOLDER = re.compile(rf"^cd (?:{QUOTED}|[^\s;]+) ?(?:&&|;) ?(?=\S)")
# Paths, numbers and masks differ from one time to the next. A code such as TS2307 does not.
WORD = re.compile(rf"{QUOTED}\S?|\S+")
VOLATILE = re.compile(r"[/\\…]|(?<![A-Za-z\d])\d|\[REDACTED|^line$")
PLACE = re.compile(r"^.[/~]|/.*/|/.*\.\w+\W*$|\[REDACTED")
# Which service it is, is all that tells one refused connection from another.
ADDRESS = re.compile(r"(?:[\d.]{7,15}|localhost|::1):\d{2,5}\W?")
CODE = re.compile(r"\b(?:ERR_\w+|E[A-Z]{7,})\b|: command not found$")
LEAD = re.compile(r"(?i)^E +|^.*?\b(?:error|fatal)(?: [A-Z]+\d+)? ?: ")
# Any broken test or merge says these, whatever its cause.
COMMONPLACE = re.compile(
    r"(?i)assert|expect(?:ed)?\b|^\W*(?:fail|conflict)|^[×✗✘]|^E +[+-]|'(?:null|undefined|any)'"
    r"|(?<![:\w])(?<!port )\d+ (?:failed|failing|errors?|problems?)|(?:tests?|build) failed"
    r"|exit(?:ed)? (?:with|code|status)|\.{3}failed|merge conflict|could not apply|no such file"
    r"|unhandled error|syntaxerror|traceback|command finished|unused|no matches found"
    r"|is not assignable|log of this run|full report"
)
NAMED = re.compile(rf"{QUOTED}|\w_\w|\w: command not found")
# What overrode a guard or destroyed something once is no advice for the next time.
RISKY = re.compile(
    r"(?i)--(?:force|no-verify|hard|admin|update-?snapshot|insecure|break-system)|SKIP|NO_VERIFY"
    r"| (?-i:-[a-zA-Z]*[fD]|-u$)\b(?! \S+\.(?:ya?ml|txt|json)\b)|\bdown -v|chmod 777"
    r"|\b(?:drop\w*|rm|p?kill\w*|reset|prune|purge|truncate|delete|destroy|flush\w*)\b"
    r"|\bgit (?:clean|restore|stash)"
)
# A question, or a slip of that turn alone.
NO_LESSON = re.compile(
    r"[?？]|\b(?:i introduced|my|our changes|typo|wait|hmm|progress|\d+ pass|(?<!as )expected)\b"
)
ERROR_TERMS = frozenset(terms_of("error fail failed failure missing found cannot exit code"))


def find(failure: TurnPart) -> Iterator[Found]:
    said, cure = _diagnosis(failure), cure_of(failure)
    lines = [line for line in failure.text.split("\n") if not COMMONPLACE.search(line)]
    command = failure.first or (failure.cure if cure else "")
    pieces = list(dict.fromkeys(piece for line in lines for piece in _pieces(line, command)))
    trust = BY_A_COMMAND if cure else BY_AN_EDIT if failure.cure else EXPLAINED
    if not cure and failure.files:
        # The same words may come from another slip in the code, unless they name something.
        pieces = [piece for piece in pieces if NAMED.search(piece)]
        names = dict.fromkeys(path.rpartition("/")[2] for path in failure.files)
        cure = f"It worked after editing {', '.join(names)}." if said else ""
    if pieces and (said or cure):
        # The error is tool output, so it stays out of all that a model is shown.
        title = f"`{shorten(INTO_A_FOLDER.sub('', failure.about), TITLE_TOKENS)}` failed"
        found = Found("answer/failure", "troubleshooting", f"{said} {cure}".strip(), title, trust)
        yield found._replace(is_tentative=True, errors=tuple(pieces[:MOST_PIECES]))


def cure_of(failure: TurnPart) -> str:
    """Word the command that was run first, or the steps that took the failed one's place."""
    old, tried = _steps(failure.about), _steps(failure.first or failure.cure)
    acting = [step for step in tried if step not in old and _acts(step)]
    programs = {step.split()[0] for step in old}
    # Beside edits, only another program shows that the command was at fault.
    if failure.files and any(step.split()[0] in programs for step in acting):
        return ""
    text = " && ".join(acting)
    if not text or "…" in text or count_tokens(text) > COMMAND_TOKENS or RISKY.search(text):
        return ""
    is_before = failure.first or all(step in tried for step in old)
    return f"It worked {'after' if is_before else 'as'} `{text}`."


def _steps(command: str) -> list[str]:
    return [step.strip() for step in re.split(r"&&|; ", command) if step.strip()]


def _acts(step: str) -> bool:
    return not all(map(commands.only_quotes, commands.steps(step)))


def _pieces(line: str, cure: str) -> list[str]:
    """Cut a line into the literal pieces that are likely to be the same the next time."""
    message = LEAD.sub("", line)
    runs: list[list[str]] = [[]]
    for word in WORD.findall(message):
        is_quoted = re.match(QUOTED, word)
        # What the cure names is what it cures, and no other.
        is_stable = ADDRESS.fullmatch(word) or word.strip("'\"`.,;:") in cure.split()[2:]
        if not is_stable and (PLACE if is_quoted else VOLATILE).search(word):
            runs.append([])
        else:
            runs[-1].append(word)
            runs += [[]] if is_quoted else []
    if len(runs) > 1 and runs[-2] and 1 < len(runs[-1]) <= BRIEF_ENDING:
        # In `table "a" already exists`, the end says what is wrong.
        whole = [*runs[-2], *runs[-1]]
        runs[-2:] = [whole] if " ".join(whole) in message else runs[-2:]
    pieces = [" ".join(run).strip(" .,:;(")[:LONGEST] for run in runs]
    long_enough = [p for p in pieces if count_tokens(p) >= FEWEST_TOKENS or CODE.search(p)]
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
