"""The files of a model, as it is published and as it is converted."""

REQUIRED_FILES = ("config.json", "tokenizer.json", "model.safetensors")
OPTIONAL_FILES = ("modules.json", "1_Pooling/config.json", "config_sentence_transformers.json")

FORMAT = 4  # of a converted model
GRAPH_FILE, TOKENS_FILE, POSITIONS_FILE = "graph.onnx", "tokens.npy", "positions.npy"
TOKENIZER_FILE, PIECES_FILE, SCORES_FILE = "tokenizer.json", "pieces.json", "scores.npy"
DESCRIPTION_FILE = "model.json"
