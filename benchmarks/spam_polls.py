"""Follow blogs from poll to poll: do honest ones stay accepted, how soon is a hijack caught, and at what cost?

python benchmarks/spam_polls.py DATA
"""

import argparse
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from spam_data import Example, as_blogs, read_examples, read_feed

from spamfilter import Blog, Post, Sample, Verdict, judge, take_sample

DAY = 86400
FIRST_BATCH = 5


def follow(example: Example, first: Sequence[Post], later: Sequence[Post]) -> Iterator[Verdict]:
    """The verdict after each of the later posts, which come one a poll."""
    sample = take_sample(first)
    for post in later:
        sample = sample.extended(take_sample([replace(post, live=True)]))
        yield judge(Blog(example.url, example.name, sample))


def history(example: Example) -> list[Post]:
    """A blog's last 40 dated posts, oldest first, each arriving when it is dated."""
    dated = [replace(post, arrived=post.published) for post in example.posts if post.published]
    return sorted(dated, key=lambda post: post.arrived)[-40:]


def report_steadiness(honest: Sequence[Example]) -> None:
    histories = [(example, posts) for example in honest if len(posts := history(example)) > FIRST_BATCH]
    runs = [
        [verdict.label == "rejected" for verdict in follow(example, posts[:FIRST_BATCH], posts[FIRST_BATCH:])]
        for example, posts in histories
    ]
    print(
        f"{len(runs)} honest blogs, post by post: {sum(map(any, runs))} are rejected at some time, "
        f"in {sum(map(sum, runs))} of {sum(map(len, runs)):,} verdicts"
    )


def report_hijacks(honest: Sequence[Example], spam: Sequence[Example]) -> None:
    """Append each spam blog's posts to an honest blog, at one a day."""
    victims = [example for example in honest if len(history(example)) >= 10]
    chance = random.Random(0)
    caught = [found for source in spam if (found := _hijack(chance.choice(victims), source, chance))]
    print(
        f"{len(spam)} hijacks: {len(caught)} caught, after a median of {median(count for count, _ in caught)} posts; "
        f"{sum(spared for _, spared in caught)} spare every old post"
    )


def _hijack(victim: Example, source: Example, chance: random.Random) -> tuple[int, bool] | None:
    old = history(victim)
    times = [old[-1].arrived + day * DAY + chance.randrange(DAY // 2) for day in range(1, len(source.posts) + 1)]
    new = [replace(post, published=moment, arrived=moment) for post, moment in zip(source.posts, times, strict=True)]
    for count, verdict in enumerate(follow(victim, old, new), start=1):
        if verdict.label == "rejected":
            return count, verdict.since >= times[0]
    return None


def report_cost(examples: Sequence[Example]) -> None:
    blogs, bodies = as_blogs(examples), [example.feed.read_bytes() for example in examples]
    steps: dict[str, Callable[[], object]] = {
        "parse_feed": lambda: [read_feed(body, "http://blog.test/") for body in bodies],
        "take_sample": lambda: [take_sample(example.posts) for example in examples],
        "judge": lambda: [judge(blog) for blog in blogs],
        "to_bytes and from_bytes": lambda: [Sample.from_bytes(blog.sample.to_bytes()) for blog in blogs],
    }
    for name, step in steps.items():
        print(f"{name}: {_cpu_seconds(step) / len(examples) * 1000:.2f} ms a feed of the sample")
    print(f"a stored sample: {max(len(blog.sample.to_bytes()) for blog in blogs):,} bytes at most")


def _cpu_seconds(work: Callable[[], object]) -> float:
    timings = []
    for _ in range(3):
        start = time.process_time()
        work()
        timings.append(time.process_time() - start)
    return min(timings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="the data folder; see spam_data.py")
    examples = read_examples(parser.parse_args().data)
    honest = [example for example in examples if not example.is_spam]
    report_steadiness(honest)
    report_hijacks(honest, [example for example in examples if example.is_spam])
    report_cost(examples)


if __name__ == "__main__":
    main()
