"""What the user lays down: standing rules, decisions, conventions and plain values."""

import re
from collections.abc import Iterator, Sequence

from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import dates
from memlite_hooks.distill.facts import scope, wording
from memlite_hooks.distill.facts.wording import Found
from memlite_hooks.distill.passages import Passage

# Past this a prompt is a plan, a skill or a paste, whose "always" is not the user's own.
SPOKEN_CHARS = 700
# A bare "the port is 8000" counts only when little else is said.
REMARK_CHARS = 200
PASTE = re.compile(
    r"(?i)implement the following|base directory for this skill|you are an? |/\w|<|#"
)

_SCOPE = (
    r"(?:(?:in|for|on|when|before|after) [^,]{2,60}, "
    r"|(?:in|for) this (?:repo|project|codebase|repository),? )?"
)
REMEMBER = re.compile(
    r"(?i)^(?:(?:please )?(?:remember(?: this| that)?|keep in mind(?: that)?|don't forget that"
    r"|for future reference)(?:[:,]| [—-])? (?!to |when |how |what |the time |,)"
    r"|(?:a |new |house |project |team )?rule: |(?:请|請|你要|帮我|幫我)?(?:记住|記住|牢记|牢記"
    r"|切记|切記)了?[：:，, ]*)"
)
LIST_OF_RULES = re.compile(
    r"(?i)^(?:(?:please )?remember(?: these| this| the following)?(?: rules| things)?|(?:some "
    r"|a few |our |house |ground )*rules(?: for this \w+| here)?|from now on|记住|記住)[:：]$"
)
RULE = re.compile(
    rf"^{_SCOPE}(?:(?:we|you) (?:should |must |want to |need to )?|i want you to |let's "
    r"|remember to |make sure (?:to|you) |please )?"
    r"(?:always|never(?! mind)|don't ever|do not ever) (?!\w+(?:[^e]ed|[^su]s)\b|(?:got|saw|seen"
    r"|had|said|the|an?|been|thought|knew|heard|ran|did|get|see)\b)[a-z]"
    r"|\b(?:from now on|going forward|from here on|as a (?:general )?rule|in (?:the )?future, )"
    r"|, (?:always|ever)\W*$|\b(?:don'?t|no|never|stop)\b.*\b(?:anywhere in (?:the )?(?:repo"
    r"|codebase|project)|ever again)\b"
    r"|^(?:please |pls )?stop (?:adding|putting|writing|creating|leaving) "
    r"|^(?:house|ground|standing) rule\b"
    r"|^under no circumstances\b|^make it a habit to |^in future\b"
    r"|\bwe (?:don'?t|do not|never) use \w"
    r"|\b(?:is|are) (?:not allowed|banned|forbidden) (?:in|here|now)|(?:规矩|規矩|规定|規定)是"
    r"|禁止[写寫在使用]"
    r"|任何时候|任何時候|每次.{2,20}(?:务必|務必|记得|記得|请先|請先)|^永[远遠]|千万不要|千萬不要"
    r"|^(?:whenever|every time|each time|any ?time) you [^,]{3,80}, (?!(?:it|the|i|you|we|there)\b)"
    r"|^i (?:always |generally |strongly )?prefer (?!(?:the|this|that|it|your)\b)"
    r"|^(?:all|every) [\w` -]{3,40} must |\bmust (?:always|never) |, never (?:use )?[\w`-]+\.?$"
    r"|(?:^|[，,；; ]|我们|我們|你|项目|項目|專案)(?:以后|以後(?!再)|今后|今後|往后"
    r"|往後)(?![再可会會有要是]|的)|从现在[起开]|從現在[起開]"
    r"|一律|永远不要|永遠不要|绝对不|絕對不|^禁止|^严禁|^始终|^始終|^总是[用使先]|每次.{2,20}都(?:要|必须|必須|得)|都必[须須]"
)
# Said of every project, an order is a rule.
ORDER = re.compile(
    r"(?:^|[,:-] |(?:projects?|repos?) )(?:please )?(?:always|never|don't|do not|use|prefer|keep"
    r"|avoid|write|ask|no|i prefer)\b"
    r"|永[远遠]|(?:i work on|projects?|repos?), (?:run|add|put|make|show|explain)\b"
    r"|都(?:要|不要|用|先)"
    r"|[规規][则則]"
)
POLITE_RULE = re.compile(r"(?i)(?:can|could|will) you (?:please )?((?:always|never) .*?)\??")
PROHIBITION = re.compile(
    rf"^{_SCOPE}(?:we |please )?(?:don't|do not|stop|no longer) (?:use|using) (?!(?:the|that|this"
    r"|it|them|those|these|a|an|any)\b)"
    r"|^(?:不要|别|別|不准|不许|不許)再?(?:使用|用)"
)
CONVENTION = re.compile(
    r"\b(?:our|the|team|project) (?:\w+ )?convention(?: here)? is\b|^(?:by )?convention[:,] "
    r"|^we (?:name|prefix|keep|put|write) (?!(?:it|this|that|them|getting|\w+ing)\b)"
    r"|(?:约定|約定|规范|規範|惯例|慣例)[是：:]"
)
DECISION = re.compile(
    r"\b(?:we|i)(?:'ve| have)? (?:decided|agreed|settled on|chose|picked|opted|went with"
    r"|ruled out)\b"
    r"(?! (?:to (?:get|go|take|grab|have|wait|try|leave)|the (?:first|second|wrong)|it|that one)\b)"
    r"|^(?:final )?(?:decision|decided|verdict)\b|^final call\b"
    r"|\bthe team (?:has )?(?:decided|agreed|chose|voted)"
    r"|\bwe(?:'re| are) (?:dropping|deprecating|retiring|replacing|moving [^,]{3,40} (?:from"
    r"|to)) (?!(?:it|this|that|on)\b)"
    r"|^(?:sticking|going) with (?!(?:it|this|that|option)\b)"
    r"|\bwe(?:'re| are) (?:gonna|going to) use (?!(?:it|this|that)\b)"
    r"|确定(?:用|采用|换成)|確定(?:用|採用|換成)|就定(?!位|义|義)|定了[，,]?用|拍板|(?:最后|最後|最终|最終)(?:选|選)(?:了|定|择|擇)"
    rf"|^{_SCOPE}(?:we(?:'re| are|'ll| will)|let'?s) (?:now )?(?:go(?:ing)? with"
    r"|stick(?:ing)? with|standardi[sz](?:e|ing) on|adopt(?:ing)?|switch(?:ing)?"
    r"|migrat(?:e|ing))\b(?! (?:this|that|it|your|option|the (?:first|second|third|last|other"
    r"|simpler))\b)"
    r"|^we(?:'ve| have)? (?:switched|migrated|replaced|dropped|stopped using|no longer)\b"
    r"|^we(?:'ve| have)? moved .{0,40}\b(?:from|to) "
    r"|(?:我们|我們|我|团队|團隊|最终|最終|最后|最後|^)已?[经經]?(?:决定|決定|敲定|商定)"
    r"|(?:我们|我們).{0,12}(?:选用|選用|采用|採用|改用|换成|換成|不再)"
)
# Said of the whole project only when there is little else in the prompt.
CHOICE = re.compile(
    rf"^{_SCOPE}(?:we(?:'ll| will)? (?:now |only )?use|we(?:'re| are) (?:now )?using|(?:this|our"
    r"|the) (?:repo|project|team|codebase) (?:now )?uses"
    r"|let'?s use|use(?= [\w`.-]+(?:,? (?:instead|rather than|not|for|now)\b|\.?$))"
    r"|switch(?= .{0,40}\bto )) (?!(?:the|that|this|it|them|those|these|a|an|your|back)\b)"
    r"|^(?:我们|我們|这个项目|這個專案|项目|專案).{0,8}(?:使用|用的是|用)"
    r"|^[^，,把这這那它]{2,10}(?:现在|現在)?(?:改用|改成|改为|改為|换成|換成)[ \w.-]{2,20}[。了]*$"
)
VALUE = re.compile(
    r"^(?:the|our) (?!(?:\w+ )?(?:issue|problem|bug|error|output|result|test|build|response"
    r"|message|answer|file|line|goal|idea)s?\b)"
    r"(?:[\w-]+ ){1,4}(?:is|are|runs on|listens on|lives in|is called|is named|has moved to"
    r"|moved to|changed to) (?:now |set to |port |on port |at )?(?P<value>\S+)"
    r"(?: [a-z]+)?(?: now)?(?:, not \S+)?\.?$"
    r"|^[^，,这這那它]{2,10}(?:现在|現在)?是 ?(?P<zh_value>[\w./:-]{2,30})[。了]*$"
)
LESSON = re.compile(
    r"(?i)^(?:til|lesson learned|(?:it )?turns out|good to know|heads up)[:,]? (?!(?:it|that was|i"
    r"|you)\b)"
)
# The answer can show that an order was meant to last.
PROMISE = re.compile(
    r"\b(?:i'll|i will|i won't)\b.*\b(?:from now on|going forward|in (?:the )?future|remember that"
    r"|keep that in mind)"
    r"|^(?:from now on|going forward),? i|(?:以后|以後|今后|今後)我?(?:都|会|會)|记住了|記住了"
)
PARTICULAR = re.compile(r"\d|`|[a-z][_./-][a-z]|^[A-Z]")
PLAN = re.compile(
    r"\b(?:deadline|due|launch|release|ship|freeze|demo|go(?:es)? live|cut-?over|migrat|deploy"
    r"|expire|retire)"
    r"|上线|上線|发布|發布|發佈|截止|交付|冻结|凍結|下线|下線|迁移|遷移"
)
PLANNER = re.compile(r"^(?:we|our|the)\b|^[^\x00-\x7f]")
# From the user, these point at nothing outside the sentence.
THE_PROJECT = re.compile(
    r" here\b|\bmy |not (?:just|only) (?:in |for )?this \w+|this (?=repo|project|codebase|team)"
    r"|[这這][个個](?=项目|專案|仓库)"
)
# Meant for the moment, someone else's words, or a complaint.
FOR_NOW = re.compile(
    r"\b(?:(?:someone|somebody|they|he|she) .{0,30}(?:says?|said|claims?|wrote)|for now|this time"
    r"|right now|for the moment|yet|temporarily|in this (?:case|test|file"
    r"|function|pr))\b|^you always (?:forget|ignore|miss|break)\b|暂时|暫時|这次|這次|先不"
)


def find(asked: Sequence[Passage], answer: Sequence[Passage]) -> Iterator[Found]:
    prose = [passage for passage in asked if passage.form != "code"]
    if not prose or prose[0].form == "heading" or PASTE.match(prose[0].text):
        return
    size = sum(len(passage.text) for passage in prose)
    promised = len(prose) == 1 and any(PROMISE.search(wording.lowered(p.text)) for p in answer[:3])
    listing = False
    for place, passage in enumerate(asked):
        in_middle = passage is not prose[0] and passage is not prose[-1]
        if size > SPOKEN_CHARS and in_middle and not listing:
            continue
        text = wording.tidy(passage.text)
        if place + 1 < len(asked) and scope.is_afterthought(asked[place + 1].text):
            text = f"{text} {wording.tidy(asked[place + 1].text)}"
        if passage.is_prose and LIST_OF_RULES.search(text):
            listing = True
        elif wording.is_whole(passage) and (found := _judge(text, size, listing)):
            yield Found(f"asked/{place}", *found)
        elif promised and size <= REMARK_CHARS and _stands_alone(text) and wording.substance(text):
            yield Found(f"asked/{place}", "rule", text)


def _stands_alone(text: str) -> bool:
    plain = THE_PROJECT.sub("", wording.lowered(text))
    spoilers = (wording.POINTER, wording.HEDGE, wording.QUESTION, FOR_NOW)
    return not any(pattern.search(plain) for pattern in spoilers)


def _judge(text: str, prompt_chars: int, listed: bool) -> tuple[str, str] | None:
    """Return the type of fact that a sentence states, with its wording, or None."""
    if told := REMEMBER.match(text):
        text = text[told.end() :]
    if polite := POLITE_RULE.fullmatch(text):
        text = polite[1]
    plain = wording.lowered(text)
    if wording.QUESTION.search(plain) or (not wording.substance(text) and not RULE.search(plain)):
        return None
    dated = dates.RELATIVE.search(plain) or re.search(r"\d{4}-\d\d-\d\d", plain)
    if told or listed:
        # Something to remember for one day is no standing rule.
        return ("decision" if dated and not RULE.search(plain) else "rule"), text
    if not _stands_alone(text):
        return None
    if RULE.search(plain) or (scope.is_global(text) and ORDER.search(plain)):
        return ("rule", text) if len(terms_of(text)) >= 2 else None
    if CONVENTION.search(plain) or (LESSON.match(plain) and wording.substance(text) > 2):
        return ("insight" if LESSON.match(plain) else "pattern"), text
    if DECISION.search(plain) or (dated and PLAN.search(plain) and PLANNER.match(plain)):
        return "decision", text
    if prompt_chars > REMARK_CHARS:
        return None
    if PROHIBITION.match(plain):
        return "rule", text
    value = VALUE.match(text[:1].lower() + text[1:])
    is_value = value and PARTICULAR.search(value["value"] or value["zh_value"])
    return ("decision", text) if is_value or CHOICE.match(plain) else None
