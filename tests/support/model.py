"""A tiny embedding model, for which a text means the sum of the words in it that it knows."""

import json

import numpy as np
from safetensors.numpy import save_file

from tests.support.blogs import WORDS

SYNONYMS = [
    "birthday cumpleaños geburtstag",
    "common común",
    "kubernetes k8s",
    "moving switching",
    "sourdough levain",
    "volcano volcán",
    "chess ajedrez",
    "violin fiddle",
]
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]


def use_model(tmp_path, monkeypatch, name="model", **options):
    """Make a model, and have feedhunt and its processes use it. It is converted into the test's own folder."""
    folder = make_model(tmp_path / name, **options)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("FEEDHUNT_MEANING_MODEL", str(folder))
    return folder


def make_model(folder, synonyms=SYNONYMS, seed=0, size=256, noise=0.0, **config):
    """Each line of `synonyms` holds words of one meaning. With `noise`, the layer has random weights, and matters."""
    chance = np.random.default_rng(seed)
    meanings = {
        word: vector for line in [*WORDS, *synonyms] for vector in [chance.normal(size=size)] for word in line.split()
    }
    weights = {"embeddings.word_embeddings.weight": [*np.zeros((len(SPECIAL), size)), *meanings.values()]}
    weights["embeddings.position_embeddings.weight"] = chance.normal(0, 5 * noise, (130, size))
    weights["embeddings.token_type_embeddings.weight"] = chance.normal(0, 5 * noise, (2, size))
    layer = "encoder.layer.0."
    for name in ("embeddings", f"{layer}attention.output", f"{layer}output"):
        weights[f"{name}.LayerNorm.weight"] = chance.normal(1, 2 * noise, size)
        weights[f"{name}.LayerNorm.bias"] = chance.normal(0, noise, size)
    attention = [f"attention.{part}" for part in ("self.query", "self.key", "self.value", "output.dense")]
    for name in (*attention, "intermediate.dense", "output.dense"):
        weights[f"{layer}{name}.weight"] = chance.normal(0, noise, (size, size))
        weights[f"{layer}{name}.bias"] = chance.normal(0, noise, size)
    folder.mkdir(exist_ok=True)
    save_file({name: np.array(tensor, np.float32) for name, tensor in weights.items()}, folder / "model.safetensors")
    shape = {"hidden_size": size, "num_hidden_layers": 1, "num_attention_heads": 2, "pad_token_id": 1}
    config = shape | {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12} | config
    (folder / "config.json").write_text(json.dumps(config))
    write_tokenizer(folder / "tokenizer.json", {"type": "WordLevel", "unk_token": "<unk>", "vocab": {
        word: number for number, word in enumerate([*SPECIAL, *meanings])
    }}, {"type": "Whitespace"})  # fmt: skip
    return folder


def write_tokenizer(path, model, pre_tokenizer):
    flags = {"special": True} | dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    rules = {
        "version": "1.0",
        "added_tokens": [{"id": number, "content": token} | flags for number, token in enumerate(SPECIAL)],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": pre_tokenizer,
        "post_processor": {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 2]},
        "model": model,
    }
    path.write_text(json.dumps(rules))
