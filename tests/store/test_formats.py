"""Each released format has a dump here, made by that release from the demo's invented blogs. Never edit one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import inspect

from feedhunt import Feedhunt, FeedhuntError
from feedhunt.store import meta, migrations

DUMPS = sorted(Path(__file__).parent.glob("format-*.sql"))


def schema_of(app):
    with app.store.read() as connection:
        found = inspect(connection)
        return {
            table: (
                {(column["name"], str(column["type"]), column["nullable"]) for column in found.get_columns(table)},
                {(index["name"], *index["column_names"]) for index in found.get_indexes(table)},
            )
            for table in found.get_table_names()
        }


def test_the_present_format_has_a_dump():
    assert f"format-{migrations.FORMAT}.sql" in [dump.name for dump in DUMPS]


@pytest.mark.parametrize("dump", DUMPS, ids=lambda dump: dump.stem)
def test_a_released_store_opens_whole(dump, tmp_path):
    with closing(sqlite3.connect(tmp_path / "feedhunt.db")) as database:
        database.executescript(dump.read_text("utf-8"))
        (stored,) = database.execute("SELECT count(*) FROM posts WHERE state = 0").fetchone()
        rejected = database.execute("SELECT 1 FROM feeds WHERE verdict = 'rejected' AND state = 'active'").fetchall()
    with Feedhunt.open(tmp_path) as old, Feedhunt.open(tmp_path / "new") as new:
        assert schema_of(old) == schema_of(new)
        assert old.posts.search("").total == len(list(old.posts.export())) == stored > 0
        assert [case.verdict for case in old.spam.reports.report().cases] == ["rejected"] * len(rejected) != []


def test_a_store_from_a_later_release_is_refused(tmp_path):
    with Feedhunt.open(tmp_path) as app, app.store.write() as connection:
        meta.write(connection, "format", str(migrations.FORMAT + 1))
    with pytest.raises(FeedhuntError, match="later feedhunt"):
        Feedhunt.open(tmp_path)
