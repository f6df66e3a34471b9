"""A store that has lost its file, and one on a disk that cannot be written."""

import os
import shlex
import subprocess
import sys
import zipfile

import pytest

from feedhunt import Feedhunt, FeedhuntError
from feedhunt.admin import backup
from feedhunt.store import sqlite
from tests.support.blogs import publish


@pytest.fixture
def data(tmp_path, web, workers):
    with Feedhunt.open(tmp_path / "data", proxy=web.url, host_delay=0) as app:
        app.sources.add(publish(web, "http://a.test/", "quince"), depth=0)
        app.crawl()
    workers()
    return app.settings


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_a_lost_store_is_not_taken_for_a_new_one(data, damage):
    damage(data.data / "feedhunt.db")
    with pytest.raises(FeedhuntError, match="held data"):
        Feedhunt(data)
    backup.reset(data)
    with Feedhunt(data) as app:
        assert app.posts.search("").total == 0


def test_an_old_sqlite_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite.sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(FeedhuntError, match=r"needs 3\.35 or later"):
        Feedhunt.open(tmp_path)


READ_IT = """
import sys, threading, requests
from pathlib import Path
from feedhunt import Feedhunt, FeedhuntError
from feedhunt.admin.backup import back_up
from feedhunt.web.server import WebServer
with Feedhunt.open(sys.argv[1], port=0) as app:
    back_up(app.settings, app.store, Path(sys.argv[2]))
    server = WebServer(app.settings)
    threading.Thread(target=server.run, daemon=True).start()
    served = requests.get(server.address + "api/search?q=quince", timeout=60).json()["total"]
    print(app.posts.search("quince").total, served, app.status().posts, end=" ")
    print(len(list(app.posts.export())), len(app.sources.all()))
    try:
        app.sources.add("http://c.test/")
    except FeedhuntError as error:
        print(error)
"""
CRASH = "import os, sys, feedhunt; feedhunt.Feedhunt.open(sys.argv[1]).sources.add('http://b.test/'); os._exit(0)"


@pytest.mark.parametrize("has_crashed", [False, True])
@pytest.mark.parametrize("spoil", ["cat /dev/zero > disk/filler; true", "mount -o remount,ro disk"])
def test_a_full_or_read_only_disk_can_still_be_read(data, tmp_path, spoil, has_crashed):
    if sys.platform != "linux" or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("it takes a mount namespace to make a small disk")
    python = shlex.quote(sys.executable)
    crash = f'{python} -c "$CRASH" disk/data' if has_crashed else "true"
    script = f"""mkdir disk && mount -t tmpfs -o size=4m none disk && cp -r data disk && {crash} || exit
                 {spoil}; {python} -c "$READ_IT" disk/data copy.zip"""
    environment = os.environ | {"CRASH": CRASH, "READ_IT": READ_IT}
    done = subprocess.run(
        ["unshare", "-rm", "sh", "-c", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.stdout.startswith(f"1 1 2 2 {1 + has_crashed}\n"), done.stderr
    assert "full" in done.stdout or "readonly" in done.stdout
    with zipfile.ZipFile(tmp_path / "copy.zip") as packed:
        assert b"http://a.test/posts/1" in packed.read("feedhunt.db")
