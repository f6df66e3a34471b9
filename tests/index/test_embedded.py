import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest

from index import IndexDamaged, Request, Standing, WhooshIndex
from index.embedded import blocks, catalog, collector, draft, merging
from index.embedded.matcher import Matcher
from index.parser import parse
from index.query import Phrase, Word
from index.ranking import LEAD
from index.retrieval import Retrieval
from tests.index.shelf import Shelf, post


@pytest.fixture
def shelf(tmp_path):
    return Shelf(tmp_path / "index")


def segments(shelf):
    return sorted(shelf.path.glob("*.arrays"))


def test_a_missing_index_has_no_stamp_and_an_empty_one_has(shelf):
    assert shelf.index.stamp() is None
    shelf.index.rebuild([], "empty")
    assert (shelf.index.stamp(), shelf.index.count(), shelf.index.ids()) == ("empty", 0, [])
    assert shelf.search('a "b c" d* after:7d', facets=True).total == 0


def test_words_of_every_length_are_found_whole_and_by_prefix(shelf):
    words = ["x" + "ab"[size % 3 == 0] * size for size in range(6, 34)]
    for id, word in enumerate(words):
        shelf.add(post(id, word))
    for id, word in enumerate(words):
        assert shelf.found(f'"{word}"') == {id}
        assert shelf.found(f"{word[:20]}*") == {n for n, other in enumerate(words) if other.startswith(word[:20])}


def test_small_commits_are_merged_and_deleted_posts_free_their_space(shelf):
    for id in range(40):
        shelf.add(post(id, f"common word{id}"))
    assert len(segments(shelf)) < merging.FAN_IN
    shelf.add(deleted=range(40))
    assert segments(shelf) == []


def test_large_batches_and_merges_go_in_portions(shelf, monkeypatch):
    monkeypatch.setattr(draft, "_PORTION_CHARACTERS", 2000)
    monkeypatch.setattr(merging, "_BLOCK_POSTINGS", 7)
    monkeypatch.setattr(merging, "_MAX_BYTES", 60_000)
    shelf.add(*(post(id % 150, f"common word{id}") for id in range(200)))
    assert max(path.stat().st_size for path in segments(shelf)) <= 60_000
    assert shelf.found("common") == set(range(150))
    assert (shelf.found('"common word160"'), shelf.found("word10")) == ({10}, set())


def overwrite_middle(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"\xff" * 40)
    os.utime(path, (1, 1))


def alter_stamp(path):
    data = path.read_bytes()
    at = data.rindex(b"stamp")
    path.write_bytes(data[:at] + b"stump" + data[at + 5 :])
    os.utime(path, (1, 1))


DAMAGE = {
    "segment cut": lambda shelf: os.truncate(segments(shelf)[0], 100),
    "segment emptied": lambda shelf: os.truncate(segments(shelf)[0], 0),
    "segment gone": lambda shelf: segments(shelf)[0].unlink(),
    "segment overwritten": lambda shelf: overwrite_middle(segments(shelf)[0]),
    "toc cut": lambda shelf: os.truncate(next(shelf.path.glob("*.toc")), 30),
    "toc garbled": lambda shelf: next(shelf.path.glob("*.toc")).write_bytes(b"garbage" * 50),
    "toc altered": lambda shelf: alter_stamp(next(shelf.path.glob("*.toc"))),
    "folder gone": lambda shelf: shutil.rmtree(shelf.path),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_is_noticed_and_a_rebuild_mends_it(shelf, damage):
    shelf.add(post(1, "otter"))
    assert shelf.found("otter") == {1}
    DAMAGE[damage](shelf)
    assert shelf.index.stamp() is WhooshIndex(shelf.path).stamp() is None
    with pytest.raises(IndexDamaged):
        shelf.search("otter")
    with pytest.raises(IndexDamaged):
        shelf.add(post(2, "otter"))
    shelf.index.rebuild([list(shelf.documents.values())], "mended")
    assert (shelf.index.stamp(), shelf.found("otter")) == ("mended", {1})


def test_an_index_of_another_format_is_outdated(shelf, monkeypatch):
    shelf.add(post(1, "otter"))
    monkeypatch.setattr(catalog, "FORMAT", "next")
    assert WhooshIndex(shelf.path).stamp() is None


def test_a_copied_index_works(shelf, tmp_path):
    shelf.add(post(1, "otter"))
    shutil.copytree(shelf.path, tmp_path / "copy", copy_function=shutil.copy)
    assert WhooshIndex(tmp_path / "copy").ids() == [1]


def test_a_failed_rebuild_leaves_the_old_index(shelf, monkeypatch):
    monkeypatch.setattr(draft, "_PORTION_CHARACTERS", 1)
    shelf.add(post(1, "otter"))
    before = segments(shelf)

    def batches():
        yield [post(2, "otter")]
        assert shelf.found("otter") == {1}
        raise OSError("the store went away")

    with pytest.raises(OSError, match="went away"):
        shelf.index.rebuild(batches(), "new")
    assert (shelf.index.stamp(), segments(shelf)) == ("stamp", before)


WRITER = """
import itertools, sys
from index import Document, WhooshIndex
index = WhooshIndex(sys.argv[1])
for n in itertools.count(1):
    index.apply([Document(id, id, "", "", f"otter n{n}") for id in (0, n)], (), str(n))
    print(n, flush=True)
"""


def test_searches_see_whole_commits_of_another_process_and_survive_its_death(shelf):
    def search(_):
        results = shelf.search("otter", limit=0, facets=True)
        assert set(results.blogs) == set(range(results.total))
        return results.total

    with subprocess.Popen([sys.executable, "-c", WRITER, shelf.path], stdout=subprocess.PIPE) as writer:
        try:
            with ThreadPoolExecutor(4) as pool:
                while (committed := int(writer.stdout.readline())) < 40:
                    assert min(pool.map(search, range(8))) > committed
        finally:
            writer.kill()
    assert shelf.index.count() == int(shelf.index.stamp()) + 1
    leftovers = [shelf.path / "MAIN_0123.arrays", shelf.path / "_MAIN_999.toc.1700000000.5"]
    for path in leftovers:
        path.write_bytes(b"half written")
    shelf.add(post(10_000, "otter"))
    assert not any(path.exists() for path in leftovers)
    assert len(list(shelf.path.glob("*.toc*"))) == 1


@pytest.mark.parametrize("in_one_call", [False, blocks._IN_ONE_CALL])
def test_compressed_postings_of_every_density_survive_merges_and_deletions(shelf, monkeypatch, in_one_call):
    monkeypatch.setattr(blocks, "_IN_ONE_CALL", in_one_call)
    monkeypatch.setattr(merging, "_BLOCK_POSTINGS", 5000)
    chance = random.Random(1)
    # How many posts have each word, and how often at most: rows of 2, 4 and 8 bits, and spans long and short.
    odds = {"once": (0.6, 1), "some": (0.9, 12), "many": (1, 40), "few": (0.1, 3), "rare": (0.002, 2)}
    texts = {}
    for id in range(2400):
        words = [word for word, (share, most) in odds.items() if chance.random() < share for _ in range(most)]
        words = [word for word in words if chance.random() < 0.7] + ["once"] * 20 * (id % 97 == 0)
        texts[id] = [*chance.sample(words, len(words)), *(f"w{id}x{n}" for n in range(30))]
    for start in range(0, 2400, 600):
        deleted = [id for id in range(max(start - 600, 0), start) if id % 5 == 0]
        shelf.add(*(post(id, " ".join(texts[id]), title="") for id in range(start, start + 600)), deleted=deleted)
    assert len(segments(shelf)) == 1
    snapshot = shelf.index._snapshot()
    kept = [texts[id] for id in snapshot.column("id").tolist()]
    assert len(kept) == 2400 - 360
    for word in [*odds, "w1x0", "w2399x29"]:
        assert Matcher(snapshot).counts(Word(word)).tolist() == [text.count(word) for text in kept]
    for pair in [("many", "some"), ("rare", "many"), ("many", "few"), ("many", "w7x0")]:
        assert Matcher(snapshot).counts(Phrase(pair)).tolist() == [list(pairwise(text)).count(pair) for text in kept]
    docs = np.array(sorted(chance.sample(range(len(kept)), 50)))
    for word, found in Matcher(snapshot).word_positions(list(odds), docs).items():
        places = [(row, at) for row, doc in enumerate(docs) for at, each in enumerate(kept[doc], 1) if each == word]
        assert [divmod(each, 2**32) for each in found.tolist()] == places


def test_leads_are_read_as_they_were_written():
    leads = np.random.default_rng(0).integers(2**16, size=(257, LEAD), dtype=np.uint16)
    leads[np.arange(LEAD) < np.arange(257)[:, None]] = 0
    leads[1], leads[2, -9:] = 2**16 - 1, 256
    leads.sort()
    assert (blocks.decode_leads(blocks.encode_leads(leads)) == leads).all()


def test_ruling_out_matches_unscored_changes_no_result(shelf, monkeypatch):
    chance, now, words = random.Random(2), 1_700_000_000, ["otter", "seal", "kelp", "tide", "rock"]
    shelf.add(
        *(
            post(
                id,
                " ".join(chance.choices(words, (9, 5, 3, 1, 20), k=chance.randint(1, 60))),
                title=chance.choice([*words, *"abcdef"]),
                blog=int(40 * chance.random() ** 4),
                published=now - int(9000 ** chance.random()) * 86_400,
            )
            for id in range(1500)
        )
    )
    standing = Standing(hidden=frozenset({3}), suspect=frozenset({1}), inlinks={0: 50, 7: 2})
    requests = [
        Request(query, now=now, **options)
        for query in ("otter", "tide", "otter seal", "kelp OR tide", '"otter rock"', "seal -tide")
        for options in ({}, {"rerank": False}, {"sort": "newest"}, {"offset": 60})
    ]

    def answers():
        return [Retrieval(shelf.index.searcher(standing), parse(each.query), each).results() for each in requests]

    expected, sizes, keys = answers(), [], collector.Matches._keys
    monkeypatch.setattr(collector, "_MANY", 0)
    monkeypatch.setattr(collector, "_SAMPLE", 30)
    monkeypatch.setattr(collector.Matches, "_keys", lambda self, docs: sizes.append(len(docs)) or keys(self, docs))
    assert answers() == expected
    assert max(sizes[:2]) < expected[0].total / 2
