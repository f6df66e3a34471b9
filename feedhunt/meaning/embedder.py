"""Runs a converted model on the CPU, to turn texts into unit vectors."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
import onnxruntime  # type: ignore[import-untyped]

from feedhunt.meaning.codes import Vectors, normalised
from feedhunt.meaning.layout import GRAPH_FILE, POSITIONS_FILE, TOKENS_FILE
from feedhunt.meaning.models import OPENING, Model, opening_of
from feedhunt.meaning.tokenizer import TextTokenizer


class Embedder:
    """Embeds texts, on up to `threads` cores. Safe to share between threads."""

    def __init__(self, model: Model, threads: int = 1) -> None:
        self.model, self._threads = model, threads
        self.tokenizer = TextTokenizer(model.folder)
        self.token_vectors = np.asarray(np.load(model.folder / TOKENS_FILE, mmap_mode="r"))
        self._positions = np.load(model.folder / POSITIONS_FILE)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._session = onnxruntime.InferenceSession(model.folder / GRAPH_FILE, options, ["CPUExecutionProvider"])

    def without_blank(self, vector: Vectors) -> Vectors:
        """A vector without its part along that of an empty text.

        Names and words that the model does not know lie in that direction, and so do posts that say next to nothing.
        Without this, each would be close to all the others.
        """
        return vector - np.float32(vector @ self._blank) * self._blank

    @cached_property
    def _blank(self) -> Vectors:
        return self.embed_query("")

    def embed_query(self, query: str) -> Vectors:
        return self._embed(self.model.query_prompt + query[:OPENING])

    def embed_posts(self, posts: Iterable[tuple[str, str]]) -> Vectors:
        """One row for each title and text. A vector does not depend on the other posts that are given."""
        texts = (self.model.post_prompt + opening_of(title, text) for title, text in posts)
        with ThreadPoolExecutor(self._threads) as pool:
            return np.array(list(pool.map(self._embed, texts)), np.float32).reshape(-1, self.model.dimensions)

    def _embed(self, text: str) -> Vectors:
        tokens = [self.tokenizer.start, *self.tokenizer.encode(text, len(self._positions) - 2), self.tokenizer.end]
        inputs = self.token_vectors[tokens] + self._positions[: len(tokens)]
        return normalised(self._session.run(None, {"tokens": inputs[None]})[0][0])
