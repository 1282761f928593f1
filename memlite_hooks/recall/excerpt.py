"""The sentences of a memory that bear on the prompt."""

from collections.abc import Iterable
from math import log

from memlite_hooks.base.text import layout, parts
from memlite_hooks.base.text.sizes import count_tokens, shorten
from memlite_hooks.base.text.unicode import one_line
from memlite_hooks.recall import fitted
from memlite_hooks.recall.ranking import Candidate

# A sentence worth no more than this is shown only if it matches the prompt.
FILLER = 0.1
# So is one from a part of the turn, unless it is worth more than this: a decision or a cure.
MINOR_PART = 0.7
REACH = 2
GAP = "…"


class Sentence:
    def __init__(self, place: int, text: str, flags: int, features: dict[str, float]) -> None:
        self.place = place
        self.text = text
        self.in_prompt = bool(flags & layout.IN_PROMPT)
        self.features = features
        # What kind of part of the turn it is in. Empty in the prompt and the response.
        self.label = ""
        self.tokens = count_tokens(text) + 0.5

    def value(self) -> float:
        """Give the log of its odds of holding the answer, per token."""
        odds = sum(weight * self.features[name] for name, weight in fitted.EXCERPT.items())
        return odds - log(self.tokens)


def sentences(
    text: str,
    candidate: Candidate,
    query_weights: dict[str, float],
    turn_parts: Iterable["parts.Fields"] = (),
) -> list[Sentence]:
    """List a memory's sentences, less narration and filler. `text` is its three texts joined."""
    starts = []
    for part, written in parts.searchable(turn_parts):
        starts.append((len(text), parts.label(part)))
        text += written
    passages = [p for p in layout.PASSAGE.iter_unpack(candidate.passages) if p[0] < len(text)]
    prose = [passage for passage in passages if not passage[3] & layout.IN_PART]
    # A term that is all over the memory does not single out a sentence.
    weights = {term: query_weights[term] / count**0.5 for term, count in candidate.matches.items()}
    lines = candidate.terms.split(layout.BREAK)[: len(passages)]
    matches = [sum(weights[t] for t in weights.keys() & line.split()) for line in lines]
    best = max(matches, default=0) or 1
    first_answer = sum(bool(flags & layout.IN_PROMPT) for *_, flags in prose)
    # Narration is better than no answer at all.
    answer_worths = (worth for _, _, worth, flags in prose if not flags & layout.IN_PROMPT)
    wordless = not any(worth > 100 * FILLER for worth in answer_worths)
    found = []
    for place, (start, length, worth, flags) in enumerate(passages):
        in_part = flags & layout.IN_PART
        if matches[place] or (
            worth > 100 * MINOR_PART if in_part else worth > 100 * FILLER or wordless
        ):
            plain = _plain(text[start : start + length], flags)
            features = {
                "match": matches[place] / best,
                "worth": worth / 100,
                "in_prompt": float(bool(flags & layout.IN_PROMPT)),
                "code": float(bool(flags & layout.CODE)),
                "heading": float(bool(flags & layout.HEADING)),
                "names_code": float(bool(flags & layout.NAMES_CODE)),
                # A late sentence is more often the conclusion. A part's place says nothing of that.
                "lateness": worth / 100 if in_part else place / len(prose),
                "size": log(1 + count_tokens(plain)),
                # An answer often follows the sentence or the heading that names its subject.
                "after_match": max(matches[max(0, place - REACH) : place], default=0) / best,
                "opening": float(first_answer <= place < first_answer + REACH),
            }
            found.append(Sentence(place, plain, flags, features))
            if in_part:
                found[-1].label = next(label for at, label in reversed(starts) if at <= start)
    return found


def choose(found: list[Sentence], tokens: float, shown: set[str]) -> list[Sentence]:
    """Pick the best that fit, in their own order. `shown` collects them, to avoid repeats."""
    ranked = sorted(found, key=Sentence.value, reverse=True)
    # Whatever else fits, there is a line of what was asked and a line of the answer.
    asked = [s for s in ranked if s.in_prompt and not s.features["code"]][:1]
    chosen = [*asked, *[s for s in ranked if not s.in_prompt][:1]]
    if sum(sentence.tokens for sentence in chosen) > tokens:
        for sentence in chosen:
            share = tokens / len(chosen)
            if sentence.tokens > share:
                sentence.text = shorten(sentence.text, share)
                sentence.tokens = share
    tokens -= sum(sentence.tokens for sentence in chosen)
    shown.update(sentence.text for sentence in chosen)
    for sentence in ranked:
        if sentence.tokens <= tokens and sentence.text not in shown:
            chosen.append(sentence)
            shown.add(sentence.text)
            tokens -= sentence.tokens
    return sorted(chosen, key=lambda sentence: sentence.place)


def join(chosen: list[Sentence], speaker: str = "", sender: str = "user") -> str:
    """Put the sentences on one line. With the agent's name, label who said each."""
    pieces: list[str] = []
    for previous, sentence in zip([None, *chosen], chosen, strict=False):
        if not previous or (previous.in_prompt, previous.label) != (
            sentence.in_prompt,
            sentence.label,
        ):
            if speaker:
                side = parts.sender_label(sender) if sentence.in_prompt else speaker
                pieces.append(f"{sentence.label or side}:")
            elif previous:
                pieces.append("—")
        elif sentence.place > previous.place + 1:
            pieces.append(GAP)
        elif previous.text[-1] not in ".!?:,;。！？：{(|…":
            pieces[-1] += ";"
        pieces.append(sentence.text)
    return " ".join(pieces)


def closing_question(text: str, candidate: Candidate) -> str:
    """Find the question that an answer ends on, which `sentences` may count as filler."""
    prose = [p for p in layout.PASSAGE.iter_unpack(candidate.passages) if not p[3] & layout.IN_PART]
    if not prose:
        return ""
    start, length, _, flags = prose[-1]
    last = _plain(text[start : start + length], flags)
    is_answer_prose = not flags & (layout.IN_PROMPT | layout.CODE)
    return last if is_answer_prose and last.endswith(("?", "？")) else ""


def _plain(text: str, flags: int) -> str:
    bold = not flags & layout.CODE and text.count("**") % 2 == 0 and "**/" not in text
    return one_line(text.replace("**", "") if bold else text)
