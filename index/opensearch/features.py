"""Reads a shortlist's features from its documents, as the index keeps no text."""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from index import ranking
from index.arrays import ranges
from index.model import Document, Loader
from index.vocabulary import Vocabulary, key_of

_CHARACTERS_READ = 10_000
_GONE = Document(0, 0, "", "", "")


class FeatureReader(threading.local):
    def __init__(self) -> None:
        self._vocabulary = Vocabulary()

    def read(self, ids: Sequence[int], load: Loader, words: Sequence[str]) -> ranking.Features:
        loaded = load(ids)
        documents = [loaded.get(key, _GONE) for key in ids]
        analysed = self._vocabulary.analyse([replace(each, text=each.text[:_CHARACTERS_READ]) for each in documents])
        positions = ranges(np.arange(len(ids)) << 32, analysed.lengths)
        # A gap follows the title.
        positions += (positions & 0xFFFFFFFF) >= analysed.title_lengths.repeat(analysed.lengths)
        return ranking.Features(
            ranking.leads_of(analysed),
            analysed.lengths,
            analysed.title_lengths,
            ranking.title_hashes(documents),
            {word: positions[(analysed.entries["word"] == key_of(word))[analysed.tokens]] for word in words},
        )
