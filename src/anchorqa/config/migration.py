"""Reads the configs of earlier releases as they were meant."""

from anchorqa.config.layers import Layer, map_at
from anchorqa.config.merging import EXTENDS, override

_EARLIER_SMALL_READER = {"kind": "prompted", "model": "HuggingFaceTB/SmolLM2-360M"}


def migrated(layer: Layer) -> Layer:
    """`anchorqa init` copied the defaults. In the second release, `default_reading` was the small reader."""
    reader = map_at(layer.content, "readers", "default_reading")
    is_copy = _EARLIER_SMALL_READER.items() <= reader.items() and EXTENDS not in reader
    if not is_copy or map_at(reader, "prompt").get("score") != "likelihood":
        return layer
    return Layer(layer.origin, override(layer.content, {"readers": {"default_reading": {EXTENDS: None}}}))
