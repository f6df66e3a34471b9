"""The embedded index, as a user of Whoosh alone reads it."""

import random
import subprocess
import sys

import pytest
from whoosh import query as stock
from whoosh.index import open_dir
from whoosh.qparser import QueryParser

from tests.index.shelf import Shelf, post

WORDS = [
    *("apple", "Apples", "running", "runs", "the", "Haus", "Häuser", "crème", "creme", "Wi-Fi", "wifi", "O’Keeffe"),
    *(
        "okeeffe",
        "v3.12",
        "3.12",
        "C++",
        "#SeaOtter",
        "otter",
        "猫",
        "猫猫",
        "リンゴ",
        "りんご",
        "Python猫",
        "בירושלים",
    ),
    *("ירושלים", "коробки", "коробка", "достопримечательности", "aдостопримечательности"),
]
LANGUAGES = ["en", "de", "ru", "und"]


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "index")


def found(searcher, query):
    return {hit["id"] for hit in searcher.search(query, limit=None)}


@pytest.mark.parametrize("seed", range(2))
def test_a_stock_parser_and_searcher_find_what_feedhunt_does(shelf, seed):
    chance = random.Random(seed)

    def text(most):
        return " ".join(chance.choices(WORDS, k=chance.randint(1, most)))

    def clause():
        word = chance.choice(WORDS)
        prefix = chance.choice(["App*", "crè*", "кор*"])
        return chance.choice([word, word, f'"{text(2)}"', prefix, f"lang:{chance.choice([*LANGUAGES, 'DE-at'])}"])

    for _ in range(6):
        ids = chance.sample(range(120), 25)
        batch = [post(id, text(9), text(2), tags=(text(1),), language=chance.choice(LANGUAGES)) for id in ids]
        shelf.add(*batch, deleted=chance.sample(range(120), 3))
    index = open_dir(str(shelf.path))
    parser, totals = QueryParser("word", index.schema), set()
    with index.searcher() as searcher:
        for _ in range(150):
            typed = chance.choice(["{}", "{} {}", "{} OR {}", "{} NOT {}"]).format(clause(), clause())
            expected = shelf.found(typed)
            assert found(searcher, parser.parse(typed)) == expected, typed
            totals.add(len(expected))
    assert len(totals) > 20


def test_stock_query_objects_read_each_field(shelf):
    shelf.add(post(1, "red apples"), post(2, "apples, red apples and pears"), post(3, "red apples"))
    shelf.add(post(4, "apples red", language="de"), post(5, "pears"), deleted=[3])
    shelf.add(*(post(id, "filler") for id in range(6, 9)))
    with open_dir(str(shelf.path)).searcher() as searcher:
        assert searcher.doc_count() == 7
        assert list(searcher.lexicon("lang")) == [b"de", b"en"]
        assert found(searcher, stock.Term("word", "apples")) == {1, 2, 4}
        assert found(searcher, stock.Term("stem", "en:appl")) == {1, 2}
        assert found(searcher, stock.Phrase("word", ["red", "apples"])) == {1, 2}
        assert found(searcher, stock.And([stock.Prefix("word", "app"), stock.Term("label", "lang:de")])) == {4}
        assert found(searcher, stock.FuzzyTerm("word", "peers")) == {2, 5}
        assert searcher.search(stock.Term("word", "pears"), limit=1)[0]["id"] == 5


READER = """
import sys
from whoosh.index import open_dir
with open_dir(sys.argv[1]).searcher() as searcher:
    print([hit["id"] for hit in searcher.find("word", "pear lang:en", limit=1)])
"""


def test_a_program_that_imports_only_whoosh_gets_the_best_hit(shelf):
    shelf.add(post(1, "pears and other fruit"), post(2, "pears"), post(3, "pear", language="de"))
    assert subprocess.check_output([sys.executable, "-c", READER, shelf.path], text=True) == "[2]\n"
