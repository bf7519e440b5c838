"""The memory of a prediction job on a CPU, told without torch and before the weights are fetched."""

import platform
from collections.abc import Mapping
from typing import Any

from anchorqa.runtime.hardware import TOKENS

LIBRARIES = 700_000_000  # bytes of torch, transformers and a tokenizer
# The most weights × tokens of a pass on a CPU. That takes one core over a minute, and a stopped job loses it.
PASS_WORK = 3 * 10**12


def cpu_pass_tokens(weights: int) -> int:
    """The tokens that a model with this number of weights scores at a time."""
    return min(TOKENS["cpu"], PASS_WORK // max(weights, 1))


def prediction_bytes(config: Mapping[str, Any], weight_bytes: int, kind: str, precision: str) -> int:
    """`config` is the model's config.json, and `weight_bytes` the size of its safetensors files."""
    text = {**config, **config.get("text_config", {})}
    is_16_bit = (text.get("dtype") or text.get("torch_dtype")) in ("bfloat16", "float16")
    weights = weight_bytes // (2 if is_16_bit else 4)
    width = text.get("hidden_size") or text.get("d_model") or text.get("n_embd") or 1024
    vocabulary = text.get("vocab_size", 0) if kind == "prompted" else 0
    if kind != "prompted":
        held = 4 * weights
    elif precision == "int8" and platform.machine() == "x86_64":
        # The embeddings and the output layer stay as they are stored.
        tables = vocabulary * width * (1 if text.get("tie_word_embeddings", True) else 2)
        held = weights - tables + tables * weight_bytes // weights
    else:
        held = weight_bytes
    # A token has some vectors of the model's width, more in a feed-forward block, and at most its logits.
    for_a_token = 4 * (24 * width + vocabulary)
    return LIBRARIES + held + cpu_pass_tokens(weights) * for_a_token
