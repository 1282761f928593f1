"""Learn what a host application puts around prompts, by its repeating, and take it off them.

The text moves to a part of the turn that is kept and never indexed, so a mistake loses nothing.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from sqlite3 import Connection
from statistics import median
from typing import NamedTuple

from memlite_hooks.agents import registry
from memlite_hooks.base.records import TurnPart
from memlite_hooks.base.settings import Settings
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import passages
from memlite_hooks.distill.facts import stated
from memlite_hooks.memory.ingest import Pipeline
from memlite_hooks.recall import wrappers
from memlite_hooks.store import connection, memories, reviews, work

FEWEST_SESSIONS, MOST_EXAMPLES = 3, 30
# The share of the prompts with one edge that have a line, and of the line's words that never vary.
COMMON, FIXED = 0.8, 0.6
FEWEST_WORDS, SHORT_LINE = 15, 6
# If the answers take up this much of it, then it is the request, sent several times.
TAKEN_UP = 0.4
# The share of a project's sessions that must have it, while it is in use.
STEADY = 0.5
OWN_VOICE = re.compile(r"\b(?:I|[Mm]y|me)\b|我")
HOSTS_VOICE = re.compile(
    r"(?i)\bthe user (?:is|has|can|may|will)\b|\byou(?: are|'re) (?:working|running) (?:in|with)"
    r"|用[户戶]|使用者"
)
PASTED = re.compile(r"```|Traceback|\w(?:Error|Exception)\b|(?i:^\W*(?:error|fatal|warning)\b)")


class Example(NamedTuple):
    id: str
    # Its place among the prompts, the newest first.
    age: int
    lines: list[str]
    # The places of its lines, from the edge inwards.
    places: list[int]


def review(db: Connection, settings: Settings, limit: int = -1) -> None:
    """Look at the newest prompts, or at all. A wrapper that is new is taken off all."""
    prompts = work.prompts(db, limit)
    learned = list(_learn(db, prompts))
    if learned:
        with connection.Transaction(db):
            for edge, sizes, example in learned:
                reviews.save_wrapper(db, edge, sizes, example)
        prompts = work.prompts(db, -1)
    if wrapped := [prompt.id for prompt in prompts if _split(db, prompt.text)[1]]:
        with Pipeline(db, settings) as pipeline:
            for memory in memories.with_ids(db, wrapped):
                memory.prompt, added = _split(db, memory.prompt)
                memory.parts.append(TurnPart(kind="wrapper", text=added))
                pipeline.revise(memory)
                pipeline.rewrite(pipeline.prepare(memory))


def _split(db: Connection, prompt: str) -> tuple[str, str]:
    """Split off a learned wrapper, or one whose tags an older release did not know."""
    own = registry.DEFAULT.own_words(prompt) if prompt.startswith("<") else prompt
    if own and own != prompt and own in prompt:
        return own, "".join(prompt.rpartition(own)[::2]).strip()
    return wrappers.strip(db, prompt)


def _learn(
    db: Connection, prompts: Sequence[work.Prompt]
) -> Iterator[tuple[str, dict[str, int], str]]:
    by_edge: dict[tuple[str, int], dict[str, Example]] = defaultdict(dict)
    seen = set()
    for age, (memory_id, session_id, _, text) in enumerate(prompts):
        # A prompt that was sent again shows nothing more of what lies around it.
        is_telling = "\n" in text and len(text) > wrappers.FEWEST_CHARS and text not in seen
        lines = text.split("\n") if is_telling else []
        seen.add(text)
        for side, places in enumerate(wrappers.from_each_edge(lines)):
            example = Example(memory_id, age, lines, places)
            by_edge[wrappers.key(lines[places[0]]), side].setdefault(session_id, example)
    for (edge, _), by_session in by_edge.items():
        examples = list(by_session.values())[:MOST_EXAMPLES]
        if len(examples) >= FEWEST_SESSIONS and not reviews.wrapper(db, edge):
            sizes = _common_lines(examples)
            if edge in sizes and _is_a_hosts(db, examples, sizes, prompts):
                yield edge, sizes, examples[0].id


def _common_lines(examples: Sequence[Example]) -> dict[str, int]:
    """Find the lines that nearly all have, in nearly the same words, and their usual sizes."""
    by_key = defaultdict(list)
    for example in examples:
        for key, line in {
            wrappers.key(example.lines[p]): example.lines[p] for p in example.places
        }.items():
            if not line.startswith(registry.PLAN_OPENINGS):
                by_key[key].append(line)
    enough = max(FEWEST_SESSIONS, COMMON * len(examples))
    sizes = {}
    for key, lines in by_key.items():
        if len(lines) >= enough:
            counts = Counter(term for line in lines for term in set(terms_of(line)))
            fixed, usual = sum(n >= enough for n in counts.values()), counts.total() / len(lines)
            is_label = ": " in lines[0][:30] and usual <= SHORT_LINE
            if fixed >= FIXED * usual or is_label:
                sizes[key] = int(median(map(len, lines)))
    return sizes


def _is_a_hosts(
    db: Connection,
    examples: Sequence[Example],
    sizes: dict[str, int],
    prompts: Sequence[work.Prompt],
) -> bool:
    """Tell a host's text from what a user repeats: their rules, a paste, or a request."""
    walked = [set(wrappers.walk(one.lines, one.places, sizes)) for one in examples]
    rests = {
        frozenset(terms_of(" ".join(line for p, line in enumerate(one.lines) if p not in places)))
        for one, places in zip(examples, walked, strict=True)
    }
    text = "\n".join(examples[0].lines[place] for place in sorted(walked[0]))
    words = [word for word in text.split() if word.strip(wrappers.PUNCTUATION).isalpha()]
    is_prose = len(words) >= max(FEWEST_WORDS, len(text.split()) / 2) or not text.isascii()
    if (
        len(rests - {frozenset()}) < FEWEST_SESSIONS
        or len(text) < wrappers.FEWEST_CHARS
        or not is_prose
    ):
        return False
    if HOSTS_VOICE.search(text):
        return not PASTED.match(text)
    # A host adds its text to every session, and a user a snippet to some.
    own = {prompts[one.age].project for one in examples}
    meanwhile = prompts[examples[0].age : examples[-1].age + 1]
    if len(examples) < STEADY * len({one.session_id for one in meanwhile if one.project in own}):
        return False
    sentences = passages.split("", text, "")
    rules = sum(any(stated.find([sentence], [])) for sentence in sentences)
    if OWN_VOICE.search(text) or PASTED.search(text) or 2 * rules > len(sentences):
        return False
    terms = set(terms_of(text))
    answered = memories.with_ids(db, (one.id for one in examples))
    shares = [len(terms.intersection(terms_of(one.response))) / len(terms) for one in answered]
    return bool(shares) and median(shares) < TAKEN_UP
