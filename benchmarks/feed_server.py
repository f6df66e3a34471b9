"""A proxy on loopback that plays one host for each feed, in a process of its own. It forwards nothing."""

import asyncio
import json
import multiprocessing
import re
import ssl
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from email.utils import formatdate
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

import corpus
import trustme

FIRST, BYTES_CHANGED, ONE_NEW_POST = range(3)
POSTS_A_FEED = 20


@dataclass
class Server:
    proxy: str
    urls: list[str]
    trust: dict[str, str]  # the variables by which a client trusts it
    _edition: Any

    def publish(self, edition: int) -> None:
        self._edition.value = edition


def generated_feeds(count: int, posts_a_feed: int = POSTS_A_FEED, seed: int = 1) -> list[bytes]:
    posts, feeds = corpus.posts(count * posts_a_feed, seed), []
    for number in range(count):
        home, items = f"http://feed{number}.test/", []
        for age, post in enumerate(islice(posts, posts_a_feed)):
            body = "".join(f"<p>{escape(line)}</p>" for line in post.text.split("\n"))
            body += f'<a href="http://feed{post.id * 7 % count}.test/posts/1">source</a>'
            date = formatdate(1_700_000_000 - age * 500_000 - zlib.crc32(post.title.encode()) % 400_000)
            items.append(
                f"<item><title>{escape(post.title)}</title><link>{home}posts/{age}</link><guid>{home}?p={age}</guid>"
                f"<pubDate>{date}</pubDate><description><![CDATA[{body}]]></description></item>"
            )
        channel = f"<title>Blog {number}</title><link>{home}</link>{''.join(items)}"
        feeds.append(
            f'<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel>{channel}</channel></rss>'.encode()
        )
    return feeds


def edition_of(body: bytes, edition: int, number: int) -> bytes:
    if edition < ONE_NEW_POST:
        return body + b"\n" * edition
    url, text = f"http://feed{number}.test/latest", corpus.post(number, seed=2).text.encode("ascii", "ignore").decode()
    if body.lstrip().startswith(b"{"):
        with suppress(ValueError, KeyError):
            feed = json.loads(body)
            feed["items"].insert(0, {"id": url, "url": url, "title": "Latest", "content_text": text})
            return json.dumps(feed).encode()
    items = {
        b"item": f"<item><title>Latest</title><link>{url}</link><description>{text}</description></item>",
        b"entry": f'<entry><title>Latest</title><link href="{url}"/><id>{url}</id><content>{text}</content></entry>',
    }
    return re.sub(rb"<(item|entry)[\s>]", lambda first: items[first[1]].encode() + first[0], body, count=1)


@contextmanager
def serving(
    feeds: Sequence[bytes], hosts: int = 0, latency: float = 0, editions: int = 3, ca_bundle: Path | None = None
) -> Iterator[Server]:
    """With more hosts than feeds, the feeds repeat. With `ca_bundle` they are on HTTPS, and that file is written."""
    edition, (ours, theirs) = multiprocessing.Value("i", FIRST), multiprocessing.Pipe()
    bodies = [[edition_of(body, which, number) for number, body in enumerate(feeds)] for which in range(editions)]
    names = [f"feed{number}.test" for number in range(hosts or len(feeds))]
    process = multiprocessing.Process(
        target=_run, args=(bodies, names, latency, ca_bundle, edition, theirs), daemon=True
    )
    process.start()
    try:
        urls = [f"{'https' if ca_bundle else 'http'}://{name}/feed" for name in names]
        trust = {"SSL_CERT_FILE": str(ca_bundle)} if ca_bundle else {}
        yield Server(f"http://127.0.0.1:{ours.recv()}", urls, trust, edition)
    finally:
        process.kill()


def _certify(names: list[str], ca_bundle: Path) -> dict[bytes, ssl.SSLContext]:
    authority, contexts = trustme.CA(), {name.encode(): ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER) for name in names}
    authority.cert_pem.write_to_path(ca_bundle)
    for name, context in contexts.items():
        authority.issue_cert(name.decode()).configure_cert(context)
    return contexts


def _run(
    bodies: list[list[bytes]], names: list[str], latency: float, ca_bundle: Path | None, edition: Any, pipe: Any
) -> None:
    contexts = _certify(names, ca_bundle) if ca_bundle else {}

    def reply_to(request: bytes) -> bytes:
        status, body, feeds = "404 Not Found", b"", bodies[edition.value]
        if wanted := re.match(rb"(?is)GET \S*/feed .*?\r\nhost: feed(\d+)\.test", request):
            status, body = "200 OK", feeds[int(wanted[1]) % len(feeds)].replace(b"feed$", b"feed" + wanted[1])
        etag = f'"edition-{edition.value}"'
        if body and etag.encode() in request:
            status, body = "304 Not Modified", b""
        kind = "application/json" if body.startswith(b"{") else "application/xml"
        head = f"HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nETag: {etag}\r\nContent-Length: {len(body)}\r\n\r\n"
        return head.encode() + body

    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError, asyncio.IncompleteReadError):
            while request := await reader.readuntil(b"\r\n\r\n"):
                if (tunnel := re.match(rb"CONNECT ([^:]+)", request)) and tunnel[1] in contexts:
                    await asyncio.sleep(2 * latency)  # a round trip for TCP, and one for TLS
                    writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                    await writer.start_tls(contexts[tunnel[1]])
                else:
                    await asyncio.sleep(latency)
                    writer.write(reply_to(request))
                    await writer.drain()
        writer.close()

    async def main() -> None:
        server = await asyncio.start_server(answer, "127.0.0.1", 0, backlog=1024)
        pipe.send(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(main())


def small_feed() -> bytes:
    """Three short posts. The server puts the host's number in place of each `$`."""
    items = "".join(
        f"<item><title>Note {n} of feed$</title><link>http://feed$.test/{n}</link>"
        f"<pubDate>{formatdate(1.7e9 - n * 9e5)}</pubDate>"
        f"<description>{' feed$ '.join(corpus.post(n).text.split()[:60:2])}</description></item>"
        for n in range(3)
    )
    return f'<rss version="2.0"><channel><title>Blog</title><link>http://feed$.test/</link>{items}</channel></rss>'.encode()
