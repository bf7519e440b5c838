"""Reads the configs of earlier releases as they were meant."""

from collections.abc import Mapping
from typing import Any

from anchorqa.config.layers import Layer, map_at
from anchorqa.config.merging import EXTENDS, override

_EARLIER_SMALL_READER = {"kind": "prompted", "model": "HuggingFaceTB/SmolLM2-360M"}


def migrated(layer: Layer) -> Layer:
    content = _with_verifier(_with_small_reader(layer.content))
    if readers := map_at(content, "readers"):
        content = {**content, "readers": {name: _verifying(reader) for name, reader in readers.items()}}
    return Layer(layer.origin, content)


def _with_small_reader(content: Mapping[str, Any]) -> Mapping[str, Any]:
    """`anchorqa init` copied the defaults. In the second release, `default_reading` was the small reader."""
    reader = map_at(content, "readers", "default_reading")
    is_copy = _EARLIER_SMALL_READER.items() <= reader.items() and EXTENDS not in reader
    if not is_copy or map_at(reader, "prompt").get("score") != "likelihood":
        return content
    prompt = {"comparison_tokens": None, "rotations_for_several": None}
    return override(content, {"readers": {"default_reading": {EXTENDS: None, "prompt": prompt}}})


def _with_verifier(content: Mapping[str, Any]) -> Mapping[str, Any]:
    """The model of `judge` now ranks the sentences. Its threshold was on another scale."""
    if "judge" not in content:
        return content
    ranker = {key: value for key, value in map_at(content, "judge").items() if key != "threshold"}
    verifier = {"ranker": ranker} if isinstance(content["judge"], Mapping) else content["judge"]
    return override({"verifier": verifier}, {key: value for key, value in content.items() if key != "judge"})


def _verifying(reader: Any) -> Any:
    """`prompt.doubt_all` guarded against "All of these", as `verify_options` does."""
    if "doubt_all" not in map_at(reader, "prompt"):
        return reader
    prompt = dict(reader["prompt"])
    guard = {"verify_options": True} if prompt.pop("doubt_all") else {}
    return {**guard, **reader, "prompt": prompt}
