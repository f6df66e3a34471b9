import re
from pathlib import Path

from index.filters import FILTERS

DOCS = Path(__file__).parents[2] / "docs"


def test_the_library_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (DOCS / "index.md").read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    exec("".join(examples), names)
    assert names["index"].stamp() == "first"


def test_every_filter_is_documented():
    page = (DOCS / "search.md").read_text(encoding="utf-8")
    assert [name for name in FILTERS if f"`{name}:" not in page] == []
