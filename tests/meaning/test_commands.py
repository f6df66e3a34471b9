import json
import subprocess
import sys

import pytest

from feedhunt.crawl.embedding import BackgroundUpdater
from tests.meaning.conftest import crawl, nearest
from tests.support.blogs import prose
from tests.support.cluster import embedded_only
from tests.support.command import eventually
from tests.support.web import Reply

REAL_WORKERS = True
NAME, COMMIT = "ann/tiny", "a" * 40


@pytest.fixture
def hub(web, model, tmp_path, monkeypatch):
    """Serves the tiny model by name, as Hugging Face does."""
    files = {path.name: path.read_bytes() for path in model.iterdir()} | {"pytorch_model.bin": b"unwanted"}
    tree = [
        {"type": "file", "path": name, "size": len(body), "oid": f"{len(body):040}"} for name, body in files.items()
    ]
    for name, body in files.items():
        web[f"{web.url}/{NAME}/resolve/{COMMIT}/{name}"] = Reply(body, headers={"X-Repo-Commit": COMMIT})
    info = Reply(json.dumps({"id": NAME, "sha": COMMIT}), "application/json")
    web[f"{web.url}/api/models/{NAME}"] = web[f"{web.url}/api/models/{NAME}/revision/main"] = info
    web[f"{web.url}/api/models/{NAME}/tree/{COMMIT}?recursive=true&expand=false"] = Reply(
        json.dumps(tree), "application/json"
    )
    for name, value in {"HF_ENDPOINT": web.url, "HF_HOME": tmp_path / "hub", "FEEDHUNT_MEANING_MODEL": NAME}.items():
        monkeypatch.setenv(name, str(value))


def asked_of_the_hub(web):
    return [seen.url for seen in web.log if seen.url.startswith(web.url)]


@embedded_only
def test_the_model_is_downloaded_once_and_its_size_is_said(hub, cli, web, blog):
    cli("crawl", blog("ann", "volcano", "chess"))
    assert "run `feedhunt meaning download`" in cli("meaning", "status").stdout
    assert asked_of_the_hub(web) == []
    done = cli("meaning", "download")
    assert f"downloading the model {NAME} from Hugging Face: 2 MB" in done.stderr
    asked = asked_of_the_hub(web)
    assert not any(url.endswith(".bin") for url in asked)
    assert cli("meaning", "update").stdout == "2 of 2 posts have their vectors.\n"
    assert asked_of_the_hub(web) == asked
    (status,) = cli.rows("meaning", "status")
    assert (status["searchable"], status["embedded"], status["problem"]) == (True, 2, "")


@embedded_only
def test_the_service_fetches_the_model_and_embeds_behind_the_crawl(hub, cli, app, blog):
    cli("add", blog("ann", "volcano", "chess"))
    with cli.started("run", "--port", 0) as service:
        eventually(lambda: app.meaning.status().embedded == 2)
        service.terminate()
        assert "Hugging Face: 2 MB" in service.communicate(timeout=30)[1]
    assert nearest(app, "ajedrez") == ["ann no1"]
    assert "2 of 2 posts have their vectors" in cli("status").stdout


@embedded_only
def test_status_says_why_the_service_has_no_model(hub, cli, open_app, blog, web):
    cli.settings["meaning_model"] = "ann/absent"
    app = open_app(meaning_model="ann/absent")
    cli("add", blog("ann", "volcano"))
    with cli.started("run", "--port", 0):
        eventually(lambda: "cannot download the model ann/absent" in app.meaning.status().problem)
        eventually(lambda: app.posts.search("volcano").total)
    assert "404" in app.meaning.status().in_words


@embedded_only
def test_nothing_is_downloaded_unasked_when_that_is_turned_off(hub, open_app, web, cli):
    app = open_app(meaning_download=False)
    with BackgroundUpdater(app.settings, app.store, None) as updater:
        updater.catch_up()
    cli.settings["meaning_download"] = False
    assert "run `feedhunt meaning download`" in cli("meaning", "update", status=2).stderr
    assert asked_of_the_hub(web) == []


@embedded_only
def test_without_the_extra_or_when_turned_off_search_is_by_words(app, open_app, blog):
    crawl(app, blog("ann", "volcano"))
    app.meaning.update()
    assert open_app(meaning_model="none").meaning.status().in_words.startswith("not in use: it is turned off")
    program = f"""
import sys
sys.modules["onnxruntime"] = None
from feedhunt import Feedhunt
app = Feedhunt.open({str(app.settings.data)!r})
print(app.posts.search("volcano").total, len(app.posts.search("ajedrez").hits), app.meaning.status().in_words)
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.startswith("1 0 not in use: the `meaning` extra is not installed")


def test_an_update_that_is_killed_goes_on_from_where_it_was(app, blog, place):
    crawl(app, blog("ann", *(prose(n, 5) for n in range(9))))
    program = """
import json, os, sys
from feedhunt import Feedhunt
from feedhunt.meaning import models, updater
from feedhunt.store import vectors
updater.POSTS_A_THREAD, models.cores, save, saved = 3, lambda: 1, vectors.save, []
vectors.save = lambda *args: saved.append(save(*args)) or len(saved) < 2 or os.kill(os.getpid(), 9)
Feedhunt.open(**json.loads(sys.argv[1])).meaning.update()
"""
    assert subprocess.run([sys.executable, "-c", program, json.dumps(place, default=str)]).returncode == -9
    assert app.meaning.status().embedded == 3
    done = []
    app.meaning.update(done.append)
    assert (sum(done), app.meaning.status().embedded) == (6, 9)
