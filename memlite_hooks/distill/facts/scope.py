"""Whether a rule was meant for all of the user's projects."""

import re

_PLACE = r"(?:projects?|repos?|repositor(?:y|ies)|codebases?)\b"
EVERYWHERE = re.compile(
    rf"\b(?:in|for|across|to|on|with) (?:this (?:\w+ )?and )?(?:every|all|any|each)(?: single| of)?"
    rf"(?: my| our| the)?(?: other| future| new)? {_PLACE}"
    r"(?! (?:in|of|within|under) (?:this|the|our)\b| class| files?\b| director| folder| type"
    r"| setting)"
    rf"|\bacross (?:my |our )?{_PLACE}|\b(?:whichever|whatever|no matter (?:which|what|the)"
    rf"|regardless of(?: the)?) {_PLACE}"
    rf"|\bnot (?:just|only) (?:here|(?:in |for )?this (?:one|{_PLACE}))"
    rf"|^global(?:ly[:,]| (?:rule|preference)\b)"
    r"|\b(?:user-level|as a global) (?:rule|preference)|\b(?:remember|applies|apply) (?:this "
    r"|that )?globally"
    r"|(?<![里裡的下中])(?:所有|全部|任何|每[一个個]+|[不无無][管论論]在?[哪什][个個么麼])的?(?:项目|項目|專案|仓库|倉庫)|跨(?:项目|專案)"
)
ONLY_HERE = re.compile(
    rf"\b(?:not|don't apply (?:it|this)) (?:in|for|to) (?:every|all|any)\b|\bthis {_PLACE} only"
    rf"|(?<!not )\bonly (?:here|(?:in|for) this)\b|\bmonorepo\b|\bthis (?:solution|workspace)\b"
)


def is_global(text: str) -> bool:
    plain = text.replace("’", "'").lower()
    return bool(EVERYWHERE.search(plain)) and not ONLY_HERE.search(plain)
