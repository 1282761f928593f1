"""How much longer ten times the input takes, on inputs made to be awkward. Linear is 10."""

import json
import tempfile
import timeit
from collections.abc import Callable

from memlite_hooks.agents import events, turns
from memlite_hooks.agents.claude_code.prompts import own_words
from memlite_hooks.agents.claude_code.transcript import Reader
from memlite_hooks.agents.registry import PLAN_OPENINGS
from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import bounds, drafts, entities
from memlite_hooks.privacy import redactor

CHARS = 10_000
UNITS = [
    *(
        "A",
        "a",
        "aB",
        "a.",
        "a@",
        "a_",
        "a/",
        "a-",
        "1",
        "1 ",
        " ",
        "\n",
        "- ",
        "|",
        "`",
        "[",
        "缓存",
    ),
    *(
        "password",
        "password=",
        'token:"',
        "the password is ",
        "密码是",
        "auth",
        "sk-",
        "eyJ",
        "AKIA",
    ),
    *("curl -u ", "x://a:", "-----BEGIN PRIVATE KEY-----", "Bearer ", "<private>", "\x1b["),
    *("<bash-input>", "<bash-input></bash-input>", "Cookie: a=", "An ordinary sentence. "),
    *(
        "git ",
        " | grep a",
        "echo a ",
        "<<A\n",
        '# "\n',
        "```\n",
        "a; ",
        "<ide_a></ide_a>",
        "\n<ide_a>",
    ),
]


def read_transcript(text: str) -> None:
    with tempfile.NamedTemporaryFile() as file:
        for start in range(0, len(text), 100):
            record = {"type": "user", "promptId": str(start // 1_000)}
            file.write(
                json.dumps(record | {"message": {"content": text[start : start + 100]}}).encode()
                + b"\n"
            )
        file.flush()
        list(Reader(file.name).turns())


def distil(text: str) -> None:
    memory = MemoryRecord(
        id="", timestamp=0, session_id="", project="", prompt=text, response=text, files=[]
    )
    drafts.facts_of(drafts.distil(memory, entities.NO_OWN_TYPES), PLAN_OPENINGS)


def keep_parts(text: str) -> None:
    """Take the text as a command, its output, a message, a plan and a subagent's report."""
    turn = turns.Turn("t", "s", 0, "/")
    # A command above its limit is not read, so this one stays below at both sizes.
    short = text[: len(text) // 4]
    for command in (short, f'git commit -m "{short}"', f"{short} x"):
        turn.parts += turns.of_command(command, text, failed=command is short)
    turn.parts += [turns.Part(kind, "assistant", text) for kind in ("plan", "subagent", "commit")]
    bounds.of(turn.exchange().parts)


STAGES: dict[str, Callable[[str], object]] = {
    "payload": lambda text: own_words(
        events.parse(json.dumps({"prompt": text}).encode())["prompt"]
    ),
    "transcript": read_transcript,
    "terms": terms_of,
    "redaction": lambda text: redactor.redact(text, Settings()),
    "distilling": distil,
    "parts": keep_parts,
}


def growth(stage: Callable[[str], object], unit: str) -> tuple[float, float]:
    texts = [unit * (size // len(unit)) for size in (CHARS, 10 * CHARS)]
    small, large = (
        min(timeit.repeat(lambda t=text: stage(t), number=1, repeat=3)) for text in texts
    )
    return large / small, large


if __name__ == "__main__":
    for name, stage in STAGES.items():
        results = {unit: growth(stage, unit) for unit in UNITS}
        steepest = max(results, key=lambda unit: results[unit][0])
        slowest = max(results, key=lambda unit: results[unit][1])
        print(
            f"{name:11} steepest {results[steepest][0]:.0f}x on {steepest!r}; "
            f"slowest {results[slowest][1]:.2f} s for {10 * CHARS:,} characters of {slowest!r}"
        )
