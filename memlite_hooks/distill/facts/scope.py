"""Whether a rule was meant for all of the user's projects."""

import re

_PLACE = r"(?:projects?|repos?|repositor(?:y|ies)|codebases?)\b"
EVERYWHERE = re.compile(
    r"\b(?:in|for|across|to|on|with|and) (?:every|all|any|each)(?: single| of)?(?: my| our| the)?"
    rf"(?: other| future| new)? {_PLACE}"
    # "Every project of this solution" and "all repository classes" are about the code.
    r"(?=\W*$|\s*[,:;.—(-]| (?:i|we|you|too|as well|always|never|don't|do not|use|please|from now"
    r"|going forward|on (?:my|this)|not just|and|that (?:i|we))\b)"
    rf"|\bacross (?:my |our )?{_PLACE}|\bcross-{_PLACE} (?:rule|preference)"
    rf"|\b(?:whichever|whatever|no matter (?:which|what|the)"
    rf"|regardless of(?: the| which)?) {_PLACE}"
    rf"|\bnot (?:just|only|specific to) (?:here|(?:in |for )?this {_PLACE})"
    r"|^global(?:ly[:,]| (?:rule|preference)\b)|\b(?:user-level|as a global) (?:rule|preference)"
    r"|\b(?:remember|applies|apply) (?:this |that )?globally"
    r"|(?<![里裡下中])(?:所有|全部|任何|每[一个個]+|[不无無][管论論]在?[哪什][个個么麼])的?(?:项目|項目|專案|仓库|倉庫)"
    r"|跨(?:项目|專案)|^全局[规規][则則]"
)
AFTERTHOUGHT = re.compile(
    r"(?i)(?:and )?(?:(?:that|this|it) )?(?:goes|applies|holds|same|carry that over) (?:for|to|in) "
)
ONLY_HERE = re.compile(
    rf"\b(?:not|don't apply (?:it|this)) (?:in|for|to) (?:every|all|any)\b|\bthis {_PLACE} only"
    rf"|(?<!not )\bonly (?:here|(?:in|for) this)\b|\bunlike\b|\bmonorepo\b"
    rf"|\bthis (?:solution|workspace)\b"
)


def is_global(text: str) -> bool:
    plain = text.replace("’", "'").lower()
    return bool(EVERYWHERE.search(plain)) and not ONLY_HERE.search(plain)


def is_afterthought(sentence: str) -> bool:
    """Whether it only says that the sentence before it holds everywhere."""
    return bool(AFTERTHOUGHT.match(sentence)) and is_global(sentence)
