"""Column types whose values are stored compressed. SQL cannot look inside them."""

import threading
from typing import Any

import zstandard
from sqlalchemy import Dialect, LargeBinary, Text, TypeDecorator

SHORTEST = 100  # characters; less than this seldom shrinks


class _Codec(threading.local):
    """Each thread has its own, as these objects cannot be shared and are slow to make."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor().compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codec = _Codec()


class CompressedText(TypeDecorator[str]):
    """SQLite holds a short value as text and a long one as a Zstandard blob. PostgreSQL compresses text by itself."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | bytes | None:
        if value is None or len(value) < SHORTEST or dialect.name != "sqlite":
            return value
        return _codec.compress(value.encode())

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return _codec.decompress(value).decode() if isinstance(value, bytes) else value


class CompressedBytes(TypeDecorator[bytes]):
    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: bytes | None, dialect: Dialect) -> bytes | None:
        return value and _codec.compress(value)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return value and _codec.decompress(value)
