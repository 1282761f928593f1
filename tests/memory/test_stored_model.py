import random
import sqlite3

import numpy as np

from memlite_hooks.base.text.words import words_of
from memlite_hooks.memory import indexing
from memlite_hooks.memory.stored_model import StoredModel
from memlite_hooks.store import index

ODD = "c++ C# señor пароль 部署 資料庫 getUserById sha256 a1.2-3 qzxwv naïve_name हिन्दी x86".split()


def test_it_gives_the_vectors_that_the_model_gives():
    model, rng = indexing.load_model(""), random.Random(1)
    db = sqlite3.connect(":memory:")
    db.execute("create table model_tokens (token text primary key, vector blob)")
    index.replace_model_tokens(db, model.token_vectors)
    known = [token.lstrip("#") for token in model.token_vectors]
    joined = ["".join(rng.sample(known, 2)) for _ in range(3000)]
    pool = [*rng.sample(known, 3000), *joined, *ODD * 50]
    sizes = [0, 1, 1, 2, 3, 5, 8, 30, 200, 900] * 10
    texts = [words_of(" ".join(rng.choices(pool, k=size))) for size in sizes]
    texts += [words_of(word) for word in ODD]
    ours = StoredModel(db, model.dimensions).embed_as_int8(texts)
    for text, one, other in zip(texts, ours, model.embed_as_int8(texts), strict=True):
        gap = np.frombuffer(one, np.int8).astype(int) - np.frombuffer(other, np.int8)
        assert abs(gap).max() <= 1, text
