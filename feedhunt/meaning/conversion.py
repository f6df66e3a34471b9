"""Converts a sentence-transformers model of the BERT family into an int8 ONNX graph and a table of token vectors."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors import SafetensorError, safe_open
from xxhash import xxh3_64

from feedhunt.meaning import tokenizer
from feedhunt.meaning.layout import DESCRIPTION_FILE, GRAPH_FILE, POSITIONS_FILE, REQUIRED_FILES, TOKENS_FILE

ARCHITECTURES = ("bert", "roberta", "xlm-roberta")
MAX_TOKENS = 128
ROWS_A_READ = 10_000
_TOKEN_TABLE = "embeddings.word_embeddings.weight"

Floats = NDArray[np.float32]


def convert(source: Path, target: Path) -> None:
    """Write the converted model into a new folder. Raises ValueError, with the reason, if it cannot be run."""
    try:
        _convert(source, target)
    except KeyError as error:
        raise ValueError(f"its configuration lacks {error}") from None
    except (TypeError, SafetensorError) as error:
        raise ValueError(str(error)) from None


def _convert(source: Path, target: Path) -> None:
    config = _read_json(source / "config.json")
    _check_architecture(config, _read_json(source / "modules.json"))
    pooling = _pooling(_read_json(source / "1_Pooling/config.json"))
    prompts = _read_json(source / "config_sentence_transformers.json").get("prompts") or {}
    query_prompt, post_prompt = prompts.get("query", ""), prompts.get("document") or prompts.get("passage", "")
    target.mkdir()
    with safe_open(source / "model.safetensors", "numpy") as file:
        weights = _Weights(file)
        # RoBERTa numbers positions from after its padding token.
        first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        positions = weights["embeddings.position_embeddings.weight"][first : first + MAX_TOKENS]
        np.save(target / POSITIONS_FILE, positions + weights["embeddings.token_type_embeddings.weight"][0])
        weights.save_as_float16(_TOKEN_TABLE, target / TOKENS_FILE)
        onnx.save(_Graph(weights, config).build(pooling), target / GRAPH_FILE)
    tokenizer.convert(source / "tokenizer.json", target)
    description = {
        "fingerprint": _fingerprint(source, f"{pooling} {post_prompt}"),
        "dimensions": config["hidden_size"],
        "query_prompt": query_prompt,
        "post_prompt": post_prompt,
        "sizes": {path.name: path.stat().st_size for path in target.iterdir()},
    }
    (target / DESCRIPTION_FILE).write_text(json.dumps(description))


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        raise ValueError(f"its {path.name} is not JSON: {error}") from None


def _check_architecture(config: dict[str, Any], modules: list[dict[str, str]]) -> None:
    if config["model_type"] not in ARCHITECTURES:
        raise ValueError(f"it is of type {config['model_type']}, and feedhunt runs {', '.join(ARCHITECTURES)}")
    if config["hidden_act"] not in ("gelu", "gelu_new"):
        raise ValueError(f"its activation is {config['hidden_act']}, not gelu")
    if config.get("position_embedding_type", "absolute") != "absolute":
        raise ValueError("its position embeddings are not absolute")
    if config["hidden_size"] % 64:
        raise ValueError("its vectors' length is not a multiple of 64")
    if others := {module["type"].rpartition(".")[2] for module in modules} - {"Transformer", "Pooling", "Normalize"}:
        raise ValueError(f"it has a {min(others)} module")


def _pooling(config: dict[str, Any]) -> str:
    flags = [key.removeprefix("pooling_mode_") for key in config if key.startswith("pooling_mode_") and config[key]]
    mode = str(config.get("pooling_mode") or " and ".join(flags) or "mean").removesuffix("_tokens")
    if mode not in ("mean", "cls", "cls_token"):
        raise ValueError(f"it pools by {mode}, not by the mean or the first token")
    return mode


def _fingerprint(source: Path, options: str) -> str:
    digest = xxh3_64(options.encode())
    for name in REQUIRED_FILES:
        with (source / name).open("rb") as file:
            while chunk := file.read(2**20):
                digest.update(chunk)
    return digest.hexdigest()


class _Weights:
    """The encoder's tensors, by their names without any prefix such as `bert.`."""

    def __init__(self, file: Any) -> None:
        self._file, names = file, file.keys()
        self._prefix = next((name.removesuffix(_TOKEN_TABLE) for name in names if name.endswith(_TOKEN_TABLE)), "")

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(self._prefix + name), np.float32)

    def save_as_float16(self, name: str, path: Path) -> None:
        """Copy a table a part at a time, as it may be most of the model."""
        table = self._file.get_slice(self._prefix + name)
        rows, columns = table.get_shape()
        with path.open("wb") as file:
            header = {"descr": "<f2", "fortran_order": False, "shape": (rows, columns)}
            np.lib.format.write_array_header_1_0(file, header)
            for start in range(0, rows, ROWS_A_READ):
                file.write(table[start : min(start + ROWS_A_READ, rows)].astype("<f2").tobytes())


class _Graph:
    """Builds the encoder's layers. The graph takes one text at a time, so it needs neither padding nor a mask."""

    def __init__(self, weights: _Weights, config: dict[str, Any]) -> None:
        self._weights, self._config = weights, config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def build(self, pooling: str) -> onnx.ModelProto:
        hidden = self._normalise("tokens", "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            hidden = self._layer(hidden, f"encoder.layer.{number}")
        if pooling == "mean":
            pooled = self._node("ReduceMean", hidden, axes=[1], keepdims=0)
        else:
            pooled = self._node("Gather", hidden, np.array(0), axis=1)
        size, real = self._config["hidden_size"], onnx.TensorProto.FLOAT
        inputs = [helper.make_tensor_value_info("tokens", real, [1, "length", size])]
        outputs = [helper.make_tensor_value_info(pooled, real, [1, size])]
        return helper.make_model(
            helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants),
            ir_version=9,
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
        )

    def _layer(self, hidden: str, name: str) -> str:
        projections = [self._linear(hidden, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        heads = self._node(
            "com.microsoft.MultiHeadAttention", *projections, num_heads=self._config["num_attention_heads"]
        )
        hidden = self._residual(
            hidden, self._linear(heads, f"{name}.attention.output.dense"), f"{name}.attention.output"
        )
        # A product's input is rounded to 256 levels. Here a few channels are very large, and would take most of them.
        gains = np.maximum(np.abs(self._weights[f"{name}.attention.output.LayerNorm.weight"]), 1e-3)
        wide = self._linear(self._node("Mul", hidden, 1 / gains), f"{name}.intermediate.dense", gains)
        wide = self._node("com.microsoft.FastGelu", wide)
        # And here a few tokens are.
        peaks = self._node("Max", self._node("ReduceMax", wide, axes=[2]), np.array(1, np.float32))
        narrow = self._product(
            self._node("Mul", wide, self._node("Reciprocal", peaks)), self._weights[f"{name}.output.dense.weight"]
        )
        narrow = self._node("Add", self._node("Mul", narrow, peaks), self._weights[f"{name}.output.dense.bias"])
        return self._residual(hidden, narrow, f"{name}.output")

    def _residual(self, skipped: str, values: str, name: str) -> str:
        """onnxruntime's fused SkipLayerNormalization takes several times as long as these two nodes."""
        return self._normalise(self._node("Add", values, skipped), name)

    def _normalise(self, values: str, name: str) -> str:
        gain, bias = self._weights[f"{name}.LayerNorm.weight"], self._weights[f"{name}.LayerNorm.bias"]
        return self._node("LayerNormalization", values, gain, bias, epsilon=self._config["layer_norm_eps"])

    def _linear(self, values: str, name: str, gains: Floats | float = 1.0) -> str:
        return self._product(values, self._weights[f"{name}.weight"] * gains, self._weights[f"{name}.bias"])

    def _product(self, values: str, weight: Floats, bias: Floats | str = "") -> str:
        # Without VNNI, x86 adds neighbouring products in 16 bits, so each pair's sum must be within range too.
        sizes = np.abs(np.hstack([weight, weight[:, ::2] + weight[:, 1::2]]))
        scales = sizes.max(axis=1, initial=1e-12) / 127
        levels = np.round(weight.T / scales).astype(np.int8)
        return self._node("com.microsoft.DynamicQuantizeMatMul", values, levels, scales, "", bias)

    def _node(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """Add a node, and return its output's name."""
        domain, _, kind = operator.rpartition(".")
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(kind, names, [f"node{len(self._nodes)}"], domain=domain, **attributes))
        return str(self._nodes[-1].output[0])

    def _constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"constant{len(self._constants)}"))
        return self._constants[-1].name
