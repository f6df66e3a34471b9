"""Cuts text into a model's tokens, with the `tokenizers` library.

That library takes a second and 360 MB to compile a multilingual unigram vocabulary, in each process. So for a unigram
model it only normalises the text, and the words are cut here.
"""

import json
import math
import re
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from feedhunt.meaning.layout import PIECES_FILE, SCORES_FILE, TOKENIZER_FILE

WORDS_CACHED = 30_000
UNKNOWN_PENALTY = 10  # below the rarest piece's score, as in SentencePiece
_WORD = re.compile("▁?[^▁]+|▁")


def convert(source: Path, target: Path) -> None:
    """Save a tokenizer in a converted model's folder. A unigram one is made to give the normalised text's bytes."""
    rules = json.loads(source.read_bytes()) | {"padding": None, "truncation": None}
    if (model := rules["model"]).get("type") == "Unigram":
        special = {token["content"] for token in rules["added_tokens"] if token["special"]}
        pieces = ["" if piece in special else piece for piece, _ in model["vocab"]]
        (target / PIECES_FILE).write_text(json.dumps([model["unk_id"], pieces], ensure_ascii=False), "utf-8")
        np.save(target / SCORES_FILE, [score for _, score in model["vocab"]])
        vocabulary = {f"<0x{byte:02X}>": byte for byte in range(256)}
        rules["model"] = {"type": "BPE", "vocab": vocabulary, "merges": [], "byte_fallback": True}
        rules["added_tokens"] = []
    (target / TOKENIZER_FILE).write_text(json.dumps(rules))
    if len(Tokenizer.from_file(target / TOKENIZER_FILE).compile().encode("")) != 2:
        raise ValueError("its tokenizer does not put one token before a text and one after")


class TextTokenizer:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self._library = Tokenizer.from_file(folder / TOKENIZER_FILE).compile()
        self._unigram = _Unigram(folder) if (folder / PIECES_FILE).exists() else None
        self.start, self.end = self._library.encode("").ids

    def encode(self, text: str, most: int | None = None) -> list[int]:
        """A text's first tokens, without `start` and `end`. Text that looks like a special token stays text."""
        text = text.encode(errors="replace").decode()
        if not self._unigram:
            return self._library.encode(text, add_special_tokens=False, encode_special_tokens=True).ids[:most]
        normalised = bytes(self._library.encode(text, add_special_tokens=False).ids).decode()
        return list(islice(chain.from_iterable(map(self._unigram.cut, _WORD.findall(normalised))), most))


class _Unigram:
    def __init__(self, folder: Path) -> None:
        self._unknown, pieces = json.loads((folder / PIECES_FILE).read_bytes())
        self._ids = dict(zip(pieces, range(len(pieces)), strict=True))
        self._longest = max(map(len, pieces))
        scores = np.load(folder / SCORES_FILE)
        scores[self._unknown] = scores.min() - UNKNOWN_PENALTY
        self._scores: list[float] = scores.tolist()
        self._cached = lru_cache(WORDS_CACHED)(self._viterbi)

    def cut(self, word: str) -> list[int]:
        """The likeliest pieces of a word."""
        return self._cached(word) if len(word) <= self._longest else self._viterbi(word)

    def _viterbi(self, word: str) -> list[int]:
        best = [(0.0, 0, 0)] + [(-math.inf, 0, 0)] * len(word)  # up to each end: the score, the last start and token
        for start in range(len(word)):
            for end in range(start + 1, min(start + self._longest, len(word)) + 1):
                token = self._ids.get(word[start:end], self._unknown if end == start + 1 else None)
                if token is not None and (score := best[start][0] + self._scores[token]) > best[end][0]:
                    best[end] = score, start, token
        tokens, end = list[int](), len(word)
        while end:
            _, end, token = best[end]
            if token != self._unknown or tokens[-1:] != [token]:
                tokens.append(token)
        return tokens[::-1]
