"""Invented blogs, honest and not. The same seed gives the same posts."""

import random
import zlib
from dataclasses import replace

from spamfilter import Blog, Policy, Post, judge, take_sample

MINUTE, HOUR, DAY = 60, 3600, 86400
NOW = 1_750_000_000
HOME = "https://example.org/"

# Random letters have no wording to speak of.
BY_FORM = Policy(weights={"wording": 0})

LATIN = "abcdefghijklmnopqrstuvwxyz"
# For each script: its letters, the lengths of a word, and what stands between words.
SCRIPTS = {
    "latin": (LATIN, (2, 9), " "),
    "cyrillic": ("абвгдежзиклмнопрстуфхцчшщыэюя", (2, 10), " "),
    "arabic": ("ابتثجحخدذرزسشصضطعغفقكلمنهوي", (2, 7), " "),
    "devanagari": ("कखगचजटडतदनपबमयरलवशसहािीुेों", (2, 7), " "),
    "han": ("".join(map(chr, range(0x4E00, 0x5600))), (2, 2), ""),
    "hangul": ("".join(map(chr, range(0xAC00, 0xB000))), (2, 4), " "),
    "thai": ("กขคงจชดตทนบปพมยรลวสหอะาิีุเแ", (3, 7), ""),
}


def prose(chance, words, script="latin"):
    letters, lengths, space = SCRIPTS[script]
    return space.join("".join(chance.choices(letters, k=chance.randint(*lengths))) for _ in range(words))


def post(title="A title", text="Some text.", published=NOW, links=(), arrived=NOW, live=False):
    return Post(
        title, text, f"{HOME}{zlib.crc32(ascii((title, text, published)).encode())}", published, links, arrived, live
    )


def honest_posts(count=15, gap=5 * DAY, script="latin", seed=0):
    """Newest first: posts of all lengths, at uneven intervals of about `gap`, that link here and there."""
    chance, moment, posts = random.Random(seed), NOW, []
    for _ in range(count):
        moment -= int(gap * chance.uniform(0.4, 1.6))
        text = prose(chance, chance.choice([30, 80, 200, 500]), script)
        links = [f"https://source{chance.randrange(99)}.example/page" for _ in range(chance.randrange(3))]
        posts.append(post(prose(chance, 5, script), text, moment, links))
    return posts


def stuffed_posts(keyword, count=15, gap=7 * HOUR, script="latin", link="https://shop.example/buy", seed=1):
    """Newest first: filler, with a keyword after every few words."""
    chance = random.Random(seed)
    return [
        replace(
            dated,
            title=f"{keyword} {prose(chance, 2, script)}",
            text=" ".join(f"{prose(chance, 9, script)} {keyword}" for _ in range(chance.randint(8, 30))),
            links=[link] if link else [],
        )
        for dated in honest_posts(count, gap, seed=seed)
    ]


def spun_posts(count=15):
    """One article, with synonyms swapped."""
    chance = random.Random(2)
    title = "Quick/Fast/Instant/Easy payday loans for students/nurses/drivers/tenants/veterans/teachers"
    text = (
        "Are you looking/searching/hunting for quick/fast/instant money before your next paycheck/salary? "
        "Our trusted/reliable/friendly lenders approve/accept payday loans within minutes/moments, whatever your "
        "credit history/score/record. Simply/Just complete the short/simple/secure form and receive/get/collect "
        "your cash today/tonight. Thousands/Millions of happy/satisfied customers choose/prefer/trust these "
        "payday loans every month/week/year, so apply/register now and forget/solve your worries/problems."
    )

    def spin(template):
        return " ".join(chance.choice(word.split("/")) for word in template.split())

    return [
        replace(dated, title=spin(title), text=spin(text), links=["https://lender.example/apply"])
        for dated in honest_posts(count, 9 * HOUR)
    ]


def blog(posts, url=HOME, name="A blog", **known):
    return Blog(url, name, take_sample(posts), **known)


def signals(judged):
    return {reason.signal for reason in judge(judged).reasons}


def polled(first, later, **known):
    """The blog after each poll, when `later` (oldest first) arrive one a day after the first batch."""
    sample = take_sample(first)
    for day, new in enumerate(later, start=1):
        moment = NOW + day * DAY + day**2 * 7919 % (9 * HOUR)
        sample = sample.extended(take_sample([replace(new, published=moment, arrived=moment, live=True)]))
        yield Blog(HOME, "A blog", sample, **known)
