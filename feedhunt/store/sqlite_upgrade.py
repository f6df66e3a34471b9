"""Upgrades an embedded store in steps that each commit, so that a kill loses nothing and the next start goes on."""

import logging
import shutil
from pathlib import Path

from sqlalchemy import Connection, bindparam, func, select, update

from feedhunt.errors import StoreError
from feedhunt.progress import Progress
from feedhunt.store import meta, migrations
from feedhunt.store.database import Store
from feedhunt.store.tables import posts

log = logging.getLogger(__name__)

BATCH = 500
# Of the store's size. VACUUM makes a copy of the compressed store, and then writes it to the log.
ROOM_NEEDED = 1.25
WORTH_TELLING = 100_000_000  # bytes, from which an upgrade takes more than a few seconds


def upgrade(store: Store, path: Path) -> None:
    with store.read() as connection:
        found = migrations.stored_format(connection)
        if migrations.is_old(connection):
            _check_room(path)
    with store.write() as connection:
        migrations.bring_up_to_date(connection)
        if found == 1:
            meta.write(connection, meta.COMPRESSED_UP_TO, "0")
        done = meta.read(connection, meta.COMPRESSED_UP_TO)
    if done:
        _compress_posts(store, int(done))
        _shrink(store, path)
        with store.write() as connection:
            meta.remove(connection, meta.COMPRESSED_UP_TO)


def _check_room(path: Path) -> None:
    needed, free = ROOM_NEEDED * path.stat().st_size, shutil.disk_usage(path.parent).free
    if free < needed:
        raise StoreError(
            f"upgrading {path} needs {needed / 1e6:,.0f} MB free, and its disk has {free / 1e6:,.0f} MB. Nothing has "
            "changed. Deleting the `index` folder beside it makes room, and is safe, as the upgrade rebuilds that"
        )


def _compress_posts(store: Store, last: int) -> None:
    with store.read() as connection:
        progress = Progress("compressing", connection.scalar(select(func.count()).where(posts.c.id > last)) or 0)
    while True:
        with store.write() as connection:
            if not (ids := _rewrite_after(connection, last)):
                return
            last = ids[-1]
            meta.write(connection, meta.COMPRESSED_UP_TO, str(last))
        progress.advance(len(ids))


def _rewrite_after(connection: Connection, last: int) -> list[int]:
    """Write a batch of posts back as they are, which compresses them. Returns their ids."""
    batch = select(posts.c.id, posts.c.text, posts.c.links).where(posts.c.id > last).order_by(posts.c.id).limit(BATCH)
    rows = [{"key": key, "text": text, "links": links} for key, text, links in connection.execute(batch)]
    if rows:
        connection.execute(update(posts).where(posts.c.id == bindparam("key")), rows)
    return [row["key"] for row in rows]


def _shrink(store: Store, path: Path) -> None:
    """Give the freed space back to the disk. The store is whole without this, so a failure is only logged."""
    if path.stat().st_size > WORTH_TELLING:
        log.warning("shrinking the store's file")
    # The copy would otherwise go to the system's temporary folder, which may be small. A pragma takes no parameters.
    folder = str(path.parent.absolute()).replace("'", "''")
    try:
        with store.read() as connection:
            connection.exec_driver_sql(f"PRAGMA temp_store_directory = '{folder}'")
            try:
                connection.exec_driver_sql("VACUUM")
            finally:
                connection.exec_driver_sql("PRAGMA temp_store_directory = ''")
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").close()
    except StoreError as error:
        log.warning("could not shrink the store's file: %s", error)
