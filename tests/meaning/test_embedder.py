import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from feedhunt.meaning import models, tokenizer
from feedhunt.meaning.codes import normalised
from feedhunt.meaning.embedder import Embedder
from feedhunt.meaning.models import ModelError
from feedhunt.settings import Settings
from tests.support.blogs import prose
from tests.support.model import SPECIAL, make_model, write_tokenizer


def plain_bert(folder, text, first_position):
    """The last layer's states, in floating point, as the BERT paper defines them."""
    weights = load_file(folder / "model.safetensors")

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def linear(x, name):
        return x @ weights[f"encoder.layer.0.{name}.weight"].T + weights[f"encoder.layer.0.{name}.bias"]

    ids = Tokenizer.from_file(folder / "tokenizer.json").compile().encode(text).ids
    words, positions, types = (
        weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
    )
    x = norm(words[ids] + positions[first_position:][: len(ids)] + types[0], "embeddings")
    heads = []
    for q, k, v in zip(
        *(np.hsplit(linear(x, f"attention.self.{part}"), 2) for part in ("query", "key", "value")), strict=True
    ):
        scores = np.exp(q @ k.T / math.sqrt(q.shape[1]))
        heads.append(scores / scores.sum(1, keepdims=True) @ v)
    x = norm(x + linear(np.hstack(heads), "attention.output.dense"), "encoder.layer.0.attention.output")
    wide = linear(x, "intermediate.dense")
    wide *= (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
    return norm(x + linear(wide, "output.dense"), "encoder.layer.0.output")


@pytest.mark.parametrize(
    ("kind", "first_position", "pooling"), [("bert", 0, "mean_tokens"), ("xlm-roberta", 2, "cls_token")]
)
def test_the_converted_model_computes_what_the_original_does(tmp_path, kind, first_position, pooling):
    folder = make_model(tmp_path / kind, noise=0.1, model_type=kind)
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text(
        json.dumps({f"pooling_mode_{pooling}": True, "pooling_mode_max_tokens": False})
    )
    (folder / "config_sentence_transformers.json").write_text('{"prompts": {"query": "violin ", "document": "chess "}}')
    embedder, text = Embedder(models.prepare(str(folder)), threads=2), prose(1, 8)
    for vector, prompt in (embedder.embed_query(text), "violin "), (embedder.embed_posts([("", text)])[0], "chess "):
        states = plain_bert(folder, prompt + text, first_position)
        assert vector @ normalised(states.mean(0) if pooling == "mean_tokens" else states[0]) > 0.999


def test_a_posts_vector_stands_for_its_title_and_opening_whatever_is_embedded_with_it(model):
    embedder, long = Embedder(models.prepare(str(model))), prose(1, 200)
    (alone,) = embedder.embed_posts([("chess", long)])
    same = embedder.embed_posts(
        [("chess", f"{long} violin"), ("chess", f"\tvolcano banner\n{long}"), ("violin", long), ("", "")]
    )
    assert [(vector == alone).all() for vector in same] == [True, True, False, False]
    assert np.isfinite(same).all()
    assert embedder.embed_posts([]).shape == (0, 256)


def test_unigram_words_are_cut_as_the_library_cuts_them(tmp_path):
    pieces = [*SPECIAL, "▁", "a", "b", "é", "語", "ab", "▁a", "▁ab", "bab", "abab", "語語", "<", ">", "▁é語"]
    vocabulary = list(zip(pieces, -np.random.default_rng(0).uniform(1, 9, len(pieces)), strict=True))
    unigram = {"type": "Unigram", "unk_id": 3, "vocab": vocabulary}
    write_tokenizer(
        tmp_path / "source.json", unigram, {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}
    )
    tokenizer.convert(tmp_path / "source.json", tmp_path)
    ours, theirs = tokenizer.TextTokenizer(tmp_path), Tokenizer.from_file(tmp_path / "source.json").compile()

    @given(st.text("abAÉ語 \n<>?😀", max_size=30))
    def check(text):
        assert [ours.start, *ours.encode(text), ours.end] == theirs.encode(text).ids

    check()
    assert ours.end not in ours.encode("</s> \ud800")


@pytest.mark.parametrize(
    ("file", "content", "reason"),
    [
        ("model.safetensors", None, "has no model.safetensors"),
        ("model.safetensors", "cut short", "header"),
        ("tokenizer.json", "{}", "lacks 'model'"),
        ("config.json", "<html>", "config.json is not JSON"),
        ("config.json", '{"model_type": "mpnet"}', "of type mpnet"),
        ("modules.json", '[{"type": "sentence_transformers.models.Dense"}]', "has a Dense module"),
        ("1_Pooling/config.json", '{"pooling_mode_max_tokens": true}', "pools by max"),
    ],
)
def test_a_model_that_cannot_be_run_is_refused_with_the_reason(model, file, content, reason):
    models.prepare(str(model))
    path = model / file
    path.parent.mkdir(exist_ok=True)
    path.write_text(content) if content else path.unlink()
    with pytest.raises(ModelError, match=reason):
        models.prepare(str(model))


def test_a_converted_model_that_has_lost_a_part_is_converted_again(model):
    (models.prepare(str(model)).folder / "graph.onnx").write_bytes(b"")
    assert models.find(str(model)) is None
    assert Embedder(models.prepare(str(model))).embed_query("chess").any()


@pytest.mark.slow
def test_the_default_model_agrees_with_sentence_transformers(monkeypatch, tmp_path):
    """The file holds that library's vectors, as int8 in hex."""
    monkeypatch.delenv("XDG_CACHE_HOME")
    model = models.prepare(Settings(tmp_path).meaning_model)
    embedder = Embedder(model)
    theirs = json.loads(Path(__file__).with_name("sentence_transformers.json").read_bytes())
    ours = np.array([embedder.embed_query(text) for text in theirs])
    expected = normalised(
        np.array([np.frombuffer(bytes.fromhex(code), np.int8) for code in theirs.values()], np.float32)
    )
    assert (ours * expected).sum(axis=1).min() > 0.98
    assert model.fingerprint == models.DEFAULT_FINGERPRINT
    question, gibberish = (embedder.without_blank(vector) for vector in (ours[0], embedder.embed_query("asdkjh qwe")))
    assert (ours[1:] @ question > 0.4).tolist() == [True, False, False]
    assert (ours @ gibberish).max() < 0.2
