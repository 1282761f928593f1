from contextlib import closing

import numpy as np
import pytest
from model2vec import StaticModel
from tokenizers import Tokenizer, models, pre_tokenizers

from memlite_hooks.models.embedding import identity, model
from memlite_hooks.recall import tokens
from memlite_hooks.store import connection, repair, writable
from tests.support.machine import ANSWER, QUESTION


@pytest.fixture
def narrow_model(tmp_path):
    """Another width, weights, floats and a SentencePiece-style tokenizer."""
    pieces = [
        "<unk>",
        *(f"▁{w}" for w in "invoice export ledger query index time refund queue".split()),
        "s",
        "d",
    ]
    tokenizer = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=0))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(len(pieces), 48)).astype(np.float32)
    StaticModel(vectors, tokenizer, weights=rng.uniform(0.5, 2, len(pieces))).save_pretrained(
        tmp_path / "narrow"
    )
    return str(tmp_path / "narrow")


def agreement(machine, name, words):
    with closing(connection.open_reader(str(machine.store))) as db:
        rows = [row for found in tokens.vectors_of(db, words).values() for row in found]
    hooks = model.unit(np.frombuffer(tokens.add_up(rows), np.int8).astype(float))
    return hooks @ model.load(name).embed([words])[0]


def test_the_bundled_model_is_small_and_states_its_origin():
    assert sum(path.stat().st_size for path in identity.BUNDLED.iterdir()) <= 8_000_000
    assert "Apache-2.0" in (identity.BUNDLED / "README.md").read_text("utf-8")


def test_the_hook_embeds_as_the_model_does(machine):
    machine.remember((QUESTION, ANSWER))
    assert (
        agreement(machine, "", ["invoice", "kubeflowish", "utf16le", "缓存", "存换", "мир"]) > 0.999
    )


def test_another_model_takes_over_in_the_background(machine, narrow_model):
    [memory] = machine.remember((QUESTION, ANSWER))
    changed = {"MEMLITE_MODEL": narrow_model}
    assert memory in machine.ask(QUESTION, env=changed)
    machine.hook("SessionStart", env=changed)
    machine.settle()
    assert machine.sql("select distinct length(vectors) from vector_blocks") == [(48,)]
    assert agreement(machine, narrow_model, ["invoices", "ledger"]) > 0.99
    assert memory in machine.ask(QUESTION, env=changed)
    assert machine.ask("Write a haiku about autumn rain.", env=changed) == ""
    with closing(writable.open_writer(str(machine.store))) as db:
        assert repair.index_agrees(db)


def test_a_model_that_cannot_load_costs_no_turn(machine):
    machine.turn(env={"MEMLITE_MODEL": "/nowhere"})
    assert len(machine.memories()) == 1
    assert "no model at /nowhere" in machine.log()
    assert (
        "no model at /nowhere"
        in machine.run(
            "import",
            machine.transcript().turn(QUESTION, ANSWER).path,
            status=1,
            MEMLITE_MODEL="/nowhere",
        ).stderr
    )
