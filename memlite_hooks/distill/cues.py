"""The turns of phrase, in English and Chinese, that show what a sentence is doing."""

import re
from typing import Literal

Cue = Literal["cause", "outcome", "decision", "revision", "offer", "status"]
REVISION: Cue = "revision"

# Single words, then longer phrases.
CUES: dict[Cue, tuple[str, str]] = {
    "cause": (
        "because cause caused otherwise culprit",
        "due to|turns out|so that|issue is|issue was|problem is|problem was|bug is|bug was"
        "|reason is|reason was|因为|因為|原因|由于|由於|导致|導致|根因|问题在|問題在|造成",
    ),
    "outcome": (
        """fix fixed added removed replaced renamed moved changed switched implemented created
        updated deleted reverted resolved raised increased reduced solution now instead""",
        "no longer|修复|修復|修好|修正|解决|解決|改成|改为|改為|改用|换成|換成|新增|添加"
        "|删除|刪除|移除|已经|已經|已将|已將|已把|实现|實現|不再",
    ),
    "decision": (
        """decide decided decision chose always never must prefer convention remember default
        recommend don't""",
        "from now on|we use|do not|决定|決定|记住|記住|以后|以後|一律|必须|必須"
        "|不要|默认|預設|建议|建議",
    ),
    "revision": (
        "instead anymore actually switch switched changed",
        "is now|are now|now use|any more|no longer|from now on|do not use|don't use|stop using"
        "|改成|改为|改為|改用|换成|換成|不再|不要用|别用|別用",
    ),
    "offer": ("", "want me to|would you like|shall i |should i |let me know|feel free|要我|要不要"),
    # True when it was said, and of no use a day later.
    "status": ("committed pushed", "working tree|pr created|已提交|测试通过|測試通過"),
}
_PARSED = {cue: (set(words.split()), phrases.split("|")) for cue, (words, phrases) in CUES.items()}
CHECKS = frozenset("test tests check checks lint linter linting build typecheck ci".split())
PASSING = frozenset(
    "pass passes passed passing green clean succeeds succeeded successfully".split()
)
WORD = re.compile(r"[a-z']+")

NARRATION = re.compile(
    r"\W*(?:(?:ok(?:ay)?|good|great|perfect|excellent|now|next|first|then|alright|wait|actually"
    r"|also|finally|and|so)\W+)*"
    r"(?:let me|let's|i'll|i will|i(?:'m| am) going to|i need to|i can see"
    r"|i (?:now )?(?:have|understand) (?:a |the |all |every|enough|now)"
    r"|(?:checking|looking|reading|running|searching|verifying)\b[^,`]{0,50}$"
    r"|here(?:'s| is| are) (?:a |the |what|my )[^:]{0,50}:\W*$|you're (?:absolutely )?right\W*$"
    r"|(?:good|great) (?:question|catch|point|idea|call)\W*$|$)"
    # "Now update the tests", but not "Now uses a pool" or "Now it works".
    r"|now (?!(?:it|the|we|you|they|that|this|all|both|\w+[^s]s)\b )\S"
    r"|\W*(?:好的?|现在|現在|接下来|接下來|接着|接著|首先|然后|然後)?[，, ]?"
    r"(?:让我|讓我|我来|我來|我先|我将|我將|我会|我會|我需要|先看|先检查|先檢查|好问题|好問題)"
)
ACKNOWLEDGEMENT = re.compile(
    r"\W*(?:(?:all |that )?(?:done|clean|fixed|good|makes sense|set)|got it|noted|understood|agreed"
    r"|sure|right|exactly|found it|i see|好的?|完成了?|明白了?|收到|搞定)\W*"
)


def plain(sentence: str) -> str:
    """Normalise a sentence. The other functions here take it in this form."""
    return sentence.strip().lower().replace("’", "'")


def found_in(sentence: str) -> frozenset[Cue]:
    words = set(WORD.findall(sentence))
    found: set[Cue] = set()
    for cue, (single_words, phrases) in _PARSED.items():
        if words & single_words or any(map(sentence.__contains__, phrases)):
            found.add(cue)
    if words & CHECKS and words & PASSING:
        found.add("status")
    return frozenset(found)


def is_narration(sentence: str) -> bool:
    announces = " let me " in sentence and " let me know" not in sentence
    return announces or NARRATION.match(sentence) is not None
