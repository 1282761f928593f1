"""The telling lines of a command's error. The rest of its output is never kept."""

import re

from memlite_hooks.agents.shell import syntax

MOST_LINES = 3
# A longer line is data. It is left out whole, as a cut could split a secret before it is masked.
LONGEST_LINE = 600
READ_CHARS = 30_000
COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# These say what went wrong, and show a failure even where a pipe has hidden the exit code.
CAUSE = re.compile(
    r"^(?:E +)?(?:\w+\.)*\w*(?:Error|Exception)(?: \[\w+\])?: "
    r"|(?:^|: |\) )(?:fatal error|error|fatal|panic|ERROR|FATAL)(?: ?\[?[A-Z]+\d+\]?)? ?: "
    r"|^[A-Z]\w+ [Ee]rror: |^\w+_test\.go:\d+: |^(?:错误|錯誤)[:：]"
    r"|^(?:npm (?:ERR!|error)|ERR_\w+|CONFLICT \() ?\S|\.go:\d+:\d+: |^E {2,}\S|panicked at "
    r"|: (?:command not found|Permission denied)|^Segmentation fault|No module named \S"
)
# These only say that something failed, and at best what.
VERDICT = re.compile(
    r"^(?:FAILED|FAIL|ERROR|--- FAIL:|\(fail\)|[✗✘×]) +\S|\b[1-9]\d* (?:failed|failing)\b"
    r"|(?:BUILD|Build|TEST) FAILED|\.{3}Failed$|^make\S*: \*\*\* "
)
# Where the exit code has shown the failure, plainer words will do.
COMPLAINT = re.compile(
    r"(?i)\b(?:error|fail\w*|not found|no such|no matches|cannot|can't|could not|couldn't|unable"
    r"|unknown|invalid|denied|refused|missing|unmatched|unsupported|timed out|ignored|blocked)\b"
    r"|错误|錯誤|失败|失敗"
)
ONLY_A_CODE = re.compile(r"(?i)exit(?:ed)? (?:with )?(?:code|status)|exited \(\d|^Traceback")
# A program or a flag that this machine lacks is a trap, even in a command that only looks.
MISUSE = re.compile(
    r"(?i)command not found|(?:unknown|invalid|illegal|unrecognized) (?:flag|option)"
)
HIDES_EXIT_CODE = re.compile(r"[|;\n]")


def of(command: str, output: str, *, failed: bool) -> str | None:
    """Quote a command's error. None if it worked, or only looked for something and found none."""
    if not failed and not HIDES_EXIT_CODE.search(command):
        return None
    lines = _lines(output)
    causes = [line for line in lines if CAUSE.search(line) and not ONLY_A_CODE.search(line)]
    verdicts = [line for line in lines if VERDICT.search(line) and line not in causes]
    if not (failed or causes or verdicts):
        return None
    steps = syntax.steps(command)
    if not failed and any(step.shows_a_log for step in steps):
        return None
    if steps and all(step.only_looks for step in steps):
        return next((line for line in lines if failed and MISUSE.search(line)), None)
    telling = [*causes[: MOST_LINES - 1], *verdicts[:1], *causes[MOST_LINES - 1 :]]
    if failed and not causes:
        others = [line for line in lines if not ONLY_A_CODE.search(line) and line not in telling]
        telling += [line for line in others if COMPLAINT.search(line)][:2]
        telling = telling or (others if len(others) <= MOST_LINES else [])
    return "\n".join(telling[:MOST_LINES])


def _lines(output: str) -> list[str]:
    """List the distinct lines near the two ends of an output."""
    if len(output) > 2 * READ_CHARS:
        start, end = (
            output[:READ_CHARS].rpartition("\n")[0],
            output[-READ_CHARS:].partition("\n")[2],
        )
        output = f"{start}\n{end}"
    lines = (line.strip() for line in COLOUR.sub("", output).splitlines())
    return list(dict.fromkeys(line for line in lines if 0 < len(line) <= LONGEST_LINE))
