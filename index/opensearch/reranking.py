"""The shortlist, read again from its documents, as the index keeps no text."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from index import ranking
from index.arrays import Array, ranges
from index.model import Document, Hit, Loader
from index.query import Query, Term
from index.vocabulary import Vocabulary, key_of

_CHARACTERS_READ = 10_000
_GONE = Document(0, 0, "", "", "")


class Reranker(threading.local):
    def __init__(self) -> None:
        self._vocabulary = Vocabulary()

    def rerank(
        self, hits: Sequence[Hit], load: Loader, query: Query, weights: Mapping[Term, float], rarities: Array
    ) -> list[Hit]:
        """The hits with new scores, best first."""
        loaded = load([hit.id for hit in hits])
        documents = [loaded.get(hit.id, _GONE) for hit in hits]
        analysed = self._vocabulary.analyse([replace(each, text=each.text[:_CHARACTERS_READ]) for each in documents])
        rows = np.arange(len(hits))
        places = ranges(rows << 32, analysed.lengths)
        places += (places & 0xFFFFFFFF) >= analysed.title_lengths.repeat(analysed.lengths)  # a gap after the title
        words = [(word, weights[term]) for word, term in ranking.exact_words(query)]
        shortlist = ranking.Shortlist(
            np.array([hit.score for hit in hits], np.float32),
            np.array([document.blog for document in documents]),
            ranking.leads_of(analysed),
            analysed.title_lengths,
            {word: places[(analysed.entries["word"] == key_of(word))[analysed.tokens]] for word, _ in words},
        )
        scores = ranking.rerank(shortlist, words, rarities).tolist()
        return sorted(map(Hit, (hit.id for hit in hits), scores), key=lambda hit: (hit.score, hit.id), reverse=True)
