"""How well the main text of a page is found, beside trafilatura. The blog's own feed says what the text is.

    python benchmarks/site_text.py FOLDER

FOLDER holds a folder of published files for each host. Posts whose feed gives their full text are compared by words.
"""

import re
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from statistics import mean
from urllib.parse import unquote, urlsplit

import trafilatura

from feedhunt import files
from feedhunt.discovery.article import read_article
from feedhunt.errors import ParseError
from feedhunt.feeds import parse_feed
from feedhunt.fetch.response import Response

LEAST_CHARACTERS = 900
EXTRACTORS = {
    "feedhunt": lambda body: read_article(Response("http://blog.example/", 200, {}, body)),
    "trafilatura, fast": lambda body: trafilatura.extract(files.decode(body), fast=True, include_comments=False) or "",
}


def full_texts(folder: Path) -> dict[Path, str]:
    texts = {}
    for host in folder.iterdir():
        for path in sorted(host.rglob("*.xml")):
            with suppress(ParseError):
                for post in parse_feed(path.read_bytes(), f"http://{host.name}/", "", int(time.time())).posts:
                    page = host / unquote(urlsplit(post.url).path).lstrip("/")
                    page = page / "index.html" if page.is_dir() else page
                    if page.is_file() and not post.is_teaser and len(post.text) > LEAST_CHARACTERS:
                        texts[page] = post.text
    return texts


def words(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))


def main(folder: Path) -> None:
    pages = [(path.read_bytes(), words(text)) for path, text in full_texts(folder).items()]
    print(f"{len(pages)} posts\n| | recall | precision | CPU ms a page |\n|---|---|---|---|")
    for name, extract in EXTRACTORS.items():
        started = time.process_time()
        texts = [extract(body) for body, _ in pages]
        milliseconds = 1000 * (time.process_time() - started) / len(pages)
        pairs = [(words(text), true) for text, (_, true) in zip(texts, pages, strict=True)]
        recall = mean((found & true).total() / true.total() for found, true in pairs)
        precision = mean((found & true).total() / max(found.total(), 1) for found, true in pairs)
        print(f"| {name} | {recall:.1%} | {precision:.1%} | {milliseconds:.1f} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
