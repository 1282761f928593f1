"""Recognise the words in which a rule is taken back.

In doubt nothing is: a rule that is lost has to be said again.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memlite_hooks.base.text import claims
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import passages
from memlite_hooks.distill.card import GENERIC
from memlite_hooks.distill.facts import wording

# A rule is spoken of as such, and is said to end.
A_RULE = re.compile(
    r"\b(?:rules?|ban|polic(?:y|ies)|instructions?|restrictions?|requirements?|convention|limit"
    r"|guideline|preference|stance|freeze|(?:note|memory) (?:about|on)|(?:that|my) request|thing$"
    r"|i(?:'ve| had)? (?:said|told you|asked you|used to insist))\b"
    r"|[规規][则則定矩]|要求|限制|禁令|[那这這][条條]|之前.{0,16}的|[说說]过?的"
)
ENDING = re.compile(
    r"\b(?:forget|ignore|disregard|scrap\w*|scratch\w*|drop\w*|ditch\w*|lift\w*|cancel\w*|retir\w+"
    r"|revok\w+|rescind\w*|withdraw\w*|retract\w*|remove|delete|kill|undo|reverse|strike|unlearn"
    r"|relax\w*|abandon\w*|never ?mind|nvm|obsolete|void|outdated|dead|ended|can go|not any ?more"
    r"|(?:is|are|'s) (?:now )?(?:over|gone|off)|tak(?:e|ing) (?:that |it )?back"
    r"|(?:no longer|doesn'?t|does not|don'?t) (?:appl|hold|stand|matter)\w*)\b"
    r"|作[废廢]|取消|不算|忘[掉了记記]|收回|解除|算了|[废廢][除止]|不要了|去掉"
)
# These say both at once.
CHANGE_OF_MIND = re.compile(
    r"\bchanged my mind\b|\bi(?:'m| am)? tak(?:e|ing) (?:that |it )?back\b"
    r"|\bi was wrong (?:to|about)\b"
    r"|\b(?:never ?mind|nvm|forget) about\b|^(?:scratch|forget|cancel|disregard) that\W*$|改主意"
)
_NOW = r"(?:now|again|after all|from (?:now|here) on|going forward|in general)"
_FOR_GOOD = r"(?:any ?more|any longer|from now on|going forward|ever again|for good|permanently)"
# These end a prohibition.
PERMISSION = re.compile(
    r"(?:\b(?:is|are)|'re|'s) (?:now )?(?:allowed|permitted|welcome|fair game)\b"
    r"|\byou have my permission\b"
    r"|\b(?:(?:you|we)(?: can| may|'re free to|'re allowed to)|feel free to|go ahead and"
    r"|(?:ok|okay|fine) to)"
    rf" (?!stop\b).*\b{_NOW}|\b(?:you|we) (?:can|may) now\b|^from now on you (?:can|may)\b"
    r"|\bi (?:no longer|don'?t) mind\b|\b(?:no need|no longer (?:need|have)"
    r"|don'?t (?:need|have)) to avoid\b"
    r"|\b(?:no longer|isn'?t|not|aren'?t) (?:banned|forbidden|off.limits)"
    r"|(?:现在|現在|以后|以後).{0,8}可以|可以.{0,16}了$"
)
# So may this, but "the database is fine now" is a report, so it has to name all of the rule.
APPROVAL = re.compile(
    rf"(?:\b(?:is|are|r)|'s) (?:totally |perfectly )?(?:fine|ok(?:ay)?)\b.*\b{_NOW}"
    r"|\b(?:is|are) now (?:fine|ok(?:ay)?)\b|\b(?:is|are) (?:actually )?(?:fine|ok(?:ay)?)\W*$"
)
REPORT = re.compile(r"\b(?:the|this|that|my|our) \w.*\b(?:is|are) ")
# And these end a duty.
RELEASE = re.compile(
    r"\b(?:we|you) no longer\b|\bno longer (?:ha(?:ve|s) to|need|required|necessary)"
    r"|\byou can stop\b"
    r"|\b(?:is|are) (?:now )?optional\b"
    r"|^skip .* from now on\b"
    rf"|\b(?:no need|never have to|not|don'?t|doesn'?t (?:need|have to))\b.*\b{_FOR_GOOD}"
    r"|(?:不(?:用|必|需要|要)|[别別])再|不再(?:需要|使?用)|[以往][后後].{0,10}不(?:用|必|需要)"
)
# "Stop running the tests" may be about this minute, so it has to name most of the rule.
HALT = re.compile(r"^(?:enough with|no more|we'?re done with|(?:please )?(?:quit|stop) \w+ing)\b")
# With one of these, "don't ... any more" insists on the duty.
OMITTING = re.compile(
    r"\b(?:without|forget\w*|miss\w*|omit\w*|ignor\w+|skipping|n'?t skip|leav\w+ out)\b"
    r"|忘|漏|跳[过過]"
)
SPOILER = re.compile(
    r"\b(?:this once|this one|this single|this time|for today|for now|temporarily|except\w*|but i"
    r"|says that|(?:only|just) (?:for|in|on|here|when|if)|for this (?!repo|project)|thought about"
    r"|until|(?:never|didn'?t) (?:said|say))\b|\bonly(?:[,.]| you|$)"
    r"|[这這]次|破例|暂时|暫時|先不|有人"
)
NEGATED = re.compile(
    r"(?:\b(?:not|never|dont)|n't|[不别別没沒]要?) ?(?:ever |be |been |you |to )?$"
)
# Before an ending, these make it a complaint: "you always forget the rule".
DENIAL = re.compile(
    rf"{NEGATED.pattern}"
    r"|\b(?:you|it|claude)(?:'ve|'re)? (?!can |may |should )(?:\w+ ){0,3}$|\b(?:stop|quit|keep) $"
    r"|[你又总總老].{0,3}$"
)
# "Remove the rule from .eslintrc" is about a file.
IN_A_FILE = re.compile(r"\b(?:from|in) (?:the )?\S*[./]\w")
THIS_PROJECT = re.compile(
    r"(?i)\b(?:this (?:repo|project|codebase)\w*|here)\b(?! on)|[这這][个個](?:项目|專案|仓库)"
)
CLAUSE = re.compile(r"[,;:，；：]|\s[—-]\s|\b(?:because|since|but|so)\b")
FRAME = frozenset(
    terms_of(
        """
        never mind said told say wrong forbid longer fine ok okay allowed permitted free feel now
        again going go ahead forward general totally perfectly banned forbidden limits need required
        necessary stop optional anymore earlier previous previously please pls actually wait always
        use using dont isnt im bother quit enough done permission consider whole ever repo project
        codebase make sure must changed take back forget want welcome fair game good permanently
        whenever memory let lets skip leave put avoid
        """
    )
)
CHINESE_FRAME = re.compile(
    "之前|[说說]过?的|[那这這][个個]|改主意|可以|往[后後]|不[用必]|需要|[了吧的]"
)
# The share of a rule's terms that must be named, where it is not spoken of as a rule.
LEAST_COVERED, MOSTLY_COVERED = 0.25, 0.7
COMPOUND = re.compile(r"\b(?:and|or|nor)\b|[和或、]")

Ends = Literal["any", "prohibition", "perhaps a prohibition", "duty", "perhaps a duty"]
DUTIES = ("duty", "perhaps a duty")
CUES: dict[Ends, re.Pattern[str]] = {
    "any": CHANGE_OF_MIND,
    "prohibition": PERMISSION,
    "perhaps a prohibition": APPROVAL,
    "duty": RELEASE,
    "perhaps a duty": HALT,
}


class Retraction(NamedTuple):
    """What a clause takes back. With no `subject`, it is what was said just before."""

    ends: Ends
    subject: frozenset[str]

    def fit(self, rule: str) -> float:
        """Rate how surely this is about a rule, from 0 (it is not) to 1."""
        is_prohibition = bool(claims.NEGATION.search(claims.REJECTED.sub("", rule.lower())))
        if self.ends != "any" and is_prohibition == (self.ends in DUTIES):
            return 0
        said = claims.REASON.sub("", rule.lower())
        terms = _subject(said)
        shared, beside = terms & self.subject, self.subject - terms
        if not shared:
            return 0
        covered = len(shared) / len(terms)
        # Half of "no lodash or moment" still holds.
        if covered < 1 and (COMPOUND.search(said) or not shared - GENERIC):
            return 0
        if self.ends == "any":
            return (
                covered if len(shared) > len(beside) or (covered == 1 and len(beside) == 1) else 0
            )
        if self.ends in DUTIES:
            is_enough = self.ends == "duty" or covered >= MOSTLY_COVERED
            is_named = is_enough and len(shared) >= 2 * len(beside)
        elif beside:
            # "It is fine against staging" leaves "never against production" alone.
            is_named = covered == 1 and len(beside) == 1 < len(shared)
        else:
            is_named = self.ends == "prohibition" or terms - GENERIC <= shared
        return covered if is_named and covered >= LEAST_COVERED else 0


def find(said: str) -> Iterator[Retraction]:
    """Read the user's words. A long text is a paste or a plan, and takes nothing back."""
    plain = said.replace("’", "'").lower()
    if len(said) > wording.SPOKEN_CHARS or SPOILER.search(plain):
        return
    if not any(cue.search(plain) for cue in (ENDING, *CUES.values())):
        return
    earlier: frozenset[str] = frozenset()
    named_a_rule = False
    for sentence in _sentences(plain):
        is_doubtful = wording.QUESTION.search(sentence) or wording.HEDGE.search(
            sentence.replace("may ", "")
        )
        for clause in map(str.strip, CLAUSE.split(sentence)):
            subject = _subject(clause)
            # "That rule about tabs? Drop it."
            named_a_rule = bool(A_RULE.search(clause.rstrip(".!"))) or (
                named_a_rule and not subject
            )
            ends = next((name for name, cue in CUES.items() if _affirms(cue, clause)), None)
            if named_a_rule and _affirms(ENDING, clause) and not IN_A_FILE.search(clause):
                ends = "any"
            # "Delete the branches, I don't need them any more" is about the branches.
            is_insisting = ends in DUTIES and (not subject or OMITTING.search(clause))
            is_a_report = ends == "perhaps a prohibition" and REPORT.search(clause)
            if ends and not (is_doubtful or is_insisting or is_a_report):
                yield Retraction(ends, subject or earlier or _subject(sentence))
            earlier = subject or earlier


def _sentences(text: str) -> Iterator[str]:
    """Split text in lower case, in which no capital shows where a sentence starts."""
    for passage in (one for one in passages.split("", text, "") if one.is_prose):
        yield from re.split(r"(?<=[.!?]) ", passage.text.strip())


def _affirms(cue: re.Pattern[str], clause: str) -> bool:
    denial = DENIAL if cue in (ENDING, CHANGE_OF_MIND) else NEGATED
    return any(not denial.search(clause[: match.start()]) for match in cue.finditer(clause))


def _subject(text: str) -> frozenset[str]:
    for frame in (ENDING, CHINESE_FRAME, A_RULE, claims.CHINESE_FRAME):
        text = frame.sub(" ", text.rstrip(".!").replace("no-", " "))
    return frozenset(terms_of(text)) - FRAME
