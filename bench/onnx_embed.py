"""The reference for anchor.py. Usage: onnx_embed.py FOLDER MODEL, with a JSON array of texts as input."""

import importlib
import json
import sys
import time
from pathlib import Path
from typing import Any

np: Any = importlib.import_module("numpy")
onnxruntime: Any = importlib.import_module("onnxruntime")
tokenizers: Any = importlib.import_module("tokenizers")
MAX_TOKENS = 256

folder = Path(sys.argv[1])
unpadded = folder / "unpadded.json"
if not unpadded.exists():
    published = json.loads((folder / "tokenizer.json").read_text())
    unpadded.write_text(json.dumps(published | {"padding": None, "truncation": None}))
tokenizer = tokenizers.Tokenizer.from_file(str(unpadded)).compile()
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(folder / sys.argv[2], options)

results = []
for text in json.load(sys.stdin):
    start = time.perf_counter()
    *tokens, last = map(int, tokenizer.encode(text).ids)
    ids = np.array([[*tokens[: MAX_TOKENS - 1], last]])
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    mean = session.run(None, inputs)[0][0].mean(0)
    elapsed_us = (time.perf_counter() - start) * 1e6
    vector = mean / np.linalg.norm(mean)
    results.append({"tokens": ids[0].tolist(), "vector": vector.tolist(), "elapsed_us": elapsed_us})
print(json.dumps(results))
