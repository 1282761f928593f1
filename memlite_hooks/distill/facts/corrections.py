"""A prompt that objects to what the turn before did. It becomes a rule, tied to that action."""

import os
import re

from memlite_hooks.base.records import TurnPart
from memlite_hooks.base.text import commands
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill.facts import retractions, stated, wording
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.models.sentences import classifier

LONGEST, ANSWER_CHARS, MOST_FILES = 240, 160, 3
# These show that it has been said before, or is to hold from now on.
INSISTENT = re.compile(
    r"\b(?:i (?:already |just )?(?:told|asked) you|i said|didn'?t ask|don'?t ever|how many times"
    r"|(?:^|(?<=[.!,] ))stop \w+ing|you \w+(?:\s\S+){0,8} again|again with"
    r"|who (?:told|asked|said))\b"
    r"|^why (?:did|would|on earth did) you (?!choose|pick|decide|go with|use|say|think)"
    r"|说过|說過|说了|說了|多少次|以后[别不]|以後[別不]|你怎[么麼].{0,12}了|谁让你|誰讓你"
)
FORBIDDING = re.compile(
    r"(?:^|[.!,;-] |\b(?:and|but|we|you|please) )(?:don'?t|do not|never|stop)\b"
    r"(?! (?:worry|care|think|believe|know|see|mind|have))|^no\b|\binstead\b|^wait for my"
    r"|不要|[别別][再用加改跑动動]|不能|不准"
)
APOLOGY = re.compile(
    r"(?i)\b(?:sorry|apologi[sz]e|my (?:mistake|bad|fault)|you're (?:absolutely )?right"
    r"|i shouldn't have)\b|抱歉|对不起|對不起|你说得对|你說得對"
)
OFF_LIMITS = re.compile(
    r"\b(?:is generated|vendored|by hand|off limits|without (?:asking|my)|my (?:ok|approval))\b"
)
POINTING = re.compile(r"\b(?:that|this|it|again)\b|这|這|那|它|[别別]加|了")
COMMON = frozenset(terms_of("git gh run issue"))
# The chance of a rule or a correction from which one that only forbids is taken for a correction.
LIKELY = 0.2
# How far it is trusted, if it insists and if it only forbids.
INSISTED, FORBIDDEN = 1.0, 0.8


def trust(prompt: str, answer: str) -> float:
    """Rate how surely a prompt corrects the assistant. At 0 it does not."""
    plain = wording.lowered(one_line(prompt)) if len(prompt) <= LONGEST else ""
    is_insistent, is_forbidding = INSISTENT.search(plain), FORBIDDING.search(plain)
    is_admitted = APOLOGY.search(answer[:ANSWER_CHARS]) and not wording.QUESTION.search(plain)
    if not plain or not (is_insistent or is_forbidding or is_admitted):
        return 0.0
    if stated.FOR_NOW.search(plain) or stated.PASTE.match(plain) or any(retractions.find(prompt)):
        return 0.0
    if is_insistent:
        return INSISTED
    if wording.QUESTION.search(plain) or wording.HEDGE.search(plain):
        return 0.0
    chances = classifier.load("user").judge(wording.tidy(prompt)).chances
    is_likely = chances["rule"] + chances["correction"] >= LIKELY or OFF_LIMITS.search(plain)
    return FORBIDDEN if is_likely or (is_admitted and is_forbidding) else 0.0


def drawn_by(action: TurnPart, prompt: str, answer: str, stated_facts: list[Found]) -> list[Found]:
    """Tie the rules that a prompt states to the action. If none is settled, all of it is one."""
    if not (chance := trust(prompt, answer)):
        return stated_facts
    plain = wording.lowered(prompt)
    points_back = bool(POINTING.search(plain))
    command = _command_meant(action, prompt.lower(), points_back=points_back)
    starts = (" ".join(commands.start_of(command.split())),) if command else ()
    edited = tuple(path for path in action.files if not os.path.isabs(path))
    files = () if command or len(edited) > MOST_FILES else edited
    if any(not fact.is_tentative for fact in stated_facts):
        tied = (f._replace(commands=starts, files=files) for f in stated_facts if f.type == "rule")
        return [*tied, *(fact for fact in stated_facts if fact.type != "rule")]
    title = f"After `{command}`" if command else ""
    if points_back and len(files) == 1:
        title = f"After an edit of {os.path.basename(files[0])}"
    found = Found("asked/correction", "rule", wording.tidy(prompt), title, chance, True, True)
    return [found._replace(commands=starts, files=files)]


def _command_meant(action: TurnPart, prompt: str, *, points_back: bool) -> str:
    """Find the command that a prompt names, or else the last, if it points at what the turn did."""
    ran = [command for command in action.about.split("; ") if command]
    said = set(terms_of(prompt))
    for command in reversed(ran):
        if said.intersection(terms_of(" ".join(commands.start_of(command.split())))) - COMMON:
            return command
    return ran[-1] if ran and points_back and not action.files else ""
