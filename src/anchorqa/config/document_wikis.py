"""Each corpus of files is also a wiki, NAME_wiki. An entry of that name overrides the settings here."""

from collections.abc import Mapping
from typing import Any

from anchorqa.config.layers import map_at
from anchorqa.config.merging import override

SUFFIX = "_wiki"
# Small vectors, since notes are small and their wiki is made during the first answer.
_SETTINGS = {
    "vectors": {
        "skipgram": {
            "dimensions": 64,
            "window": 5,
            "epochs": 1,
            "rate": 0.05,
            "subsample": 1e-4,
            "min_word_count": 2,
            "min_entity_count": 1,
            "anchor_words": True,
        }
    },
    "graph": {"max_members": 20, "max_neighbours": 15},
    "line": {"dimensions": 32, "samples_per_node": 500, "densify_to": 15},
}


def with_document_wikis(merged: Mapping[str, Any]) -> dict[str, Any]:
    """The config is not validated yet, so any part may be other than a map."""
    wikis = {
        f"{name}{SUFFIX}": {"corpus": name, **_SETTINGS}
        for name in map_at(merged, "corpora")
        if map_at(merged, "corpora", name).get("files")
        and not map_at(merged, "wikis", f"{name}{SUFFIX}").get("dump")
    }
    return {**merged, "wikis": override(wikis, merged.get("wikis", {}))}
