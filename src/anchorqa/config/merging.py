"""Lays one config over another."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from anchorqa.config.layers import WRITTEN, Layer, map_at

_SOURCE_KEYS = {"path", "url", "sha256", "member"}
_QUESTION_KEYS = {"hub", "subset", "revision", "train", "dev", "test"}


def merge(layers: Sequence[Layer]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    written: set[str] = set()  # the data sets of `anchorqa answer`
    for layer in layers:
        # A section with all its entries commented out is null to YAML. A null judge is meant.
        is_map = {key for key, section in merged.items() if isinstance(section, Mapping)} - {"judge"}
        given = {key: value for key, value in layer.content.items() if value is not None or key not in is_map}
        if datasets := map_at(given, "datasets"):
            merged["datasets"] = {
                name: _inherited(entry, map_at(datasets, name), name in written)
                for name, entry in map_at(merged, "datasets").items()
            }
            written -= datasets.keys()
            written |= datasets.keys() if Path(layer.origin).parent.name == WRITTEN else set()
        for name, reader in map_at(given, "readers").items():
            if _is_another_reader(map_at(merged, "readers").get(name), reader):
                merged["readers"] = {**merged["readers"], name: {}}
        merged = overlay(merged, given)
    return merged


def _inherited(dataset: Any, top: Mapping[str, Any], is_written: bool) -> Any:
    """What stays of a data set under an entry `top` that may name other questions."""
    if is_written and top.keys() & {"hub", "test"}:  # a user's own data set, which happens to have that name
        return {}
    if "hub" in top and isinstance(dataset, Mapping):
        return {key: value for key, value in dataset.items() if key not in _QUESTION_KEYS}
    return dataset


def overlay(base: Any, top: Any) -> Any:
    """Merge maps key by key. A source is replaced whole, so that no file inherits another's checksum."""
    are_maps = isinstance(base, Mapping) and isinstance(top, Mapping)
    if not are_maps or _is_source(base):
        return top
    if top.get("url", base.get("url")) != base.get("url") and base.get("url"):
        base = {key: value for key, value in base.items() if key != "key_env"}  # it is the other server's
    return {**base, **{key: overlay(base.get(key), value) for key, value in top.items()}}


def _is_another_reader(base: Any, top: Any) -> bool:
    """One that is written out with its kind and its model, and is scored in another way, inherits nothing."""
    if not isinstance(base, Mapping) or not isinstance(top, Mapping):
        return False
    scores = [map_at(entry, "prompt").get("score") for entry in (base, top)]
    return {"kind", "model"} <= top.keys() and all(scores) and scores[0] != scores[1]


def _is_source(entry: Mapping[str, Any]) -> bool:
    is_file = isinstance(entry.get("path", entry.get("url")), str | list) and entry.keys() <= _SOURCE_KEYS
    return is_file or entry.keys() >= {"hub", "split"}
