"""Turn memories into what a search reads: terms by passage, and a vector."""

from __future__ import annotations

from collections.abc import Sequence
from sqlite3 import Connection
from typing import TYPE_CHECKING

from memlite_hooks.base.records import IndexEntry, MemoryRecord
from memlite_hooks.base.text import layout, triggers, words
from memlite_hooks.distill import cues, passages
from memlite_hooks.distill.passages import Passage
from memlite_hooks.memory.stored_model import StoredModel
from memlite_hooks.models.embedding import identity
from memlite_hooks.store import connection, index, memories, statistics

if TYPE_CHECKING:
    from memlite_hooks.models.embedding.model import Model

# For more memories than this, loading the model pays.
MOST_WITHOUT_MODEL = 40


def load_model(name: str) -> Model:
    """Load a model. Only this imports numpy and model2vec, which an idle run does without."""
    from memlite_hooks.models.embedding import model

    return model.load(name)


def model_for(db: Connection, name: str, memory_count: int) -> Model | StoredModel:
    """Choose the quicker of two that agree. A later release's own model is only in the store."""
    is_stored = not name and is_current(db, name)
    if is_stored and (memory_count <= MOST_WITHOUT_MODEL or is_from_a_later_release(db)):
        return StoredModel(db, int(connection.get_meta(db)["dimensions"]))
    return load_model(name)


def analyse(
    model: Model | StoredModel, items: Sequence[tuple[MemoryRecord, list[Passage]]]
) -> list[IndexEntry]:
    analysed = [_words_and_terms(memory, parts) for memory, parts in items]
    vectors = model.embed_as_int8([spoken for spoken, _ in analysed])
    return [
        IndexEntry(memory.slot, b"".join(map(_pack, parts)), terms, vector, _keys(memory))
        for (memory, parts), (_, terms), vector in zip(items, analysed, vectors, strict=True)
    ]


def is_current(db: Connection, model_name: str) -> bool:
    """Whether the index was made by this model, and by today's tokenizer or a later one."""
    meta = connection.get_meta(db)
    if is_from_a_later_release(db) and meta.get("model") == model_name:
        return True
    return all(meta.get(key) == value for key, value in _versions(model_name).items())


def is_from_a_later_release(db: Connection) -> bool:
    """If so, it is kept, or two releases that share a store would rebuild its index in turn."""
    made_by = connection.get_meta(db).get("tokenizer", "")
    return made_by.isdecimal() and int(made_by) > words.TOKENIZER_VERSION


def refresh(db: Connection, model_name: str) -> None:
    if not is_current(db, model_name) and memories.any_stored(db):
        model = load_model(model_name)
        with connection.Transaction(db):
            rebuild(db, model)


def rebuild(db: Connection, model: Model) -> None:
    """Index everything again. Call it in a transaction, so hooks keep reading the old index."""
    from memlite_hooks.models.embedding import calibration

    index.clear(db)
    statistics.clear(db)
    index.replace_model_tokens(db, model.token_vectors)
    unrelated, related = calibration.measure(model)
    connection.set_meta(
        db,
        dimensions=model.dimensions,
        unrelated_cosine=unrelated,
        related_cosine=related,
        **_versions(model.name),
    )
    for batch in memories.in_batches(db):
        items = [(m, passages.of_memory(m)) for m in batch if m.duplicate_of is None]
        statistics.count(db, batch)
        if items:
            index.add(db, analyse(model, items))


def _versions(model_name: str) -> dict[str, str]:
    return {
        "model": model_name,
        "model_version": identity.version_of(model_name),
        "tokenizer": str(words.TOKENIZER_VERSION),
    }


def _keys(memory: MemoryRecord) -> list[str]:
    own = memory.triggers
    return triggers.keys(own.files, own.commands, own.errors)


def _words_and_terms(memory: MemoryRecord, parts: Sequence[Passage]) -> tuple[list[str], str]:
    spoken = [word for part in parts for word in part.words]
    spoken += words.words_of(" ".join(memory.triggers.words))
    labels = memory.triggers.every
    if memory.card_only:
        spoken += memory.thematic_tags
        labels = [*memory.thematic_tags, *memory.entities_extracted]
    lines = [part.terms if part.worth else [] for part in parts]
    # Narration and edited files stay searchable, but each of their terms counts only once.
    extra = [term for part in parts for term in part.terms]
    extra += words.terms_of(" ".join([*memory.files, *labels]))
    counted = {term for line in lines for term in line}
    lines.append([term for term in dict.fromkeys(extra) if term not in counted])
    return spoken, " ".join(token for line in lines for token in (*line, layout.BREAK))


def _pack(part: Passage) -> bytes:
    applies = {
        layout.IN_PROMPT: part.in_prompt,
        layout.IN_PART: bool(part.part),
        layout.CODE: part.form == "code",
        layout.HEADING: part.form == "heading",
        layout.NAMES_CODE: "`" in part.text,
        layout.REVISES: part.in_prompt and cues.REVISION in part.cues,
    }
    flags = sum(flag for flag, is_set in applies.items() if is_set)
    return layout.PASSAGE.pack(part.start, part.end - part.start, round(part.worth * 100), flags)
