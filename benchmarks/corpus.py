"""A seeded generator of posts with the statistics of real blog text.

Word frequencies follow Zipf's law over a large vocabulary, headed by real English words and continued by
invented ones that inflect. Each post dwells on a subject, so its rarer words repeat; some word pairs go together;
lengths vary widely round 480 words; a few blogs write much and most little; 1 post in 100 is syndicated.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from random import Random

import numpy as np

from index import Document

COMMON_WORDS = """the to of and a in i is that it for you on with this was as be are have but we not at my or from by an
so can if they all one will about more there what some when out up like just has your time which do their would
new me also how people no get other were had our been into than them only then now first use way make very well
because even most after work good here over much see know think year these day really could back many two any
where need want still go us something same great through those last before being did while little life world
things going long should made find right few each around down take too own off different better next part
home look why never again another might since between every lot best code data book week post place
water story game music school city house family garden system power market history""".split()  # noqa: SIM905
LANGUAGES = {"en": 0.8, "de": 0.08, "fr": 0.06, "es": 0.06}
FIRST_DATE = 1_500_000_000
SECONDS_A_POST = 250
BLOGS = 20_000

_BLOCK = 100
_VOCABULARY = 600_000
_SUBJECTS, _WORDS_A_SUBJECT = 5000, 60
_ENDINGS = ("", "s", "ed", "ing", "ly")
_SYLLABLES = [start + vowel for start in [*"bcdfghklmnprstvw", "st", "tr", "ch", "pl"] for vowel in "aeiou"]
# A word is written in one of these styles, with these odds.
_STYLES = {"{}": 0.83, "{},": 0.055, "{}.": 0.045, "{}.\n": 0.008, "{}’s": 0.004, "({})": 0.003, "^": 0.055}


@cache
def vocabulary() -> list[str]:
    """Every word, commonest first."""
    random = np.random.default_rng(0)
    syllables = random.integers(len(_SYLLABLES), size=(_VOCABULARY, 4)).tolist()
    ranked = []
    for rank, numbers in enumerate(syllables[: _VOCABULARY * 6 // 10]):
        root = "".join(_SYLLABLES[n] for n in numbers[: 2 + (rank > 1500) + (rank % 4 == 0)]) + "ndkrmt"[rank % 6]
        ranked += [((rank + 1) * (1 + 2.5 * n), root + ending) for n, ending in enumerate(_ENDINGS[: 1 + rank % 5])]
    return list(dict.fromkeys([*COMMON_WORDS, *(word for _, word in sorted(ranked))]))[:_VOCABULARY]


@cache
def _odds() -> np.ndarray:
    """Cumulative odds of each word: Zipf's law, falling faster among rare words, as in English."""
    ranks = np.arange(1, _VOCABULARY + 1)
    odds = np.cumsum(1 / (ranks + 1.0) / (1 + ranks / 8000) ** 0.9)
    return odds / odds[-1]


@cache
def _tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words as an array; each subject's words; the word that tends to follow each word."""
    random = np.random.default_rng(1)
    subjects = _odds().searchsorted(random.uniform(_odds()[150], 1, (_SUBJECTS, _WORDS_A_SUBJECT)))
    return np.array(vocabulary(), object), subjects, _odds().searchsorted(random.random(_VOCABULARY))


def partner(word: str) -> str:
    """The word that most often follows `word`, which makes a phrase worth searching for."""
    words, _, partners = _tables()
    return str(words[partners[vocabulary().index(word)]])


def posts(count: int, seed: int = 0) -> Iterator[Document]:
    """Posts with ids from 0, in order of time. A shorter run is the beginning of a longer one."""
    for number in range(count):
        yield post(number, seed)


def batches(count: int, size: int, seed: int = 0) -> Iterator[list[Document]]:
    for start in range(0, count, size):
        yield [post(number, seed) for number in range(start, min(start + size, count))]


def post(number: int, seed: int = 0) -> Document:
    return _block(number // _BLOCK, seed)[number % _BLOCK]


def links_of(number: int) -> tuple[str, ...]:
    """What a post links to: pages of lasting fame, the news of its day, and pages that nobody else cites."""
    chance, day = Random(number), number * SECONDS_A_POST // 86_400
    kinds = (
        lambda: f"https://reference.example/wiki/{int(100_000 ** chance.random())}",
        lambda: f"https://news{(story := int(300 ** chance.random())) % 20}.example/{day}/{story}",
        lambda: f"https://site{chance.randrange(200_000)}.example/{chance.getrandbits(40):x}",
    )
    return tuple({kind(): None for kind in chance.choices(kinds, (2, 1, 7), k=int(chance.expovariate(1 / 4)))})


@lru_cache(maxsize=4)
def _block(block: int, seed: int) -> list[Document]:
    random = np.random.default_rng((seed, block))
    blogs = (BLOGS * random.random(_BLOCK) ** 2.5).astype(int)
    lengths = np.clip(random.lognormal(5.85, 0.8, _BLOCK), 20, 8000).astype(int)
    ranks = _draw_words(random, (blogs * 7 + random.integers(4, size=_BLOCK)).repeat(lengths) % _SUBJECTS)
    plain = _tables()[0][ranks]
    written, styles = plain.copy(), random.choice(len(_STYLES), len(ranks), p=list(_STYLES.values()))
    for n, style in list(enumerate(_STYLES))[1:]:
        written[styles == n] = list(map(str.capitalize if style == "^" else style.format, plain[styles == n]))
    languages = [language for language, share in LANGUAGES.items() for _ in range(round(share * 50))]
    documents = []
    for n, (blog, end, length) in enumerate(zip(blogs.tolist(), lengths.cumsum().tolist(), lengths, strict=True)):
        number, title = block * _BLOCK + n, plain[end - 4 - n % 6 : end].tolist()
        date = FIRST_DATE + number * SECONDS_A_POST
        document = Document(
            id=number,
            blog=blog,
            url=f"https://blog{blog}.example/posts/{'-'.join(title)}-{number}",
            title=" ".join(title).capitalize(),
            text=" ".join(written[end - length : end].tolist()),
            language=languages[blog * 13 % len(languages)],
            published=date - int(random.exponential(86_400)),
            seen=date,
            author=f"Writer {vocabulary()[1000 + blog]}",
            tags=tuple(title[: n % 3]),
        )
        documents.append(document)
    documents[-1] = replace(documents[0], id=documents[-1].id, blog=BLOGS + block % 20, own_site=False)
    return documents


def _draw_words(random: np.random.Generator, subjects: np.ndarray) -> np.ndarray:
    _, subject_words, partners = _tables()
    ranks = _odds().searchsorted(random.random(len(subjects)))
    on_subject = (random.random(len(ranks)) < 0.15).nonzero()[0]
    choices = (_WORDS_A_SUBJECT * random.random(len(on_subject)) ** 2.5).astype(int)
    ranks[on_subject] = subject_words[subjects[on_subject], choices]
    paired = (random.random(len(ranks) - 1) < 0.08).nonzero()[0]
    ranks[paired + 1] = partners[ranks[paired]]
    return ranks
