"""Compressed columns, and the upgrade that compresses a store of format 1."""

import logging
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from sqlalchemy import Column, MetaData, Table, create_engine, insert, select

from feedhunt import Feedhunt, FeedhuntError, progress
from feedhunt.store import sqlite_upgrade
from feedhunt.store.compression import CompressedBytes, CompressedText
from tests.support.command import Command

KILLED_AT = """
import os, sys
from feedhunt import Feedhunt
from feedhunt.store import sqlite_upgrade as steps
steps.BATCH, real, calls = 5, getattr(steps, sys.argv[2]), []
def die(*args):
    calls.append(real(*args))
    if len(calls) == int(sys.argv[3]):
        os.kill(os.getpid(), 9)
    return calls[-1]
setattr(steps, sys.argv[2], die)
Feedhunt.open(sys.argv[1])
"""


def query(data, sql):
    with closing(sqlite3.connect(data / "feedhunt.db")) as database:
        return database.execute(sql).fetchall()


@pytest.fixture
def old(tmp_path):
    data = tmp_path / "the owner's data"
    data.mkdir()
    with closing(sqlite3.connect(data / "feedhunt.db")) as database:
        database.executescript(Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    return data


@given(st.text(max_size=30), st.binary(max_size=30), st.integers(0, 40))
@example("\0é", b"(\xb5/\xfd", 200)
def test_a_compressed_value_comes_back_as_it_was(text, data, times):
    table = Table("kept", MetaData(), Column("text", CompressedText), Column("data", CompressedBytes))
    with create_engine("sqlite://").begin() as connection:
        table.create(connection)
        connection.execute(insert(table), {"text": text * times, "data": data * times})
        assert connection.execute(select(table)).one() == (text * times, data * times)


@pytest.mark.parametrize("moment", [("_rewrite_after", "3"), ("_shrink", "1")], ids=lambda moment: moment[0])
def test_a_killed_upgrade_goes_on_and_loses_nothing(old, moment):
    before = dict(query(old, "SELECT id, text FROM posts WHERE state = 0"))
    assert subprocess.run([sys.executable, "-c", KILLED_AT, old, *moment], check=False).returncode == -9
    with Feedhunt.open(old) as app:
        assert {post.id: post.text for post in app.posts.export()} == before
    assert query(old, "SELECT count(*) FROM posts WHERE typeof(text) = 'text' AND length(text) > 100") == [(0,)]
    assert query(old, "SELECT * FROM facts WHERE name = 'compressed up to'") == []
    assert query(old, "PRAGMA freelist_count") == [(0,)]


def test_an_upgrade_tells_how_far_it_is(old, monkeypatch, caplog):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sqlite_upgrade, "BATCH", 10)
    [(stored, searchable)] = query(old, "SELECT count(*), sum(state = 0) FROM posts")
    with caplog.at_level(logging.WARNING), Feedhunt.open(old) as app:
        app.posts.search("garden")
    assert {f"compressing: 10 of {stored} posts", f"indexing: {searchable} of {searchable} posts"} <= {*caplog.messages}


def test_an_upgrade_without_room_changes_nothing(old, monkeypatch):
    usage = shutil.disk_usage(old)._replace(free=(old / "feedhunt.db").stat().st_size)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(FeedhuntError, match=r"needs \d+ MB free.*Nothing has changed"):
        Feedhunt.open(old)
    assert query(old, "SELECT value FROM facts WHERE name = 'format'") == [("1",)]


def test_a_store_is_not_upgraded_beneath_a_program_that_has_it_open(old):
    with closing(sqlite3.connect(old / "feedhunt.db")) as service:
        service.executescript("PRAGMA journal_mode = WAL; SELECT * FROM facts")
        assert "stop it" in Command(old)("status", status=1).stderr
    assert "upgrading the store from format 1" in Command(old)("status").stderr


def test_commands_that_start_together_share_one_upgrade(old):
    def count(_):
        with Feedhunt.open(old) as app:
            return len(list(app.posts.export()))

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(count, range(3))) == {len(query(old, "SELECT id FROM posts WHERE state = 0"))}


def test_a_backup_keeps_the_earlier_format_and_can_be_restored(old, tmp_path):
    Command(old)("backup", tmp_path / "before.zip")
    with zipfile.ZipFile(tmp_path / "before.zip") as packed:
        packed.extractall(tmp_path / "copy")
    for data in (old, tmp_path / "copy"):
        assert query(data, "SELECT value FROM facts WHERE name = 'format'") == [("1",)]
    restored = Command(tmp_path / "restored")
    restored("restore", tmp_path / "before.zip")
    assert [(restored.rows("search", "")[0]["total"],)] == query(old, "SELECT count(*) FROM posts WHERE state = 0")
