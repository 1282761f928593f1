"""The sentences of real histories that have labels in benchmarks/sentences/real/.

Those files hold each sentence's hash and its model-made label. The text stays in the public data.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.data import Row, read_rows
from memlite_hooks.agents import registry
from memlite_hooks.base.text.ids import short_id
from memlite_hooks.distill import passages
from memlite_hooks.distill.facts import wording

FOLDER = Path(__file__).with_name("sentences") / "real"


def of_row(row: Row) -> Iterator[tuple[str, str]]:
    """Yield the speaker and the text of each sentence of an exchange."""
    said = [step["text"] for step in row.get("steps", []) if "text" in step]
    prompt = registry.DEFAULT.own_words(row["prompt"])
    for passage in passages.split("", prompt, "\n\n".join(said) or row.get("response", "")):
        if passage.is_prose:
            yield "user" if passage.in_prompt else "assistant", wording.tidy(passage.text)


def labelled(data: Path, speaker: str) -> Iterator[tuple[str, str, str]]:
    """Yield the history, label and text of each of a speaker's sentences that has a label."""
    for path in sorted(FOLDER.glob("*.tsv")):
        lines = path.read_text("utf-8").splitlines()
        labels = dict(line.split("\t") for line in lines if not line.startswith("#"))
        for row in read_rows(_history(data, path.stem)):
            for own_speaker, text in of_row(row):
                if own_speaker == speaker and (label := labels.pop(key(speaker, text), None)):
                    yield path.stem, label, text


def key(speaker: str, text: str) -> str:
    return short_id(f"{speaker} {text}")


def _history(data: Path, name: str) -> Path:
    with_calls = data / "sessions" / f"{name}.jsonl"
    return with_calls if with_calls.exists() else data / "histories" / f"{name}.jsonl"
