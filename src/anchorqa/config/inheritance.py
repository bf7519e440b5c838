"""What a reader takes from `reader_defaults`, and from the entries that lie under its own."""

from collections.abc import Mapping, Sequence
from typing import Any

from anchorqa.config.layers import Layer, map_at
from anchorqa.config.merging import override
from anchorqa.kinds import KINDS
from anchorqa.reader.settings import ReaderKind, UsersReader
from anchorqa.runtime.kind import built_in

Entry = Mapping[str, Any]

_OFF: tuple[object, ...] = (None, "null", False, [], {})


def with_inherited(merged: Entry, layers: Sequence[Layer]) -> dict[str, Any]:
    """The config with each reader whole. It is not validated yet, so any part may be other than a map."""
    shared = merged.get("reader_defaults", {})
    if not isinstance(shared, Mapping) or not isinstance(readers := merged.get("readers", {}), Mapping):
        return dict(merged)
    known = {key for name in [*KINDS["reader"], "module:Class"] for key in _kind(name).model_fields}
    misspelt = {key: value for key, value in shared.items() if key not in known}
    return {
        **merged,
        "reader_defaults": _inherited(shared, layers, {}) | misspelt,
        "readers": {
            name: override(_inherited(shared, layers, entry), _own_keys(shared, layers, name, entry))
            if isinstance(entry, Mapping)
            else entry
            for name, entry in readers.items()
        },
    }


def _kind(name: Any) -> type[ReaderKind]:
    kind = built_in("reader", name) if isinstance(name, str) and name in KINDS["reader"] else UsersReader
    assert issubclass(kind, ReaderKind)
    return kind


def _inherited(shared: Entry, layers: Sequence[Layer], entry: Entry) -> dict[str, Any]:
    """Those of the shared settings that the entry's kind has, under that kind's own defaults."""
    kind = _kind(entry.get("kind", shared.get("kind")))
    inherited = override(shared, kind.defaults)
    if "kind" not in entry:
        # What a user gives beside the kind wins over the kind's defaults, as in a reader's own entry.
        given = {key for layer in layers[1:] for key in map_at(layer.content, "reader_defaults")}
        inherited = override(inherited, {key: shared[key] for key in given if key in shared})
    # A key belongs to the address beside it. OpenAI's own key needs no naming, and goes to OpenAI alone.
    if "url" in entry or inherited.get("key_env") == "OPENAI_API_KEY":
        inherited.pop("key_env", None)
    return {"kind": "encoder"} | {key: value for key, value in inherited.items() if key in kind.model_fields}


def _own_keys(shared: Entry, layers: Sequence[Layer], name: str, entry: Entry) -> dict[str, Any]:
    """The entry, less the keys of other kinds that ask for nothing or were given for another kind."""
    kind = _kind(entry.get("kind", shared.get("kind")))
    given: set[str] = set()
    named_kind = None
    for layer in layers[1:]:
        in_layer = map_at(layer.content, "readers", name)
        if in_layer.get("kind", named_kind) != named_kind:
            given, named_kind = set(), in_layer["kind"]
        given |= in_layer.keys()
    shipped = map_at(layers[0].content, "reader_defaults")

    def asks_for_something(key: str) -> bool:
        at_rest = (*_OFF, shipped[key]) if key in shipped else ()
        return (
            key in given and entry[key] not in at_rest and (key, entry[key]) != ("key_env", "OPENAI_API_KEY")
        )

    return {key: value for key, value in entry.items() if key in kind.model_fields or asks_for_something(key)}
