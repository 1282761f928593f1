"""Recognise the words in which a rule is taken back.

In doubt nothing is: a rule that is lost has to be said again.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memlite_hooks.base.text import claims
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import passages
from memlite_hooks.distill.facts import stated, wording

_RULE = (
    r"(?:rules?|ban|polic(?:y|ies)|instructions?|restrictions?|requirements?|convention|limit"
    r"|preference)"
)
_NOW = r"(?:now|again|after all|from (?:now|here) on|going forward|in general)"
# These speak of a rule as such, so a word of its subject is enough to name it.
OF_A_RULE = re.compile(
    r"\b(?:forget|ignore|disregard|scrap|scratch|never ?mind|nvm)(?: about)? (?:what"
    r"|everything) i (?:said|told)"
    r"|\b(?:forget|ignore|disregard|scrap\w*|scratch|drop\w*|ditch\w*|lift\w*|cancel\w*|retir\w+"
    r"|revok\w+"
    rf"|withdraw\w*|remove|forget about) (?:the|that|my|our|this) (?:[\w`'.-]+ ){{0,4}}{_RULE}\b"
    r"|\b(?:scratch|forget) the (?:[\w`-]+ ){1,3}thing\b"
    r"|\bi(?:'m| am)? tak(?:e|ing) (?:that |it )?back\b"
    r"|\bchanged my mind\b|\b(?:never ?mind|nvm) (?:about|the)\b|\bi was wrong (?:to|about)\b"
    rf"|\b{_RULE}\b.{{0,40}}(?:\b(?:is|are|was)|'s) (?:now )?(?:over|gone|dead|obsolete|lifted"
    rf"|void|scrapped|cancell?ed|dropped|outdated)"
    rf"|\b{_RULE}\b.{{0,40}}\b(?:no longer|doesn'?t|does not|don'?t) (?:appl|hold|stand|matter)\w*"
    r"|^(?:actually,? |no,? |wait,? )*(?:scratch|forget|cancel|disregard) that\W*$"
    r"|[条條则則定].{0,6}(?:作废|作廢|取消|不算)|(?:忘[掉了记記]|收回|取消).{0,8}(?:[说說]过?的|[规規][则則定矩])|改主意"
)
# These end a prohibition.
PERMISSION = re.compile(
    rf"(?:\b(?:is|are|r)|'s) (?:now |totally |perfectly )?(?:fine|ok(?:ay)?)\b.*\b{_NOW}"
    rf"|\b(?:is|are) now (?:fine|ok(?:ay)?)\b"
    r"|\b(?:is|are) (?:now )?(?:allowed|permitted)\b"
    rf"|\b(?:(?:you|we)(?: can| may|'re free to|'re allowed to)|feel free to"
    rf"|(?:ok|okay|fine) to) (?!stop\b).*\b{_NOW}"
    r"|\b(?:you|we) (?:can|may) now\b|\b(?:no longer|isn'?t|not|aren'?t) (?:banned|forbidden"
    r"|off.limits)"
    r"|(?:现在|現在|以后|以後).{0,8}可以|可以.{0,16}了$"
)
# And these a duty.
RELEASE = re.compile(
    r"\bno longer (?:ha(?:ve|s) to|need|required|necessary)|\byou can stop\b"
    r"|\b(?:is|are) (?:now )?optional\b"
    r"|\b(?:no need|(?:don'?t|do not|doesn'?t) (?:need|have to|bother))\b.*\b(?:any ?more"
    r"|any longer|from now on|going forward)"
    r"|不(?:用|必|需要)再|不再需要|[以往][后後].{0,10}不(?:用|必)"
)
Ends = Literal["any", "prohibition", "duty"]
CUES: dict[Ends, re.Pattern[str]] = {"any": OF_A_RULE, "prohibition": PERMISSION, "duty": RELEASE}
SPOILER = re.compile(
    r"\b(?:this once|this one|this time|for today|today only|for now|temporarily|only|except"
    r"|just (?:for|in|here)"
    r"|for this (?!repo|project)|(?:never|didn'?t) (?:said|say)|don'?t (?:forget|drop|ignore)"
    r"|but i|says?|thought about)\b"
    r"|[这這]次|破例|暂时|暫時|[别別]忘|不要忘"
)
CLAUSE = re.compile(r"[,;:，；：]|\s[—-]\s|\b(?:because|since|but|so)\b")
FRAME = frozenset(
    terms_of(
        """
        forget ignore disregard scrap scratch never mind nvm said told say drop dropping ditch lift
        cancel retire revoke withdraw remove rule ban policy instruction restriction requirement
        convention limit preference thing take back changed wrong forbid gone dead obsolete void
        outdated longer apply hold stand matter fine ok okay allowed permitted free feel now again
        going forward general totally perfectly banned forbidden limits need required necessary stop
        optional bother anymore earlier previous please actually wait always use using dont isnt im
        ever repo project codebase make sure must
        """
    )
)
CHINESE_FRAME = re.compile(
    "之前|[说說]过?的|[那这這][条條]|作废|作廢|取消|忘[掉了记記]|收回|[规規][则則定矩]|改主意|可以|不[用必]|需要|了"
)
COMPOUND = re.compile(r"\b(?:and|or|nor)\b|[和或、]")


class Retraction(NamedTuple):
    """What a sentence takes back. With no `subject`, it is what was said just before."""

    ends: Ends
    subject: frozenset[str]

    def fit(self, rule: str) -> float:
        """Rate how surely this is about a rule, from 0 (it is not) to 1."""
        is_prohibition = bool(claims.NEGATION.search(claims.REJECTED.sub("", rule.lower())))
        if self.ends == ("duty" if is_prohibition else "prohibition"):
            return 0
        said = claims.REASON.sub("", rule)
        terms = _subject(said)
        shared = terms & self.subject
        if not shared:
            return 0
        covered, beside = len(shared) / len(terms), self.subject - terms
        # Half of "no lodash or moment" still holds.
        if COMPOUND.search(said) and covered < 1:
            return 0
        if self.ends == "any":
            return covered if len(shared) >= len(beside) else 0
        # "It is fine against staging" leaves "never against production" alone.
        is_whole = covered == 1 and len(beside) <= 1 < len(shared)
        return covered if is_whole or (covered >= 0.5 and not beside) else 0


def find(said: str) -> Iterator[Retraction]:
    """Read the user's words. A long text is a paste or a plan, and takes nothing back."""
    plain = said.replace("’", "'").lower()
    if len(said) > stated.SPOKEN_CHARS or SPOILER.search(plain):
        return
    if not any(cue.search(plain) for cue in CUES.values()):
        return
    earlier: frozenset[str] = frozenset()
    for passage in (p for p in passages.split("", plain, "") if p.is_prose):
        for sentence in re.split(r"(?<=[.!?]) ", passage.text.strip()):
            is_doubtful = wording.QUESTION.search(sentence) or wording.HEDGE.search(
                sentence.replace("may ", "")
            )
            for clause in map(str.strip, CLAUSE.split(sentence)):
                subject = _subject(clause)
                ends = next((name for name, cue in CUES.items() if cue.search(clause)), None)
                if ends and not is_doubtful:
                    yield Retraction(ends, subject or earlier or _subject(sentence))
                earlier = subject or earlier


def _subject(text: str) -> frozenset[str]:
    text = claims.CHINESE_FRAME.sub(" ", CHINESE_FRAME.sub(" ", text))
    return frozenset(terms_of(text)) - FRAME
