"""langdetect's n-gram model, scored with numpy.

langdetect multiplies the probabilities of n-grams drawn at random. Summing the logarithms of all of them once
gives the answer that those trials tend to, the same each time and far sooner.
"""

# ruff: noqa: SIM905

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from langdetect.detector import Detector
from langdetect.utils.ngram import NGram
from numpy.typing import NDArray

from feedhunt.feeds.scripts import code_points, letters_of

# The scripts that several of langdetect's languages share, the commonest language first.
PROFILED = {
    "latin": ("en af ca cs cy da de es et fi fr hr hu id it lt lv nl no pl pt ro sk sl so sq sv sw tl tr vi").split(),
    "cyrillic": ["ru", "bg", "mk", "uk"],
    "arabic": ["ar", "fa", "ur"],
    "devanagari": ["hi", "mr", "ne"],
}
_SMOOTHING = Detector.ALPHA_DEFAULT / Detector.BASE_FREQ
_NOTHING, _SPACE, _UNKNOWN = 0, 1, 2
# Letters that langdetect folds into others: Romanian commas, the Persian yeh and Vietnamese tones.
_FOLDED = [*map(ord, "șțی"), *range(0x1EA0, 0x1F00)]


class Scores(NamedTuple):
    by_language: NDArray[np.float32]
    """Log likelihoods, in the order of the model's languages."""
    trigrams: NDArray[np.int32]
    """The model's row for each trigram of the text."""


class Model:
    """The profiles of one script's languages, with letter case folded."""

    def __init__(self, script: str) -> None:
        self.languages = languages = PROFILED[script]
        profiles = [json.loads(files("langdetect").joinpath("profiles", name).read_bytes()) for name in languages]
        grams = np.concatenate([np.array(list(profile["freq"]), "<U3") for profile in profiles])
        letters = grams.view("<u4").reshape(-1, 3)
        self._numbers = _number_letters(np.flatnonzero(np.bincount(letters.ravel())), script)
        self._base = int(self._numbers.max()) + 1
        digits = np.where(letters, self._numbers[letters], _NOTHING)
        keys = (digits[:, 0] * self._base + digits[:, 1]) * self._base + digits[:, 2]
        distinct, rows = np.unique(keys, return_inverse=True)
        # Row 0 is for the n-grams that no profile has.
        self._rows = np.zeros(self._base**3, np.int32)
        self._rows[distinct] = np.arange(1, len(distinct) + 1)

        sizes = np.count_nonzero(letters, axis=1)
        columns = np.repeat(np.arange(len(languages)), [len(profile["freq"]) for profile in profiles])
        counts = np.concatenate([np.fromiter(profile["freq"].values(), float) for profile in profiles])
        totals = np.array([profile["n_words"] for profile in profiles])[columns, sizes - 1]
        shares = np.zeros((len(distinct) + 1, len(languages)))
        # Words in other scripts are skipped, as langdetect skips them, so their n-grams must not count for spaces.
        is_native = ((digits != _SPACE) | (letters == ord(" "))).all(axis=1)
        np.add.at(shares, (rows + 1, columns), is_native * counts / totals)
        weights = np.log1p(shares / _SMOOTHING).astype(np.float32)
        # After those, a row for every two letters: the bigram's weights plus its first letter's. It saves a look-up.
        pairs = np.arange(self._base**2) * self._base
        self._first_pair = len(weights)
        both = weights[self._rows[pairs]] + weights[self._rows[pairs - pairs % self._base**2]]
        self._weights = np.concatenate((weights, both))

    def score(self, text: str) -> Scores:
        digits = self._numbers.take(code_points(f" {text} "))
        is_letter = digits != _SPACE
        twos = digits[:-1] * self._base + digits[1:]
        # No n-gram reaches across a space.
        threes = self._rows.take((twos[:-1] * self._base + digits[2:])[is_letter[1:-1]])
        rows = np.concatenate((threes, twos + self._first_pair))
        return Scores(np.ones(len(rows), np.float32) @ self._weights.take(rows, axis=0), threes)

    def fit(self, scores: Scores, column: int) -> float:
        """The share of the text's trigrams that a language's profile has."""
        return np.count_nonzero(self._weights[scores.trigrams, column]) / max(1, len(scores.trigrams))


@cache
def model_for(script: str) -> Model:
    return Model(script)


def _number_letters(points: NDArray[np.intp], script: str) -> NDArray[np.int32]:
    """For each UTF-16 unit, a small number that is the same for the letters that the model takes as one."""
    is_native = letters_of(script)
    numbers = np.where(is_native, _UNKNOWN, _SPACE).astype(np.int32)
    alphabet = {" ": _SPACE}
    for letter in [chr(point) for point in (*points, *_FOLDED) if is_native[point]]:
        folded = NGram.normalize(letter.lower()[0])
        numbers[ord(letter)] = numbers[ord(folded)] = alphabet.setdefault(folded, _UNKNOWN + len(alphabet))
    return numbers
