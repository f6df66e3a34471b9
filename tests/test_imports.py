import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent
# From the bottom up. A module may import its own package and what stands before it.
ORDER = [
    "seeds", "spamfilter", "index",
    *(f"feedhunt.{name}" for name in (
        "version", "errors", "times", "urls", "domains", "files", "plain", "logs", "progress", "settings", "config",
        "feeds", "fetch", "privacy", "discovery", "links", "store", "locks", "indexing", "meaning",
        "naming", "subject", "crawl", "search", "stories", "sources", "moderation", "sites", "alerts", "admin", "app",
        "web", "assistants", "demo", "cli", "__init__", "__main__",
    )),
]  # fmt: skip
STANDALONE = ("seeds", "spamfilter", "index")
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for top in ("feedhunt", *STANDALONE)
    for path in (ROOT / top).rglob("*.py")
}


def layer_of(module):
    top, *rest = module.split(".")
    return f"feedhunt.{rest[0]}" if top == "feedhunt" and rest else top


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    wrong = []
    for path in (path for top in ("feedhunt", *STANDALONE) for path in (ROOT / top).rglob("*.py")):
        own = layer_of(".".join(path.relative_to(ROOT).with_suffix("").parts))
        allowed = [own] if own in STANDALONE else ORDER[: ORDER.index(own) + 1]
        ours = (name for name in imports_of(path) if name.partition(".")[0] in ("feedhunt", *STANDALONE))
        wrong += [f"{path.relative_to(ROOT)} imports {name}" for name in ours if layer_of(name) not in allowed]
    assert wrong == []


def module_of(name):
    """The module that an imported name is, or is in."""
    while name not in MODULES and name:
        name = name.rpartition(".")[0]
    return name


def test_there_is_no_cycle_even_among_lazy_and_typing_imports():
    graph = {name: set(map(module_of, imports_of(path))) - {name, ""} for name, path in MODULES.items()}
    TopologicalSorter(graph).prepare()
    assert "feedhunt.app" in graph["feedhunt.cli.common"]


def test_only_the_store_builds_sql():
    outside = {name: path for name, path in MODULES.items() if layer_of(name) != "feedhunt.store"}
    is_sql = re.compile(r"sqlalchemy\.(?!Connection$)|psycopg|feedhunt\.store\.(\w*tables|direct)\b").match
    runs_sql = re.compile(r"sqlite3\.connect|connection\.(exec|scalar)|\bIS_[A-Z_]+ [&|]").search
    assert [
        (name, imported) for name, path in outside.items() for imported in imports_of(path) if is_sql(imported)
    ] == []
    assert [name for name, path in outside.items() if runs_sql(path.read_text("utf-8"))] == []


def test_a_search_loads_nothing_of_the_crawler_or_the_cluster(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "feedhunt", "--data", tmp_path, "search", "x"]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in trace.splitlines()}
    assert "sqlalchemy" in loaded
    assert not loaded & {"requests", "feedparser", "bs4", "langdetect", "starlette", "psycopg", "opensearchpy", "rich"}
