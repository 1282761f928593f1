"""A problem, its cause and its fix."""

import re
from collections.abc import Sequence
from itertools import pairwise

from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill.card import GENERIC
from memlite_hooks.distill.facts import wording
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.distill.passages import Passage

# One of these is in every sentence that names a cause, and is far quicker to look for.
HINTS = "caus|issue|problem|bug|culprit|due to|因|题|題|致|造成|由于|由於".split("|")
CAUSE_LABEL = re.compile(
    r"(?i)^(?:(?:i see |i found |found )?(?:the )?(?:real |actual |underlying )?"
    r"(?:root cause|cause|issue|problem|bug|culprit)(?: here)?"
    r"(?: (?:is|was)(?: simply| just)?(?: that|:)| ?[:：]| [—-])"
    r"|(?:根本原因|根因|原因|问题|問題)(?:是|在于|在於|出在|[:：]))\s*"
)
CAUSE = re.compile(
    r"^(?:the )?(?:real |actual |underlying )?(?:root cause|cause|culprit|issue|problem|bug) "
    r"(?:is|was) (?!only|clear|not|fixed|resolved|now|already)"
    r"|(?<!that )\b(?:failed|failing|fails|broke|broken|crash\w*|hung|hangs?|timed out"
    r"|tim(?:es|ing) out|leak\w*|flak\w+|happen\w+|slow|threw|panic\w*|errored)\b"
    r"[^.]{0,60}\b(?:because|due to)\b"
    r"|(?<!not )\bcaused by\b|\b(?:was|were|wasn't|weren't) .{10,}(?:, causing|which caused) "
    r"|(?:失败|失敗|报错|報錯|超时|超時|崩溃|崩潰|慢|问题|問題|错误|錯誤).{0,20}(?:因为|因為|由于|由於)"
    r"|(?:导致|導致|造成).{0,20}(?:的|失败|失敗|报错|報錯|超时|超時|崩溃|崩潰)"
)
FIX_LABEL = re.compile(
    r"(?i)^(?:(?:the )?(?:simplest |real |proper )?(?:fix|solution|workaround)"
    r"(?: applied| \(\d+ \w+\))?(?: ?[:：]| [—-]| (?:is|was)(?: to|:)?)"
    r"|(?:修复|修復|修法|解法|解决办法|解決辦法|解决方案)(?:是|[:：]))\s*"
)
FIX = re.compile(
    r"^(?:(?:i|we)(?:'ve| have)? )?(?:fixed (?:it |this |that )?(?:by|at|in|with)|added"
    r"|removed|replaced|changed|switched|moved|raised|increased|lowered|reduced|set|wrapped|pinned"
    r"|upgraded|bumped|updated|reverted|made)\b"
    r"|\b(?:fixed|fixes|solved|resolved) (?:it|this|that)\b"
    r"|\bnow (?:uses|reads|waits|retries|checks|passes|returns|sets)\b"
    r"|已[将將把改加修]|改成|改为|改為|改用|换成|換成|加上了?|加了|修复了|修復了|解决了|解決了|调[大高到]"
)
COMPLAINT = re.compile(
    r"(?i)\b(?:why|fail\w*|error|bug|broke\w*|crash\w*|wrong|slow|flaky|tim(?:e[sd]?|ing) ?out"
    r"|not work\w*|doesn'?t|can'?t|isn'?t|missing|hangs?|leak\w*|[45]\d\d|twice|stuck|exits?"
    r"|won'?t|keeps|\w+(?:error|exception)|panic|unknown|denied|refused)\b"
    r"|为什么|為什麼|报错|報錯|失败|失敗|不[了到能对對进進下]|超时|超時"
)
REQUEST = re.compile(
    r"(?i)(?:please |can you )?(?:add|create|write|make|remove|update|rename|commit|address"
    r"|implement|run)\b"
)
ACTION = re.compile(
    r"i(?:'ve| have)? (?:\w+ed|set|made|put|froze|gave|split|took)\b|\w+ing \S.* (?:it|that)\b"
    r"|我(?:把|将|將|在|给|給|已)"
)
WAS_WRONG = re.compile(
    r"\b(?:because|was|were|wasn't|weren't|had|didn't|never)\b|, (?:so|but|which) "
    r"|因[为為]|由[于於]|导致|導致|没有|沒有"
)
CURED = re.compile(
    r"\b(?:resolved|fixed|solved|gone|stopped|no longer|passe[sd]|down to|back to normal|(?:works?"
    r"|runs?|loads?|starts?) (?:now|again|fine))\b"
    r"|\bnow (?:\w+s|match|pass|work)\b|\b(?:healthy|succeeds?)\b|恢[复復]|正常了?|通[过過]"
    r"|解[决決]|不再|好了"
)
PLAIN_SENTENCES = 6
# With no complaint behind it, this is a check that the assistant's own change broke a minute ago.
ROUTINE_FAILURE = re.compile(
    r"(?i)^(?:one|the|\d+) tests? |test cases|\btyped?\b|\blint|biome|eslint|current code|\byet\b"
    r"|[还還]沒|还没"
)
SECOND_THOUGHT = re.compile(r"(?i)\W*(?:but )?(?:wait|actually|hmm|no[,.]|oh\b)")
ONLY_A_PLACE = re.compile(
    r"(?i)(?:file: |(?:the )?[\w ]{3,10} is (?:in|at|on) )[^ ]+(?:,? (?:at )?lines? [\d–-]+)?\.?"
)
UNFINISHED = re.compile(r"(?:\b(?:to|by|with|that|so|and|is|are|now|follow\w+)|如下)$")
ONLY_A_SYMPTOM = re.compile(r"\b(?:due to|because of) (?:\w+ ){0,2}(?:errors|failures)\b")
# Telling terms in a cause that has its problem or fix beside it, and in one that stands alone.
FEWEST_TERMS, FEWEST_ALONE = 2, 7
RESTATED_SHARE = 0.5
# How far below its cause a fix may stand, in sentences, without and with a label.
FIX_REACH, LABELLED_REACH = 4, 14
PROBLEM_TOKENS = 30
# A cause up to this long is taken with the sentence that goes on to explain it.
BRIEF_CAUSE_TOKENS = 40


def last_in(
    passages: Sequence[Passage], asked: Sequence[Passage], side: str, title: str = ""
) -> Found | None:
    """Find the last diagnosis, which is the one that held. One with a fix beats one without."""
    unfixed = None
    for place in reversed(range(len(passages))):
        cause = _cause(passages, place)
        if not cause:
            continue
        problem = title or _problem(asked, cause)
        fix = _fix(passages, place, cause)
        if wording.POINTER.search(wording.lowered(cause)) and not (problem and fix):
            continue
        terms = wording.substance(cause)
        told = f"Cause: {cause}{_explanation(passages, place, cause, fix)}"
        if fix and terms >= (FEWEST_TERMS if problem else FEWEST_TERMS + 1):
            return Found(f"{side}/{place}", "troubleshooting", f"{told}\nFix: {fix}", problem)
        if problem:
            telling = terms > FEWEST_TERMS and not wording.repeats(problem, cause, RESTATED_SHARE)
        else:
            telling = terms >= FEWEST_ALONE and "`" in cause and not ROUTINE_FAILURE.search(cause)
        if telling and not unfixed:
            unfixed = Found(f"{side}/{place}", "troubleshooting", told, problem)
    return unfixed


def told_plainly(answer: Sequence[Passage], asked: Sequence[Passage]) -> Found | None:
    """Find a cause and fix in a brief answer that just says what was wrong, then what it did."""
    prose = [passage for passage in asked if passage.is_prose]
    if len(answer) > PLAIN_SENTENCES or not 0 < len(prose) <= 2 or REQUEST.match(prose[0].text):
        return None
    for place, (cause, fix) in enumerate(pairwise(map(wording.assertion, answer))):
        said, done = wording.lowered(cause), wording.lowered(fix)
        if not fix or wording.substance(cause) < FEWEST_TERMS or ACTION.match(said):
            continue
        cured = CURED.search(" ".join(p.text for p in answer[place + 1 :]).lower())
        signs = [COMPLAINT.search(prose[0].text), cured, WAS_WRONG.search(said)]
        acted = FIX.search(done) or ACTION.match(done) or CURED.search(done)
        if acted and sum(map(bool, signs)) > 1:
            problem = shorten(wording.tidy(prose[0].text), PROBLEM_TOKENS)
            told = f"Cause: {cause}\nFix: {fix}"
            return Found(f"answer/{place}", "troubleshooting", told, problem)
    return None


def _cause(passages: Sequence[Passage], place: int) -> str:
    passage = passages[place]
    headed = wording.is_headed(passages, place, CAUSE_LABEL)
    lower = passage.text.lower()
    if not headed and not any(hint in lower for hint in HINTS):
        return ""
    text = wording.assertion(passage)
    no_cause = ONLY_A_PLACE.fullmatch(text) or ONLY_A_SYMPTOM.search(text) or "should have" in text
    taken_back = any(SECOND_THOUGHT.match(later.text) for later in passages[place + 1 : place + 3])
    if not text or no_cause or taken_back:
        return ""
    if label := CAUSE_LABEL.match(text):
        return text[label.end() :]
    return text if headed or CAUSE.search(wording.lowered(text)) else ""


def _explanation(passages: Sequence[Passage], place: int, cause: str, fix: str) -> str:
    """Quote the paragraph's next sentence, which often says how the cause led to the symptom."""
    if place + 1 == len(passages) or count_tokens(cause) > BRIEF_CAUSE_TOKENS:
        return ""
    this, following = passages[place : place + 2]
    said = wording.assertion(following) if following.start == this.end else ""
    if wording.substance(said) <= FEWEST_TERMS or (fix and said.endswith(fix)):
        return ""
    return wording.tidy(this.text + following.text).removeprefix(wording.tidy(this.text))


def _problem(asked: Sequence[Passage], cause: str) -> str:
    """Quote the user's complaint, if it is about the same thing as the cause."""
    terms = set(terms_of(cause)) - GENERIC
    prose = [passage for passage in asked if passage.is_prose]
    for passage in prose[:2]:
        related = len(prose) == 1 or not terms.isdisjoint(passage.terms)
        if related and COMPLAINT.search(passage.text) and wording.substance(passage.text) >= 1:
            return shorten(wording.tidy(passage.text).rstrip(":\\"), PROBLEM_TOKENS)
    return ""


def _fix(passages: Sequence[Passage], cause_place: int, cause: str) -> str:
    terms = set(terms_of(cause)) - GENERIC
    for place in range(cause_place + 1, min(len(passages), cause_place + 1 + LABELLED_REACH)):
        if CAUSE_LABEL.match(wording.tidy(passages[place].text)):
            break
        if not (text := wording.assertion(_as_sentence(passages[place]))):
            continue
        distance = place - cause_place
        if label := FIX_LABEL.match(text):
            text = text[label.end() :]
        related = distance == 1 or not terms.isdisjoint(passages[place].terms)
        announced = label or wording.is_headed(passages, place, FIX_LABEL)
        reported = distance <= FIX_REACH and related and FIX.search(wording.lowered(text))
        if (announced or reported) and (distance == 1 or wording.substance(text) >= FEWEST_TERMS):
            return text
    return ""


def _as_sentence(passage: Passage) -> Passage:
    """Drop the colon from a labelled fix that leads in to its steps, so that it counts as whole."""
    text = passage.text.rstrip(":： ")
    tidy = wording.tidy(text)
    label = FIX_LABEL.match(tidy)
    whole = label and wording.substance(tidy[label.end() :]) > FEWEST_TERMS + 1
    return passage._replace(text=text) if whole and not UNFINISHED.search(tidy) else passage
