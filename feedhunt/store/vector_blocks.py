"""The packed copies of vectors' signs that an embedded search scans."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, delete, func, insert, select

from feedhunt.store import direct
from feedhunt.store.tables import posts
from feedhunt.store.vector_tables import vector_blocks, vectors

_LAST_VECTOR = select(func.coalesce(func.max(vectors.c.id), 0))
_LAST_PACKED = select(func.coalesce(func.max(vector_blocks.c.last_id), 0))
_AFTER = (
    select(vectors.c.id, vectors.c.model_id, vectors.c.post_id, posts.c.feed_id, vectors.c.code)
    .join_from(vectors, posts, posts.c.id == vectors.c.post_id)
    .where(vectors.c.id > bindparam("after"))
    .order_by(vectors.c.id)
    .limit(bindparam("most"))
)


def last_vector_id(connection: Connection) -> int:
    return int(direct.scalar(connection, _LAST_VECTOR, {}))


def last_packed_id(connection: Connection) -> int:
    return int(direct.scalar(connection, _LAST_PACKED, {}))


def vectors_after(connection: Connection, after: int, most: int) -> list[Sequence[Any]]:
    """Rows of a vector's id, its model's, its post's and its blog's, and its code."""
    return direct.run(connection, _AFTER, {"after": after, "most": most})


def sizes(connection: Connection, model_id: int) -> dict[int, int]:
    """How many vectors each of a model's blocks holds, by its id."""
    own = select(vector_blocks.c.id, vector_blocks.c.size).where(vector_blocks.c.model_id == model_id)
    return dict(connection.execute(own.order_by(vector_blocks.c.last_id)).all())


def read(connection: Connection, block_id: int) -> bytes:
    """Empty if the block has been cleared away."""
    return connection.scalar(select(vector_blocks.c.block).where(vector_blocks.c.id == block_id)) or b""


def add(connection: Connection, model_id: int, last_id: int, size: int, block: bytes) -> None:
    connection.execute(insert(vector_blocks).values(model_id=model_id, last_id=last_id, size=size, block=block))


def count_packed_and_stored(connection: Connection) -> tuple[int, int]:
    """The first count includes vectors that have since been deleted or replaced."""
    packed = connection.scalar(select(func.sum(vector_blocks.c.size)))
    return packed or 0, connection.scalar(select(func.count()).select_from(vectors)) or 0


def clear(connection: Connection) -> None:
    connection.execute(delete(vector_blocks))
