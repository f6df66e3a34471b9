"""Invented news, and blogs that report it."""

import random
import time
from email.utils import formatdate

from tests.support.blogs import rss

HOUR, DAY = 3600, 86_400
NOW = time.time()
BRIDGE = [
    ("Karsten Bridge closes after a barge strikes it", "A gravel barge hit a pier of Karsten Bridge at dawn."),
    ("Barge hits Karsten Bridge", "Commuters face weeks of detours, as engineers inspect the cracked pier."),
    ("Why Karsten Bridge is shut", "The harbour master says that the barge lost its steering near the pier."),
    ("Karsten Bridge: the barge captain speaks", "Fog hid the pier until it was too late, she told investigators."),
]
POET = [
    ("Poet Ilse Marwick dies at 91", "Marwick wrote eleven collections of poetry about the salt marshes."),
    ("Remembering Ilse Marwick", "The poet, who has died, taught a generation to listen to the marshes."),
    ("Ilse Marwick, poet of the marshes", "Her last poems were dictated to her grandson."),
]


def chatter(seed, words=25):
    """Words that no other post has."""
    chance = random.Random(seed)
    syllables = [start + vowel for start in "bdfgklmnprstv" for vowel in "aeiou"]
    return " ".join("".join(chance.choices(syllables, k=4)) + "x" for _ in range(words)).capitalize() + "."


def item(home, title, text, age=HOUR, link=""):
    link = link or f"{home}{random.Random(title + text).randrange(10**9)}"
    return {"title": title, "link": link, "guid": link, "pubDate": formatdate(NOW - age), "description": text}


def aside(home, number, text="", age=None):
    """A post about nothing that any other is about."""
    age = 2 * HOUR + number * 7 * HOUR if age is None else age
    return item(home, chatter(f"title {home}{number}", 4), f"{chatter(f'{home}{number}')} {text}", age)


def blog(web, home, *reports, asides=2, age=HOUR, footer="", more=()):
    """Publishes a feed of these titles and texts, among other posts. Returns its URL."""
    items = [item(home, title, f"{text} {footer}", age) for title, text in reports]
    items += [aside(home, number, footer) for number in range(asides)]
    web[f"{home}feed.xml"] = rss(home, [*items, *more], title=home.split("/")[2])
    return f"{home}feed.xml"


def crawl(app, *feeds):
    app.sources.add(*feeds, depth=0)
    app.crawl()


def two_stories(app, web):
    """Four blogs report the bridge, and three of them the poet. Returns their feeds."""
    feeds = [blog(web, f"http://paper{n}.test/", BRIDGE[n], *POET[n : n + 1]) for n in range(4)]
    crawl(app, *feeds)
    return feeds
