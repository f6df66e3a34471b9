import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from spamfilter import Sample, take_sample
from tests.spamfilter.blogs import DAY, NOW, honest_posts, post

POSTS = honest_posts(50)
SAMPLE = take_sample(POSTS)


def test_the_window_holds_the_newest_posts_in_whatever_order_they_come():
    assert len(SAMPLE) == 20
    assert take_sample(POSTS[::-1]) == take_sample(POSTS[:20]) == SAMPLE
    assert Sample().extended(take_sample(POSTS[20:])).extended(take_sample(POSTS[:20])) == SAMPLE


def test_an_archive_does_not_push_out_newer_posts():
    archive = [replace(p, arrived=NOW + DAY) for p in POSTS[30:]]
    assert SAMPLE.extended(take_sample(archive)) == SAMPLE


def test_a_false_date_neither_hides_nor_pins_a_post():
    future = take_sample([post(published=NOW + 999 * DAY)])
    backdated = take_sample([post(published=1, arrived=NOW + DAY, live=True)])
    assert SAMPLE.extended(future).extended(backdated).traces[:2] == backdated.traces + future.traces


def test_posts_delivered_again_are_not_new():
    assert SAMPLE.extended(take_sample([replace(p, arrived=NOW + DAY, live=True) for p in POSTS])) == SAMPLE


def test_fingerprints_are_few_signed_and_blind_to_case_and_punctuation():
    assert 40 <= len(SAMPLE.fingerprints) <= 60
    assert all(-(2**63) <= mark < 2**63 for mark in SAMPLE.fingerprints)
    restyled = [replace(p, text=p.text.upper().replace(" ", "\u00a0").replace("\u00a0A", "—A")) for p in POSTS]
    assert take_sample(restyled).fingerprints == SAMPLE.fingerprints


def test_a_stock_phrase_has_no_fingerprint():
    assert not take_sample([post(text="Welcome to WordPress. This is your first post.")]).fingerprints


def test_a_sample_survives_storage_and_a_trip_to_a_worker():
    assert Sample.from_bytes(SAMPLE.to_bytes()) == pickle.loads(pickle.dumps(SAMPLE)) == SAMPLE


def test_huge_posts_make_a_small_sample():
    huge = post("t" * 10**6, "x" * 10**6, links=[f"http://{n}{'h' * 9999}.example/" for n in range(999)])
    assert len(pickle.dumps(take_sample([huge]))) < 5000


@pytest.mark.parametrize("data", [b"", b"\xff" + SAMPLE.to_bytes()[1:], SAMPLE.to_bytes()[:50]], ids=len)
def test_unreadable_bytes_give_an_empty_sample(data):
    assert Sample.from_bytes(data) == Sample()


def test_another_process_measures_the_same_and_imports_nothing_heavy():
    program = (
        "import sys; from tests.spamfilter.blogs import *;"
        "assert not {'numpy', 'publicsuffixlist', 'feedhunt', 'index'} & set(sys.modules);"
        "sys.stdout.buffer.write(take_sample(honest_posts(50)).to_bytes())"
    )
    root = Path(__file__).parents[2]
    output = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True, cwd=root).stdout
    assert Sample.from_bytes(output) == SAMPLE
