"""Take forgotten words out of the memories that stay."""

import re
from collections.abc import Iterable, Sequence

from memlite_hooks.base.records import MemoryRecord
from memlite_hooks.base.text import claims, ids
from memlite_hooks.base.text.words import terms_of
from memlite_hooks.distill import drafts, passages
from memlite_hooks.distill.facts import wording
from memlite_hooks.memory.masking import CARD_LISTS, CARD_TEXTS, TEXTS
from memlite_hooks.memory.writing import Writer
from memlite_hooks.store import exclusions, memories
from memlite_hooks.store.exclusions import Reason

CUT = "[…]"
# The kind of a cut sentence's tombstone, whose id starts with its exchange's.
SENTENCE = "sentence"
# A sentence with this share of a statement's terms says it again.
ECHO_SHARE = 0.7
# memlite words these itself. They quote nothing, and their few words are in many a sentence.
OUR_TITLE = re.compile(r"Committed|Left open|To [a-z ]+|(?:After|Refused) .*|`.*` failed")


def clear(writer: Writer, memory_id: str) -> None:
    """Take a memory's words out of the replies, such as "yes", that quote it or one another."""
    waiting = [memory_id]
    while waiting:
        for reply in memories.pointing_at(writer.db, "quotes", waiting.pop()):
            if reply.kind == "fact":
                _drop_if_lost(writer, reply)
                continue
            reply.in_reply_to, reply.quotes = "", None
            _untie(writer, reply)
            if reply.card_only:
                reply.exchange_core, reply.thematic_tags, reply.entities_extracted = "", [], []
            writer.revise(reply)
            writer.replace(drafts.distil(reply, writer.own_types))
            waiting.append(reply.id)


def _drop_if_lost(writer: Writer, rule: MemoryRecord) -> None:
    turn = memories.with_id(writer.db, rule.quotes)
    if not (turn and _has(turn, rule.quote)):
        rule.quote, rule.quotes = "", None
        writer.revise(rule)
        writer.save(rule)


def drop_lost_quotes(writer: Writer, old: MemoryRecord, new: MemoryRecord) -> None:
    """Take what an edit has removed from an exchange out of the evidence of its lessons."""
    for fact in memories.pointing_at(writer.db, "source", old.id):
        if fact.quote and _has(old, fact.quote) and not _has(new, fact.quote):
            fact.quote = ""
            writer.revise(fact)
            writer.save(fact)


def _has(episode: MemoryRecord, quote: str) -> bool:
    return set(terms_of(quote)) <= set(terms_of(episode.all_text))


def _untie(writer: Writer, reply: MemoryRecord) -> None:
    """Take the action that a turn answered out of it, and out of its facts."""
    for part in [part for part in reply.parts if part.kind == "after"]:
        reply.parts.remove(part)
        for fact in memories.pointing_at(writer.db, "source", reply.id):
            own = fact.triggers
            own.files = [p for p in own.files if p in reply.files or p not in part.files]
            own.commands = [c for c in own.commands if c in fact.response or c not in part.about]
            if fact.prompt.startswith("After ") and not fact.edited:
                fact.prompt = ""
            if fact != memories.with_id(writer.db, fact.id):
                writer.revise(fact)
                writer.replace(drafts.distil(fact, writer.own_types))


def statements(fact: MemoryRecord) -> list[str]:
    """List a fact's sentences as its exchange has them."""
    title = "" if fact.source and OUR_TITLE.fullmatch(fact.prompt) else fact.prompt
    lines = [title.rstrip("…"), *claims.without_dates(fact.response).split("\n")]
    lines += fact.quote.split("\n")
    quoted = "\n".join(line.removeprefix("Cause: ").removeprefix("Fix: ") for line in lines)
    return [passage.text.strip() for passage in passages.split("", "", quoted)]


def says(text: str, said: Sequence[str]) -> bool:
    tidy = wording.tidy(text)
    return any(line in tidy or wording.repeats(text, line, ECHO_SHARE) for line in said)


def is_said_in(fact: MemoryRecord, said: Sequence[str]) -> bool:
    """Whether a fact's text or evidence has one of these sentences."""
    return any(says(text, said) for text in (fact.response, fact.quote) if text)


def cut(writer: Writer, episode: MemoryRecord, said: Sequence[str], now: int) -> None:
    """Cut sentences out of an exchange, and mark it edited so that no import brings them back.

    Each also leaves a tombstone, since another device's later edit may still have it.
    """
    gone = [*said, *(sentence for sentence in _sentences(episode) if says(sentence, said))]
    for sentence in filter(terms_of, gone):
        mark = _mark(episode.id, sentence)
        exclusions.add_tombstone(writer.db, mark, Reason.FORGOTTEN, now, None, SENTENCE)
    for field in TEXTS:
        setattr(episode, field, _without(getattr(episode, field), said))
    for part in episode.parts:
        for field, text in part.texts.items():
            setattr(part, field, _without(text, said))
    if episode.card_only:
        terms = set(terms_of(" ".join(said)))
        for field in CARD_TEXTS:
            if len(terms.intersection(terms_of(getattr(episode, field)))) > 1:
                setattr(episode, field, CUT)
        for field in CARD_LISTS:
            kept = [name for name in getattr(episode, field) if terms.isdisjoint(terms_of(name))]
            setattr(episode, field, kept)
    episode.edited = True
    writer.revise(episode, now)
    writer.replace(drafts.distil(episode, writer.own_types))
    clear(writer, episode.id)


def cut_again(writer: Writer, episode_id: str) -> tuple[bool, list[str]]:
    """Repeat the cuts after a merge. Returns whether it cut any, and the facts that say one."""
    if not (marks := exclusions.tombstones_under(writer.db, episode_id)):
        return False, []

    def forgotten(sentences: Iterable[str]) -> list[str]:
        return [sentence for sentence in sentences if _mark(episode_id, sentence) in marks]

    episode = memories.with_id(writer.db, episode_id)
    said = forgotten(_sentences(episode)) if episode else []
    if episode and said:
        cut(writer, episode, said, 0)
    facts = memories.pointing_at(writer.db, "source", episode_id)
    return bool(said), [fact.id for fact in facts if forgotten(without_title(fact))]


def episode_of(mark: str) -> str:
    return mark[: -ids.LENGTH]


def _mark(episode_id: str, sentence: str) -> str:
    return episode_id + ids.short_id(" ".join(terms_of(sentence)))


def without_title(fact: MemoryRecord) -> list[str]:
    """List a fact's sentences but its title, which other facts of the exchange may share."""
    return statements(fact.model_copy(update={"prompt": ""}))


def _sentences(episode: MemoryRecord) -> list[str]:
    texts = [episode.in_reply_to, episode.prompt, episode.response]
    texts += [text for part in episode.parts for text in part.texts.values()]
    return [passage.text for text in texts for passage in passages.split("", "", text)]


def _without(text: str, said: Sequence[str]) -> str:
    for passage in reversed(passages.split("", "", text)):
        if says(passage.text, said):
            gap = " " if passage.text.endswith(" ") else ""
            text = text[: passage.start] + CUT + gap + text[passage.end :]
    return text
