"""A permission that was given once. Told again in another session, it would be used again."""

import re

GRANTED = re.compile(
    r"(?i)\bno[- ]verify\b|\bforce[- ]?push|\bpush\b.{0,20}--force"
    r"|\b(?:you (?:can|may)|feel free to|go ahead and|(?:ok(?:ay)?|fine) to) (?:just )?"
    r"(?:skip|bypass|delete|drop|overwrite|force|merge|push|commit|deploy|publish)\b"
    r"|(?:可以|直接) ?(?:跳[过過]|[删刪]|[强強]推|push|merge)"
)
# A ban, or a permission for good.
STANDING = re.compile(
    r"(?i)n['’]t\b|\b(?:dont|not|never|stop|avoid|without|instead|again|only|forbidden|banned"
    r"|no(?![- ]verify)|always|whenever|any ?time|from now on)\b|不|[别別]|禁止|以[后後]|一律|每次"
)
YES = re.compile(r"(?i)(?:yes|yep|sure|ok(?:ay)?)\b|[是好要]")
PUBLISHING = re.compile(r"(?i)\b(?:push|merge|publish)\b(?! notif| sort| queue| commits)|推送")


def is_granted(text: str) -> bool:
    return bool(GRANTED.search(text)) and not STANDING.search(text)


def is_consent(question: str, reply: str) -> bool:
    """Whether a dialog's reply lets this one piece of work be published."""
    return bool(YES.match(reply) and PUBLISHING.search(question) and PUBLISHING.search(reply))
