"""Step 2 of the bundled model: embed the corpus with the transformers that it will imitate."""

import argparse
from pathlib import Path

import numpy as np
from sentence_transformers import SentenceTransformer

ENGLISH_TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
CHINESE_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BRIDGE_SENTENCES = 20_000


def read_corpus(work: Path, language: str) -> list[str]:
    return (work / f"{language}.txt").read_text(encoding="utf-8").split("\n")


def embed(teacher: str, texts: list[str], cache: Path) -> np.ndarray:
    if not cache.exists():
        model = SentenceTransformer(teacher, device="cpu")
        vectors = model.encode(texts, batch_size=128, normalize_embeddings=True)
        np.save(cache, vectors.astype(np.float16))
    return np.load(cache).astype(np.float32)


def english_targets(work: Path) -> np.ndarray:
    return embed(ENGLISH_TEACHER, read_corpus(work, "en"), work / "en.npy")


def to_english_space(vectors: np.ndarray, work: Path) -> np.ndarray:
    """Map the multilingual teacher's vectors onto the English one's, so both languages meet."""
    bridge = read_corpus(work, "en")[:BRIDGE_SENTENCES]
    source = embed(CHINESE_TEACHER, bridge, work / "bridge.npy")
    target = english_targets(work)[:BRIDGE_SENTENCES]
    ridge = 0.1 * np.eye(source.shape[1])
    mapped = vectors @ np.linalg.solve(source.T @ source + ridge, source.T @ target)
    return (mapped / np.linalg.norm(mapped, axis=1, keepdims=True)).astype(np.float32)


def chinese_targets(work: Path) -> np.ndarray:
    return to_english_space(embed(CHINESE_TEACHER, read_corpus(work, "zh"), work / "zh.npy"), work)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a scratch folder, shared by the three steps")
    work = parser.parse_args().work
    print(english_targets(work).shape, chinese_targets(work).shape)
