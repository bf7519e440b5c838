"""Keeps the ensembles of config.yaml from undoing what a user's overlay asks for.

The config is not yet validated here, so any part of it may be something other than a map.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from anchorqa.config.layers import Layer


def adjusted_ensembles(
    layers: Sequence[Layer], merged: Mapping[str, Any], changed_defaults: Mapping[str, Any]
) -> dict[str, Any]:
    """One more overlay. `changed_defaults` is what the user gave in `reader_defaults`."""
    defaults = layers[0].content if layers else {}
    changes: dict[str, Any] = {}
    for name in _map_at(defaults, "ensembles"):
        shipped = _map_at(defaults, "ensembles", name)
        entry = _map_at(merged, "ensembles", name)
        if "logit" not in shipped or not entry:
            continue
        changes[name] = {}
        has_own_members = entry.get("members") != shipped.get("members")
        has_dev = bool(_map_at(merged, "datasets", str(entry.get("dataset"))).get("dev"))
        asks_for_logit = any("logit" in _map_at(layer.content, "ensembles", name) for layer in layers[1:])
        # Their weights or their calibration would count for nothing beside a logit.
        if not asks_for_logit and (has_own_members or "calibrate" in entry or not has_dev):
            changes[name]["logit"] = None
        if not has_own_members:
            changes[name]["members"] = [
                _with_asked_first_stage(member, merged, changed_defaults) for member in shipped["members"]
            ]
    return {"ensembles": changes} if changes else {}


def _with_asked_first_stage(
    member: Mapping[str, Any], merged: Mapping[str, Any], changed_defaults: Mapping[str, Any]
) -> Mapping[str, Any]:
    """A first stage that the user has set is not skipped."""
    is_asked = "first_stage" in changed_defaults or "first_stage" in _map_at(
        merged, "readers", member["reader"]
    )
    return {**member, "skip_first_stage": False} if is_asked else member


def _map_at(content: Any, *keys: str) -> Mapping[str, Any]:
    for key in keys:
        content = content.get(key) if isinstance(content, Mapping) else None
    return content if isinstance(content, Mapping) else {}
