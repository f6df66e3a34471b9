"""What every engine must do with writes."""

import pytest

from tests.index.shelf import post


def test_applying_twice_changes_nothing_and_the_last_version_stands(shelf):
    for _ in range(2):
        shelf.add(post(1, "old"), post(2, "other"), post(1, "new"), deleted=[9])
    assert (shelf.found("old"), shelf.found("new"), shelf.index.count()) == (set(), {1}, 2)


def test_odd_documents_are_indexed(shelf):
    odd = post(2**62, "a\0b \ud800 " + "x" * 100_000, "\ud800", url="http://[bad", language="", published=-(10**11))
    shelf.add(odd, post(2, "a" + "\u0301\u0316" * 200_000, url=""), post(3, "filler " * 70_000 + "the very end"))
    assert shelf.search("", facets=True).total == 3
    assert len(shelf.search("xx*").hits[0].snippet) < 1000
    assert (shelf.found('"a b"'), shelf.found('"very end"')) == ({2**62}, {3})


def test_a_rebuild_replaces_everything_and_searches_go_on_meanwhile(shelf):
    shelf.add(post(1, "otter"))

    def batches(ending):
        yield [post(2, "otter")]
        assert shelf.found("otter") == {1}
        yield from ending()

    def fail():
        raise OSError("the store went away")

    with pytest.raises(OSError, match="went away"):
        shelf.index.rebuild(batches(fail), "failed")
    assert (shelf.index.stamp(), shelf.index.ids()) == ("stamp", [1])
    shelf.index.rebuild(batches(list), "new")
    assert (shelf.index.stamp(), shelf.index.ids()) == ("new", [2])


def test_the_longest_and_deepest_queries_are_answered(shelf):
    words = [f"wörd{n}s" for n in range(300)]
    shelf.add(*(post(n, " ".join(words), code, language=code) for n, code in enumerate(["en", "de", "fr", "fi", "tr"])))
    nested = "-(a OR " * 20 + "b" + " c)" * 20
    assert len(shelf.found(" ".join(words))) == len(shelf.found(" ".join(words), any_word=True)) == 5
    assert len(shelf.found(nested)) + len(shelf.found(nested[1:])) == 5


def test_results_can_be_paged_to_the_end_of_many(shelf):
    shelf.add(*(post(id, "otter", seen=id) for id in range(10_050)))
    assert shelf.ranked("otter", sort="newest", offset=10_047) == [2, 1, 0]
    assert len(set(shelf.ranked("otter", limit=10_000) + shelf.ranked("otter", limit=100, offset=10_000))) == 10_050
