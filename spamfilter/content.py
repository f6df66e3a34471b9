"""Two linear models over what a blog says: one over its character n-grams, and one over its posts' vectors.

numpy is imported on first use, since most programs that import this package never judge a blog.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from msgspec import Struct

from spamfilter.trace import Trace
from spamfilter.words import WORD

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array = NDArray[Any]

BUCKETS = 1 << 16
DIMENSIONS = 384
_LONGEST_NGRAM = 4


class PostVector(Struct, frozen=True, array_like=True):
    """A post's embedding by paraphrase-multilingual-MiniLM-L12-v2."""

    title: str
    arrived: int
    packed: bytes

    @classmethod
    def of(cls, title: str, arrived: int, vector: "Array") -> Self:
        """Make one from a vector of unit length."""
        return cls(title, arrived, vector.astype("<f2").tobytes())


class Features(NamedTuple):
    """A sparse vector."""

    indices: "Array"
    values: "Array"

    def score(self, weights: "Array") -> float:
        return float((weights[self.indices] * self.values).sum())


@dataclass(frozen=True, eq=False)
class ContentModel:
    """A weight for each n-gram hash, and one for each dimension of a vector followed by an intercept."""

    wording: "Array"
    meaning: "Array"

    def to_bytes(self) -> bytes:
        import numpy as np

        step = max(float(abs(self.wording).max()), 1e-9) / 127
        wording, file = np.round(self.wording / step).astype(np.int8), io.BytesIO()
        np.savez_compressed(file, wording=wording, step=step, meaning=self.meaning.astype(np.float32))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        import numpy as np

        with np.load(io.BytesIO(data)) as arrays:
            return cls((arrays["wording"] * arrays["step"]).astype(np.float32), arrays["meaning"])


@cache
def default_model() -> ContentModel:
    """The model that benchmarks/spam.py has written."""
    return ContentModel.from_bytes((files("spamfilter") / "content.npz").read_bytes())


def wording_features(posts: Sequence[Trace]) -> Features:
    """The hashed 2- to 4-grams of these posts' titles and openings: logarithms of their counts, at unit length."""
    import numpy as np

    counts = np.bincount(np.concatenate(list(_ngrams(_text_of(posts)))), minlength=BUCKETS)
    indices = np.flatnonzero(counts > 0)
    values = 1 + np.log(counts[indices], dtype=np.float32)
    return Features(indices, values / (np.sqrt(np.square(values).sum()) or 1))


def telling_words(posts: Sequence[Trace], weights: "Array", most: int) -> list[str]:
    """The words of these posts whose n-grams weigh most toward spam."""
    import numpy as np

    text = _text_of(posts)
    by_character = np.zeros(len(text))
    for length, hashes in enumerate(_ngrams(text), start=2):
        by_character[length // 2 : length // 2 + len(hashes)] += weights[hashes]
    running = [0.0, *np.cumsum(by_character).tolist()]
    spans = [(match[0], match.span()) for match in re.finditer(WORD, text)]
    uses = Counter([word for word, _ in spans])
    scores = Counter({word: (running[end] - running[start]) * uses[word] ** 0.5 for word, (start, end) in spans})
    return [word for word, score in scores.most_common(most) if score > 0]


def vector_rows(vectors: Sequence[PostVector]) -> "Array":
    import numpy as np

    return np.array([np.frombuffer(vector.packed, "<f2") for vector in vectors], np.float32)


def meaning_features(vectors: Sequence[PostVector]) -> Features:
    """The mean of these vectors, and a 1 for the intercept."""
    import numpy as np

    return Features(np.arange(DIMENSIONS + 1), np.append(vector_rows(vectors).mean(axis=0), 1))


def _text_of(posts: Sequence[Trace]) -> str:
    return " ".join([f" {post.title} {post.opening} " for post in posts]).lower().replace("\n", " ")


def _ngrams(text: str) -> "Iterator[Array]":
    """For each length from 2 up, the hash of the n-gram that starts at each character."""
    import numpy as np

    characters = np.frombuffer(text.encode("utf-32-le"), "<u4")
    # All digits are one, so that a year cannot stand for spam.
    hashes = characters = np.where((characters >= ord("0")) & (characters <= ord("9")), ord("0"), characters)
    for length in range(2, _LONGEST_NGRAM + 1):
        hashes = hashes[:-1] * np.uint32(0x01000193) + characters[length - 1 :]
        yield (hashes * np.uint32(0x9E3779B1)) >> 16
