"""The Python examples in the docs, run as a reader would run them."""

import dataclasses
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import feedhunt
from tests.sites.pages import html
from tests.support import blogs
from tests.support.web import Reply

DOCS = Path(__file__).parents[2] / "docs"
BLOG, SITE = "http://blog.example.org/", "http://docs.example.org/"


def run_examples(page, folder, afterwards="", **env):
    examples = re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    assert examples
    script = "\n".join([*examples, afterwards])
    options = {"cwd": folder, "env": os.environ | env, "capture_output": True, "encoding": "utf-8"}
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", script], **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_library_s_examples(web, tmp_path):
    feed = blogs.publish(web, BLOG, "sourdough", extra="<generator>WordPress</generator>")
    web[f"{feed}?paged=2"] = blogs.rss(BLOG, [blogs.post(BLOG, 0)])
    web[SITE] = html("Docs", "guide", "drafts/plan", "prices.csv", "missing")
    web[f"{SITE}guide"], web[f"{SITE}prices.csv"] = html("Guide"), Reply("rye,3", "text/csv")
    printed = run_examples("library.md", tmp_path, FEEDHUNT_PROXY=web.url, FEEDHUNT_HOST_DELAY="0")
    for line in (f"{BLOG}posts/1", "2 pages", "1 older posts", f"True {feed}", f"{SITE}missing HTTP 404"):
        assert line in printed
    assert (tmp_path / "downloads" / "prices.csv").read_text() == "rye,3"


@pytest.mark.parametrize(("page", "package"), [("index.md", "index"), ("spam-model.md", "spamfilter")])
def test_each_part_s_examples_run_without_the_rest(tmp_path, page, package):
    loaded = run_examples(page, tmp_path, "import sys; print(*sys.modules)").splitlines()[-1].split()
    assert {"feedhunt", "index", "spamfilter"} & set(loaded) == {package}


def test_every_public_name_exists_and_is_documented():
    text = (DOCS / "library.md").read_text(encoding="utf-8")
    for name in set(feedhunt.__all__) - {"__version__"}:
        assert getattr(feedhunt, name).__name__ == name
        assert name in text


# What only the commands and pages use, and a program should not rely on.
INTERNAL = {
    "app": {"index", "store", "with_settings"},
    "app.feeds": {"count_by_privacy", "count_failing", "knows"},
    "app.meaning": {"searcher"},
    "app.posts": {"has_own_page", "standings"},
    "app.sites": {"any", "at", "rules_of"},
    "app.sources": {"address", "any", "is_first_run", "start_off"},
    "app.spam.decisions": {"count"},
    "app.spam.tuning": {"has_learned"},
    "app.subject": {"count"},
}


def public_methods(name, service):
    for member in dir(service):
        if member.startswith("_") or member in INTERNAL.get(name, ()):
            continue
        value = getattr(service, member)
        if callable(value):
            yield f"{name}.{member}"
        elif not dataclasses.is_dataclass(value):
            yield from public_methods(f"{name}.{member}", value)


def test_the_page_lists_exactly_the_public_methods(tmp_path):
    text = (DOCS / "library.md").read_text(encoding="utf-8")
    listed = {f"app.{name}" for name in re.findall(r"\b(?:app|Feedhunt)\.(\w+)\(", text)}
    for service, methods in re.findall(r"^\| `(app[\w.]+)` \|(.*)", text, re.MULTILINE):
        listed |= {f"{service}.{name}" for name in re.findall(r"`(\w+)`", methods)}
    with feedhunt.Feedhunt.open(tmp_path) as app:
        assert set(public_methods("app", app)) == listed


@pytest.mark.parametrize("result", [feedhunt.Answer, feedhunt.Hit])
def test_each_field_of_a_search_result_is_documented(result):
    section = (
        (DOCS / "library.md").read_text(encoding="utf-8").partition("## Answers and hits")[2].partition("\n## ")[0]
    )
    assert [field.name for field in dataclasses.fields(result) if f"`{field.name}`" not in section] == []
