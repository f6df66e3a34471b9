"""Finds the words that a period's posts use more than earlier posts did. No I/O."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from feedhunt.stories.independence import independent
from feedhunt.stories.posts import Post, habits
from feedhunt.stories.terms import Term, is_dense

FEWEST_BLOGS = 3
_BY_CHANCE = 400  # among each so many posts, one more blog uses any common word by chance
_POSTS_A_BLOG = 3  # that count for one word
_LEAST_RISE = 2.5
_LEAST_SURPRISE = 2.0
_NAME = 2.0  # what a name's surprise is multiplied by
_TOGETHER = 0.6  # the share of a word's posts in which another stands beside it, if the two are a phrase
_SAME_POSTS = 0.6  # the share of a word's posts that an earlier word has too, if it is on the same subject
_LONGEST_PHRASE, _LONGEST_DENSE = 4, 8
_COMPANIONS = 4
_CANDIDATES = 300


@dataclass(frozen=True)
class RisingWord:
    word: str  # or a short phrase
    blogs: int
    posts: int  # of those that were read
    share: float  # of the period's posts
    earlier_share: float


def rising(posts: Sequence[Post], earlier: Sequence[Post], limit: int) -> list[tuple[RisingWord, list[Post]]]:
    """The words, most surprising first, each with the posts that hold it. Each language is compared with itself."""
    usual = habits([*posts, *earlier])
    holders, earlier_holders = (_holders(each, usual) for each in (posts, earlier))
    sizes, earlier_sizes = (Counter(post.language for post in each) for each in (posts, earlier))
    surprises = {}
    for key, held in holders.items():
        if len(held) >= FEWEST_BLOGS and len({post.owner for post in held}) >= FEWEST_BLOGS:
            languages = {post.language for post in held}
            ratio = sum(sizes[each] for each in languages) / (sum(earlier_sizes[each] for each in languages) + 1)
            count, expected = _count(held), (_count(earlier_holders.get(key, ())) + 0.5) * ratio
            if count >= _LEAST_RISE * expected:
                surprises[key] = count * math.log(count / expected) - count + expected
    best = sorted(surprises, key=lambda key: (-surprises[key], key))[:_CANDIDATES]
    best = [key for key in best if surprises[key] >= _LEAST_SURPRISE]
    # Common words also rise when the mix of blogs changes, so names and words with one subject go first.
    shares = {key: len(held) / len(posts) for key, held in holders.items()}
    for key in best:
        surprises[key] *= (_NAME if _is_name(key, holders[key]) else 1) * (0.1 + _focus(key, holders[key], shares)) ** 2
    best.sort(key=lambda key: -surprises[key])
    found: list[tuple[RisingWord, list[Post]]] = []
    used: set[str] = set()
    for key in best:
        held = holders[key]
        if len(found) == limit:
            break
        is_repeat = key in used or (len(key) > 4 and key[:5] in {other[:5] for other in used})  # Russia and Russian
        if is_repeat or any(len(set(held).intersection(other)) >= _SAME_POSTS * len(held) for _, other in found):
            continue
        fewest = FEWEST_BLOGS + (0 if _is_name(key, held) else len(posts) // _BY_CHANCE)
        if (blogs := len(independent(held))) >= fewest:
            phrase = _phrase(key, held)
            used.update(term.key for term in phrase)
            before = len(earlier_holders.get(key, ())) / len(earlier)
            found.append(
                (RisingWord(_written(phrase), blogs, len(held), round(shares[key], 5), round(before, 5)), held)
            )
    return found


def _holders(posts: Sequence[Post], usual: dict[int, set[str]]) -> dict[str, list[Post]]:
    holders = defaultdict(list)
    for post in posts:
        for key in post.keys - usual[post.feed_id]:
            holders[key].append(post)
    return holders


def _count(posts: Sequence[Post]) -> int:
    return sum(min(count, _POSTS_A_BLOG) for count in Counter(post.owner for post in posts).values())


def _uses(key: str, posts: Sequence[Post]) -> Iterator[tuple[Post, Sequence[Term | None], int]]:
    """Each place where a term stands."""
    for post in posts:
        for part in (post.text_pieces, post.title_pieces):
            yield from ((post, part, at) for at, term in enumerate(part) if term and term.key == key)


def _is_name(key: str, posts: Sequence[Post]) -> bool:
    return all((term := part[at]) and term.is_capitalised for _, part, at in _uses(key, posts))


def _focus(key: str, posts: Sequence[Post], shares: Mapping[str, float]) -> float:
    """How far the posts that hold a term share further terms, from 0 to 1."""
    others = Counter(chain.from_iterable(post.keys for post in posts))
    del others[key]
    excess = ((count - 1) / len(posts) - shares.get(other, 1) for other, count in others.most_common(_COMPANIONS))
    return max(sum(excess), 0) / _COMPANIONS


def _phrase(key: str, posts: Sequence[Post]) -> list[Term]:
    """The term with those that usually stand beside it, in their commonest spelling."""
    spans = [(post, part, at, at + 1) for post, part, at in _uses(key, posts)]
    is_name = _is_name(key, posts)
    for _ in range((_LONGEST_DENSE if is_dense(key) else _LONGEST_PHRASE) - 1):
        longer = defaultdict(list)
        for post, part, start, end in spans:
            if start and (term := part[start - 1]) and term.is_capitalised >= is_name:
                longer[term.key, "before"].append((post, part, start - 1, end))
            if end < len(part) and (term := part[end]) and term.is_capitalised >= is_name:
                longer[term.key, "after"].append((post, part, start, end + 1))
        commonest = max(longer.values(), key=lambda each: len({span[0] for span in each}), default=[])
        if len({span[0] for span in commonest}) < _TOGETHER * len(posts):
            break
        spans = commonest
    spellings = Counter(tuple(filter(None, part[start:end])) for _, part, start, end in spans)
    return list(spellings.most_common(1)[0][0])


def _written(phrase: Sequence[Term]) -> str:
    """The terms of a run of characters overlap, each adding one."""
    text, previous = "", ""
    for term in phrase:
        overlaps = is_dense(term.written) and previous[1:] == term.written[:-1]
        text += term.written[-1] if overlaps else f" {term.written}"
        previous = term.written
    return text.strip()
