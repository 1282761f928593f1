"""Step 3 of the bundled model: train word vectors whose mean imitates the teachers."""

import argparse
import string
from collections import Counter
from pathlib import Path

import jieba
import numpy as np
import torch
from model2vec import StaticModel
from opencc import OpenCC
from teacher import (
    CHINESE_TEACHER,
    ENGLISH_TEACHER,
    chinese_targets,
    embed,
    english_targets,
    read_corpus,
    to_english_space,
)
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from torch.nn import functional
from transformers import AutoTokenizer

from memlite_hooks.base.text.sizes import is_wide
from memlite_hooks.base.text.stopwords import STOP_WORDS
from memlite_hooks.base.text.words import analyse

# One byte per dimension and row: these sizes keep the folder under 8 MB.
DIMENSIONS = 192
ENGLISH_WORDS = 23_500
WORD_ENDINGS = 2_200
CHINESE_WORDS = 6_500

BATCH = 1024
LEARNING_RATE = 0.01
TEMPERATURE = 0.05
# Keeps words that the corpus seldom uses near the teacher's own vector for them.
ANCHOR_WEIGHT = 0.3


def english_vocabulary(corpus: list[list[str]]) -> list[str]:
    """Words that are common in the corpus or in the teacher's vocabulary, then word endings."""
    teacher = AutoTokenizer.from_pretrained(ENGLISH_TEACHER).get_vocab()
    pieces = [p for p in sorted(teacher, key=teacher.get) if p.isascii()]
    counts = Counter(word for words in corpus for word in set(words))
    for rank, piece in enumerate(pieces):
        if piece.isalpha() and len(piece) > 1 and piece not in STOP_WORDS:
            counts[piece] += round(100_000 / (rank + 1_000))
    ranked = sorted(counts, key=lambda word: (-counts[word], word))
    endings = [p for p in pieces if p.startswith("##") and p[2:].isalpha()][:WORD_ENDINGS]
    letters = string.ascii_lowercase + string.digits
    fallback = [*letters, *(f"##{letter}" for letter in letters)]
    return list(dict.fromkeys([*ranked[:ENGLISH_WORDS], *endings, *fallback]))


def chinese_vocabulary(sentences: list[str]) -> list[str]:
    """Two-character words that are common in the corpus or in jieba's dictionary."""
    counts: Counter[str] = Counter(word for s in sentences for word in jieba.cut(s))
    scores: Counter[str] = Counter()
    for word in {*counts, *jieba.dt.FREQ}:
        if len(word) == 2 and all(map(is_wide, word)) and analyse(word)[0]:
            scores[word] = counts[word] + jieba.dt.FREQ.get(word, 0) // 400
    return sorted(scores, key=lambda word: (-scores[word], word))[:CHINESE_WORDS]


def make_tokenizer(tokens: list[str]) -> Tokenizer:
    vocabulary = {token: number for number, token in enumerate(tokens)}
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return tokenizer


def traditional_spellings(words: list[str], corpus: list[str]) -> dict[str, str]:
    """Map traditional spellings to the simplified word whose vector they share."""
    simplify, known = OpenCC("t2s").convert, set(words)
    seen = {word for sentence in corpus for word in analyse(sentence)[0] if not word.isascii()}
    spellings = {word: simplify(word) for word in sorted(seen)}
    spellings |= dict(zip(OpenCC("s2tw").convert(" ".join(words)).split(), words, strict=True))
    return {old: new for old, new in spellings.items() if new in known and old not in known}


def train(
    start: torch.Tensor, texts: list[np.ndarray], targets: torch.Tensor, epochs: int
) -> torch.Tensor:
    """Fit each word's direction and weight, so that a sentence finds its own teacher vector."""
    uses = torch.tensor(np.bincount(np.concatenate(texts), minlength=len(start)))
    directions = start.clone().requires_grad_()
    log_weights = (-0.5 * torch.log1p(uses / 1_000)).float().requires_grad_()
    optimiser = torch.optim.Adam([directions, log_weights], lr=LEARNING_RATE, fused=True)
    steps = epochs * (len(texts) // BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 0.5, 0.0, steps)
    for _ in range(epochs):
        for batch in torch.randperm(len(texts)).split(BATCH)[: len(texts) // BATCH]:
            chosen = [texts[number] for number in batch]
            used, ids = torch.tensor(np.concatenate(chosen)).unique(return_inverse=True)
            offsets = torch.tensor([0, *map(len, chosen[:-1])]).cumsum(0)
            unit = functional.normalize(directions[used])
            rows = unit * log_weights[used, None].exp()
            student = functional.normalize(functional.embedding_bag(ids, rows, offsets))
            teacher = targets[batch]
            wanted = (teacher @ teacher.T / TEMPERATURE).softmax(1)
            ranking = functional.cross_entropy(student @ teacher.T / TEMPERATURE, wanted)
            distance = 1 - (student * teacher).sum(1).mean()
            drift = 1 - (unit * start[used]).sum(1).mean()
            optimiser.zero_grad()
            (0.2 * ranking + distance + ANCHOR_WEIGHT * drift).backward()
            optimiser.step()
            schedule.step()
        print(f"cosine with the teacher: {1 - distance.item():.3f}", flush=True)
    return (functional.normalize(directions) * log_weights[:, None].exp()).detach()


def build(work: Path, out: Path, epochs: int) -> None:
    torch.manual_seed(0)
    english, chinese = read_corpus(work, "en"), read_corpus(work, "zh")
    corpus = [analyse(sentence)[0] for sentence in english + chinese]
    english_tokens = ["[UNK]", *english_vocabulary(corpus[: len(english)])]
    chinese_words = chinese_vocabulary(OpenCC("t2s").convert("\n".join(chinese)).split("\n"))
    own_rows = english_tokens + chinese_words
    shared = traditional_spellings(chinese_words, chinese)
    row_of = {token: row for row, token in enumerate(own_rows)}
    mapping = np.array([row_of[shared.get(token, token)] for token in [*own_rows, *shared]])
    tokenizer = make_tokenizer([*own_rows, *shared])

    sentence_targets = np.concatenate([english_targets(work), chinese_targets(work)])
    centre = sentence_targets.mean(0)
    axes = np.linalg.svd(sentence_targets[::10] - centre, full_matrices=False)[2][:DIMENSIONS].T

    def reduced(vectors: np.ndarray) -> torch.Tensor:
        return functional.normalize(torch.tensor((vectors - vectors.mean(0)) @ axes))

    bare = [token.removeprefix("##") for token in english_tokens]
    chinese_start = embed(CHINESE_TEACHER, chinese_words, work / "zh-words.npy")
    start = torch.cat(
        [
            reduced(embed(ENGLISH_TEACHER, bare, work / "en-words.npy")),
            reduced(to_english_space(chinese_start, work)),
        ]
    )
    targets = torch.cat([reduced(part) for part in np.split(sentence_targets, [len(english)])])
    encoded = tokenizer.encode_batch([" ".join(words) for words in corpus])
    texts = [mapping[[number for number in text.ids if number]] for text in encoded]
    usable = [number for number, text in enumerate(texts) if len(text) > 1]
    vectors = train(start, [texts[number] for number in usable], targets[usable], epochs).numpy()

    vectors[0] = 0
    scale = 127 / np.quantile(np.abs(vectors), 0.9999)
    quantised = np.clip(np.rint(vectors * scale), -127, 127).astype(np.int8)
    model = StaticModel(quantised, tokenizer, normalize=True, token_mapping=mapping.astype("i4"))
    model.save_pretrained(work / "saved")
    out.mkdir(exist_ok=True)
    for name in ("config.json", "model.safetensors", "tokenizer.json"):
        (out / name).write_bytes((work / "saved" / name).read_bytes())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a scratch folder, shared by the three steps")
    parser.add_argument("out", type=Path, help="the model's folder")
    parser.add_argument("--epochs", type=int, default=6)
    build(**vars(parser.parse_args()))
