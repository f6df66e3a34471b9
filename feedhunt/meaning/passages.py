"""Chooses the passage to show for a post that was found by meaning.

Running the model on each passage would take longer than the search. The model's table of token vectors is enough to
choose between the passages of one post, and in a multilingual model it too puts translations near each other.
"""

import re
from typing import TYPE_CHECKING

import numpy as np

from feedhunt.meaning.codes import normalised

if TYPE_CHECKING:
    from feedhunt.meaning.embedder import Embedder

LENGTH = 240
SEARCHED = 1000  # characters; a post's vector stands for its opening
QUERY_TOKENS = 32
_SENTENCE = re.compile(
    rf"\S.{{0,{LENGTH - 1}}}?(?:(?<=[.!?])(?=\s)|(?<=[。！？।؟])|$)|\S.{{0,{LENGTH - 1}}}(?=\s)|\S{{1,{LENGTH}}}", re.M
)


def best_passage(embedder: "Embedder", query: str, text: str) -> tuple[int, int]:
    """The start and end of the run of sentences whose tokens best match the query's."""
    spans = [match.span() for match in _SENTENCE.finditer(text, 0, SEARCHED + LENGTH) if match.start() < SEARCHED]
    sentences = [(span, tokens) for span in spans if (tokens := embedder.tokenizer.encode(text[slice(*span)]))]
    if not sentences:
        return 0, 0
    asked = embedder.token_vectors[embedder.tokenizer.encode(query[:SEARCHED], QUERY_TOKENS)].astype(np.float32)
    ids, places = np.unique(np.concatenate([tokens for _, tokens in sentences]), return_inverse=True)
    likeness = (normalised(embedder.token_vectors[ids].astype(np.float32)) @ normalised(asked).T)[places]
    firsts = np.cumsum([0, *(len(tokens) for _, tokens in sentences[:-1])])
    matches = np.maximum.reduceat(likeness, firsts)  # for each sentence, each query token's best
    weights = np.linalg.norm(asked, axis=1)
    starts, ends = np.array([span for span, _ in sentences]).T
    lasts = np.searchsorted(ends, starts + LENGTH, side="right")
    best = np.argmax([matches[first:last].max(axis=0) @ weights for first, last in enumerate(lasts)])
    return int(starts[best]), int(ends[lasts[best] - 1])
