"""Send a prompt to the note-taker, and say why if no answer comes."""

import os
import re
import shlex
from collections.abc import Mapping

from memlite_hooks.agents import registry
from memlite_hooks.agents.adapter import Answer, Completion
from memlite_hooks.base import config, limits
from memlite_hooks.base.errors import NoteTakerError
from memlite_hooks.base.settings import Settings
from memlite_hooks.memory.note_taker import process

# What sh and cmd exit with for a command that they cannot find or start.
NOT_STARTED = (126, 127, 9009)
NOT_FOUND = "The note-taker cannot be started. Install it, or give note_taker its full path."
# Programs agree on no exit code for these, so their words choose the advice, and nothing else.
HINTS = {
    r"log(?:ged)? ?in|api.?key|no key|authenticat|unauthori[sz]ed|\b40[13]\b": (
        "The note-taker is not logged in. Log in to it."
    ),
    r"quota|(?:rate|usage|your).{0,12}limit|limit reached|credit|\b429\b": (
        "The note-taker's quota is used up. Wait until it is renewed."
    ),
}


def preset_of(settings: Settings) -> Completion | None:
    """Find the agent whose client the setting names. However it does, that must get no tools."""
    program = re.sub(r"\.(?:exe|cmd)$", "", os.path.basename(_words(settings)[0]).lower())
    return next((preset for preset in _presets() if program == preset.PROGRAM), None)


def _presets() -> list[Completion]:
    return [preset for agent in registry.every() if (preset := agent.completion)]


def command_of(settings: Settings, environment: Mapping[str, str]) -> str | list[str]:
    if not (preset := preset_of(settings)):
        return settings.note_taker
    program, *flags = _words(settings)
    program = os.path.expanduser(program) if os.path.dirname(program) else preset.PROGRAM
    if not (command := preset.command(program, environment)):
        raise NoteTakerError(NOT_FOUND)
    return [*command, *flags]


def _words(settings: Settings) -> list[str]:
    command = settings.note_taker.replace("\\", "/") if os.name == "nt" else settings.note_taker
    try:
        return shlex.split(command) or [""]
    except ValueError:
        raise NoteTakerError("note_taker has a quotation mark with no end. Correct it.") from None


def ask(prompt: str, settings: Settings, environment: Mapping[str, str]) -> Answer:
    preset = preset_of(settings)
    command = command_of(settings, environment)
    own = dict(environment) | {config.IN_NOTE_TAKER: "1"}
    for known in _presets():
        # A command of the user's own may start an agent too.
        own = known.environment(own, with_login=known is preset)
    try:
        ended = process.run(command, prompt, own, settings.note_taker_seconds)
    except OSError:
        raise NoteTakerError(NOT_FOUND) from None
    if ended.is_too_long:
        size = f"{limits.NOTE_TAKER_BYTES:,} bytes"
        raise NoteTakerError(f"The note-taker printed more than {size}. Check note_taker.")
    if ended.status is None:
        raise NoteTakerError(
            f"The note-taker timed out after {settings.note_taker_seconds:,} s. If it is only "
            "slow, raise note_taker_seconds."
        )
    answer = preset.read(ended.output) if preset else Answer(ended.output)
    if ended.status in NOT_STARTED:
        raise NoteTakerError(NOT_FOUND, ended.errors)
    if ended.status or answer.has_failed:
        cause = f"The note-taker failed with exit code {ended.status}. Check note_taker."
        raise failure(cause, ended.errors.strip() or answer.text)
    # A pipeline exits 0 though its first program has failed.
    if ended.errors.strip() and not answer.text.strip():
        raise failure("The note-taker printed only an error. Check note_taker.", ended.errors)
    return answer


def failure(cause: str, said: str) -> NoteTakerError:
    """Make the error for a run that gave no lines, with a better cause if its words give one."""
    ending = said.strip()[-500:].lower()
    hinted = (hint for words, hint in HINTS.items() if re.search(words, ending))
    return NoteTakerError(next(hinted, cause), said)
