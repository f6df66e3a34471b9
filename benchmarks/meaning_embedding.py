"""Embedding speed beside sentence-transformers, on the same model, posts and cores, and how well the two agree.

    python benchmarks/meaning_embedding.py DATA [--posts 640] [--cores 1] [--peer PYTHON]

DATA is a data directory with real posts. Unless `--peer` names a Python that has sentence-transformers, that and
PyTorch are installed in .cache/.
"""

import argparse
import json
import random
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from feedhunt import Feedhunt
from feedhunt.meaning import models
from feedhunt.meaning.embedder import Embedder

PEER_FOLDER = Path(__file__).resolve().parent.parent / ".cache/sentence-transformers"
ROUND = 160  # posts; the peer sorts them by length into batches of 32, so it pads little
PEER = """
import json, sys, time, torch
from sentence_transformers import SentenceTransformer
torch.set_num_threads(int(sys.argv[2]))
model = SentenceTransformer(sys.argv[1], device="cpu")
model.max_seq_length = 128
for line in sys.stdin:
    cpu, wall = time.process_time(), time.perf_counter()
    vectors = model.encode(json.loads(line), normalize_embeddings=True)
    print(json.dumps([[time.process_time() - cpu, time.perf_counter() - wall], vectors.tolist()]), flush=True)
"""


def installed_peer() -> Path:
    python = PEER_FOLDER / "bin/python"
    subprocess.run([sys.executable, "-m", "venv", PEER_FOLDER], check=True)
    subprocess.run([python, "-m", "pip", "install", "-q", "torch==2.13.0", "sentence-transformers==6.3.0"], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--posts", type=int, default=640)
    parser.add_argument("--cores", type=int, default=1)
    parser.add_argument("--peer", type=Path)
    args = parser.parse_args()
    with Feedhunt.open(args.data) as app:
        model = app.meaning.download(print)
        posts = random.Random(1).sample([(post.title, post.text) for post in app.posts.export()], args.posts)
    embedder, command = (
        Embedder(model, args.cores),
        [args.peer or installed_peer(), "-c", PEER, model.name, str(args.cores)],
    )
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def both(some: list[tuple[str, str]]) -> tuple[list[list[float]], np.ndarray]:
            print(json.dumps([models.opening_of(*post) for post in some]), file=peer.stdin, flush=True)
            their_times, theirs = json.loads(peer.stdout.readline())
            cpu, wall = time.process_time(), time.perf_counter()
            ours = embedder.embed_posts(some)
            return [[time.process_time() - cpu, time.perf_counter() - wall], their_times], (ours * theirs).sum(axis=1)

        both(posts[:8])
        times, cosines = zip(
            *(both(posts[start : start + ROUND]) for start in range(0, len(posts), ROUND)), strict=True
        )
    for clock, (ours, theirs) in zip(("CPU", "wall"), 1000 * np.sum(times, axis=0).T / len(posts), strict=True):
        print(
            f"{clock} ms a post: feedhunt {ours:.1f}, sentence-transformers {theirs:.1f}: {theirs / ours:.2f}x as fast"
        )
    agreement = np.concatenate(cosines)
    print(f"cosine: mean {agreement.mean():.4f}, least {agreement.min():.4f}; {(agreement < 0.98).sum()} under 0.98")


if __name__ == "__main__":
    main()
