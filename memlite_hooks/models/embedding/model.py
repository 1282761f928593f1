"""Load a model2vec model, embed with it, and lay out its tokens for the hook."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

import numpy as np
from model2vec import StaticModel

from memlite_hooks.base import log
from memlite_hooks.base.errors import ModelError
from memlite_hooks.base.text.layout import CONTINUATION
from memlite_hooks.models.embedding.identity import folder_or_hub_name

HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
# How SentencePiece and byte-level tokenizers mark the start of a word.
WORD_STARTS = ("▁", "Ġ")


class Model:
    def __init__(self, name: str, static: StaticModel) -> None:
        self.name = name
        self.dimensions = static.dim
        self._static = static

    def embed(self, texts: Sequence[Sequence[str]]) -> np.ndarray:
        """Return a unit vector for each list of words, or zeros if the model knows none."""
        joined = [" ".join(words) for words in texts]
        vectors = self._static.encode(joined, max_length=None, normalize=False)
        return unit(vectors.astype(np.float32))

    def embed_as_int8(self, texts: Sequence[Sequence[str]]) -> list[bytes]:
        """Embed as int8. Each vector has its own scale, which cosine ignores."""
        vectors = self.embed(texts)
        peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
        return [row.tobytes() for row in np.rint(vectors * (127 / peaks)).astype(np.int8)]

    @cached_property
    def token_vectors(self) -> dict[str, bytes]:
        """Each token that a lower-case word can use, in order, with its weighted vector as int8."""
        return dict(sorted(self._token_rows()))

    def _token_rows(self) -> Iterator[tuple[str, bytes]]:
        static = self._static
        matrix = static.embedding
        if static.token_mapping is not None:
            matrix = matrix[static.token_mapping]
        if static.weights is not None:
            matrix = matrix * static.weights[:, None]
        if matrix.dtype != np.int8:
            matrix = matrix.astype(np.float32)
            scale = 127 / np.quantile(np.abs(matrix), 0.9999)
            matrix = np.clip(np.rint(matrix * scale), -127, 127).astype(np.int8)
        marked = sum(token.startswith(WORD_STARTS) for token in static.tokens)
        marks_starts = marked > len(static.tokens) / 10
        for token, row in zip(static.tokens, matrix, strict=True):
            if marks_starts:
                token = token[1:] if token.startswith(WORD_STARTS) else CONTINUATION + token
            if token.removeprefix(CONTINUATION).isalnum() and token == token.lower():
                yield token, row.tobytes()


def unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


@cache
def load(name: str) -> Model:
    """Load a model, the bundled one if `name` is empty. Only an uncached hub name is downloaded."""
    advice = "Set MEMLITE_MODEL to a model2vec folder or hub name, or unset it."
    if name and not os.path.isdir(name) and not HUB_NAME.fullmatch(name):
        raise ModelError(f"There is no model at {name}. {advice}")
    source = folder_or_hub_name(name)
    try:
        return Model(name, StaticModel.from_pretrained(source, force_download=False))
    except Exception as error:
        cause = log.describe(error)
        raise ModelError(f"Cannot load the model {source} ({cause}). {advice}") from error
