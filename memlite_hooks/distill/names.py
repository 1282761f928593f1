"""Candidates for proper names: products, teams, people and code names.

One text cannot tell a name from a word that happens to have a capital. Whether it recurs is
judged over the whole project, when entities are listed.
"""

import re
from collections.abc import Iterator

from memlite_hooks.base.text.stopwords import STOP_CHARACTERS, STOP_WORDS

# A capital in the middle of a sentence, or two capitalised words at its start.
LATIN = re.compile(
    r"[A-Z](?:(?<=[a-z,\u4e00-\u9fff] .)|(?<=[\u4e00-\u9fff].)|(?<=^.)(?=[a-z]+ [A-Z]))"
    r"[a-z]{2,20}(?: [A-Z][a-z]{2,20}){0,2}(?![A-Za-z0-9_/(-]|\.[a-z]| #?\d)",
    re.MULTILINE,
)
CALENDAR = frozenset(
    """
    monday tuesday wednesday thursday friday saturday sunday january february march april june
    july august september october november december
    """.split()
)
_HAN = "[\u4e00-\u9fff]"
KIND_OF_THING = re.compile(
    "中台|平台|系统|系統|团队|團隊|小组|小組|部门|部門|项目|專案|引擎|网关|網關|中心|公司|服务(?!器)|服務(?!器)|计划|計畫"
)
INTRODUCED = re.compile(
    rf"(?:代号|代號|名叫|叫做|名为|名為)[为為是：:「“ ]*({_HAN}{{2,4}})(?=[」”，。、的 ]|$)"
    rf"|[「“《]({_HAN}{{2,6}})[」”》]"
    r"|((?<![大最很太较較缩縮变變])[小老][王李张張刘劉陈陳杨楊赵趙黄黃周吴吳徐孙孫胡朱林何郭罗羅]"
    r"|[王李张張刘劉陈陳杨楊赵趙黄黃吴吳徐孙孫胡朱郭罗羅](?:工(?![作具程])|总(?![共是结])|總(?![共是結])|经理|經理|老师|老師))"
)
# Chinese has no spaces, so a name is taken to begin after one of these.
BOUNDARIES = STOP_CHARACTERS | frozenset(
    "在和与與跟及或从從到给給对對向由让讓将將为為个個些该該此每各用有要会會都再又不没沒请請于於等之其按找问問"
)
SHORTEST_PREFIX, LONGEST_PREFIX = 2, 4


def find(sentence: str) -> Iterator[str]:
    for match in LATIN.finditer(sentence):
        words = match[0].split()
        while words and words[0].lower() in STOP_WORDS:
            del words[0]
        is_date = any(word.lower() in CALENDAR for word in words)
        if words and not is_date and words[-1].lower() not in STOP_WORDS:
            yield " ".join(words)
    if not sentence.isascii():
        for match in INTRODUCED.finditer(sentence):
            yield from filter(None, match.groups())
        for match in KIND_OF_THING.finditer(sentence):
            yield from _with_prefixes(sentence, match.start(), match.end())


def _with_prefixes(sentence: str, start: int, end: int) -> Iterator[str]:
    """Yield where a name may begin, as in 支付中台 and 接入支付中台. The real one will recur."""
    length = 0
    for character in reversed(sentence[max(0, start - LONGEST_PREFIX - 1) : start]):
        if character in BOUNDARIES or not "\u4e00" <= character <= "\u9fff":
            break
        length += 1
    for size in dict.fromkeys((SHORTEST_PREFIX, length)):
        if SHORTEST_PREFIX <= size <= min(length, LONGEST_PREFIX):
            yield sentence[start - size : end]
