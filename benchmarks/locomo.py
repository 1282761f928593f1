"""Search on LoCoMo (Maharana et al., 2024), with two dialogue turns to an exchange."""

import argparse
import json
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from statistics import mean

from benchmarks.data import Question, Row, Stores
from benchmarks.recall import PlainBM25, searched, variants


def exchanges(conversation: Row) -> Iterator[Row]:
    def said(turn: Row) -> str:
        image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
        return f"{turn['speaker']}: {turn['text']}{image}"

    for session in filter(re.compile(r"session_\d+").fullmatch, conversation):
        start = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y")
        turns = conversation[session]
        for pair in (turns[i : i + 2] for i in range(0, len(turns), 2)):
            prompt, response, *_ = [*map(said, pair), "Noted."]
            place = {"id": pair[0]["dia_id"], "session": session, "time": f"{start.isoformat()}Z"}
            yield place | {
                "turns": [t["dia_id"] for t in pair],
                "prompt": prompt,
                "response": response,
            }


def questions(stores: Stores, data: Path) -> Iterator[Question]:
    with zipfile.ZipFile(data / "locomo10.zip") as archive:
        for name in sorted(filter(re.compile(r"/\d+\.json$").search, archive.namelist())):
            conversation = json.loads(archive.read(name))
            history = list(exchanges(conversation))
            project = stores.load(history)
            for qa in conversation["qa"]:
                cited = set(re.findall(r"D\d+:\d+", " ".join(qa["evidence"])))
                if relevant := [row["id"] for row in history if cited & set(row["turns"])]:
                    label = {"prompt": qa["question"], "relevant": relevant}
                    yield Question(name, label, project, history)


def recall_at_10(
    asked: Sequence[Question], search: Callable[[Question], list[str]]
) -> dict[str, float]:
    by_exchange, by_session = [], []
    for question in asked:
        session = {row["id"]: row["session"] for row in question.history}
        ranked, relevant = search(question)[:100], question.label["relevant"]
        sessions = list(dict.fromkeys(map(session.get, ranked)))[:10]
        by_exchange.append(mean(key in ranked[:10] for key in relevant))
        by_session.append(mean(s in sessions for s in set(map(session.get, relevant))))
    return {"exchange": round(mean(by_exchange), 3), "session": round(mean(by_session), 3)}


def main(data: Path, stages: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        stores = Stores(Path(folder))
        asked = list(questions(stores, data))
        histories = {question.source: question.history for question in asked}
        plain = {source: PlainBM25.of(history) for source, history in histories.items()}
        print(
            f"{'plain BM25':18}",
            recall_at_10(asked, lambda q: plain[q.source].search(q.label["prompt"])),
        )
        for name, change in list(variants(stores))[: None if stages else 1]:
            with change:
                print(f"{name:18}", recall_at_10(asked, lambda q: searched(stores, q, 100)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds locomo10.zip")
    parser.add_argument("--stages", action="store_true", help="also run without each stage")
    main(**vars(parser.parse_args()))
