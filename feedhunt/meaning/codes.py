"""The stored form of a vector: a byte a dimension, laid out as eight bit planes, so that its signs come first."""

from collections.abc import Collection
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Vectors: TypeAlias = NDArray[np.float32]


def encode(vectors: Vectors) -> list[bytes]:
    largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-12)
    levels = np.floor(vectors / largest * 127.99 + 128).astype(np.uint8)
    return [planes.tobytes() for planes in np.packbits(np.unpackbits(levels[:, None], axis=1), axis=2)]


def decode(codes: Collection[bytes], dimensions: int) -> Vectors:
    """One unit vector a row."""
    bits = np.unpackbits(np.frombuffer(b"".join(codes), np.uint8)).reshape(len(codes), 8, dimensions)
    levels = bits[:, 0].copy()
    for plane in range(1, 8):
        levels += levels
        levels += bits[:, plane]
    return normalised(levels - np.float32(127.5))


def signs(codes: Collection[bytes], dimensions: int) -> NDArray[np.uint8]:
    """One row of packed bits a vector, each set where it is positive."""
    return np.frombuffer(b"".join(code[: dimensions // 8] for code in codes), np.uint8).reshape(-1, dimensions // 8)


def normalised(vectors: Vectors) -> Vectors:
    lengths = np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
