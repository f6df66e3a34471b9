"""Chooses the passage to show for a post that was found by meaning.

Running the model on each passage would take longer than the search. The model's table of token vectors is enough to
choose between the passages of one post, and in a multilingual model it too puts translations near each other.
"""

import re
from typing import TYPE_CHECKING

import numpy as np

from feedhunt.meaning.codes import Vectors, normalised

if TYPE_CHECKING:
    from feedhunt.meaning.embedder import Embedder

LENGTH = 240
SEARCHED = 450  # characters; a post's vector stands for its opening
# Up to a sentence's or a line's end; failing that, to a space; failing that, as much as fits.
_SENTENCE = re.compile(
    rf"\S.{{0,{LENGTH - 1}}}?(?:(?<=[.!?])(?=\s)|(?<=[。！？।؟])|$)|\S.{{0,{LENGTH - 1}}}(?=\s)|\S{{1,{LENGTH}}}", re.M
)


def best_passage(embedder: "Embedder", query: str, text: str) -> tuple[int, int]:
    """The start and end of the run of sentences whose tokens are most like the query's."""

    def sum_of(part: str) -> Vectors:
        total: Vectors = embedder.token_vectors[embedder.tokenizer.encode(part)].sum(axis=0, dtype=np.float32)
        return total

    spans = [match.span() for match in _SENTENCE.finditer(text, 0, SEARCHED + LENGTH)]
    if not spans:
        return 0, 0
    starts, ends = np.array(spans).T
    stops = np.searchsorted(ends, starts[starts <= max(starts[0], SEARCHED)] + LENGTH, side="right")
    running = np.cumsum([sum_of(""), *(sum_of(text[start:end]) for start, end in spans)], axis=0)
    best = np.argmax(normalised(running[stops] - running[: len(stops)]) @ sum_of(query[:LENGTH]))
    return int(starts[best]), int(ends[stops[best] - 1])
