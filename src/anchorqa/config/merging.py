"""The one rule by which configs combine: maps merge, and all else is replaced. `extends` follows it too."""

from collections.abc import Mapping, Sequence
from typing import Any

from anchorqa.config.layers import Layer, map_at
from anchorqa.runtime.errors import suggest

EXTENDS = "extends"
_SOURCE_KEYS = {"path", "url", "sha256", "member"}
_QUESTION_KEYS = {"hub", "subset", "revision", "train", "dev", "test"}


class ExtendsError(Exception):
    """Its arguments are the place of the fault, and a message."""


def merge(layers: Sequence[Layer]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        # A section with all its entries commented out is null to YAML. A null verifier is meant.
        is_map = {key for key, section in merged.items() if isinstance(section, Mapping)} - {"verifier"}
        given = {key: value for key, value in layer.content.items() if value is not None or key not in is_map}
        merged = override(merged, given)
    return merged


def override(base: Any, top: Any) -> Any:
    """A source counts as one value, so no file inherits another's checksum, nor a server another's key."""
    if not (isinstance(base, Mapping) and isinstance(top, Mapping)) or _is_source(base):
        return top
    replaced = _QUESTION_KEYS if "hub" in top else set()
    if base.get("url") and top.get("url", base["url"]) != base["url"]:
        replaced = {"key_env"}
    kept = {key: value for key, value in base.items() if key not in replaced}
    return {**kept, **{key: override(kept.get(key), value) for key, value in top.items()}}


def lineage(merged: Mapping[str, Any], section: str, name: str) -> list[str]:
    """The entry's name, and those of the entries that it extends, nearest first."""
    entries = map_at(merged, section)
    names = [name]
    while (parent := map_at(entries, names[-1]).get(EXTENDS)) not in (None, "null"):
        place = (section, names[-1], EXTENDS)
        if not isinstance(parent, str) or not isinstance(entries.get(parent), Mapping):
            raise ExtendsError(
                place, f"{section} has no entry '{parent}'. {suggest(str(parent), map(str, entries))}"
            )
        if parent in names:
            raise ExtendsError(place, f"these extend each other: {', '.join(names)}. Remove one of the keys.")
        names.append(parent)
    return names


def extended(merged: Mapping[str, Any], sections: Sequence[str]) -> dict[str, Any]:
    """With what each entry of these sections inherits. It is not validated yet, so any part may be no map."""

    def whole(section: str, name: str) -> Any:
        entry: Any = {}
        for ancestor in reversed(lineage(merged, section, name)):
            entry = override(entry, merged[section][ancestor])
        return (
            {key: it for key, it in entry.items() if key != EXTENDS} if isinstance(entry, Mapping) else entry
        )

    filled = [section for section in sections if map_at(merged, section)]
    return {**merged, **{it: {name: whole(it, name) for name in merged[it]} for it in filled}}


def _is_source(entry: Mapping[str, Any]) -> bool:
    is_file = isinstance(entry.get("path", entry.get("url")), str | list) and entry.keys() <= _SOURCE_KEYS
    return is_file or entry.keys() >= {"hub", "split"}
