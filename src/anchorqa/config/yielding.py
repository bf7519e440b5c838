"""The defaults of config.yaml that give way where they would undo what a user's overlay asks for.

The config is not yet validated here, so any part of it may be something other than a map.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from anchorqa.config.layers import Layer, map_at

Entry = Mapping[str, Any]


def yielded(layers: Sequence[Layer], merged: Entry, changed_defaults: Entry) -> dict[str, Any]:
    """One more overlay. `changed_defaults` is what the user gave in `reader_defaults`."""
    changes = {
        "datasets": _datasets(layers, merged),
        "ensembles": _ensembles(layers, merged, changed_defaults) | _borrowers(layers, merged),
    }
    return {section: entries for section, entries in changes.items() if entries}


def _datasets(layers: Sequence[Layer], merged: Entry) -> dict[str, Any]:
    """A data set that is given other corpora or another wiki does not fetch the default library too."""
    rivals = ("corpora", "wiki")
    return {
        name: {"library": []}
        for name, shipped in _shipped(layers, "datasets", having="library").items()
        if _differs(map_at(merged, "datasets", name), shipped, rivals)
        and not _is_asked_for(layers, "datasets", name, "library", rivals)
    }


def _ensembles(layers: Sequence[Layer], merged: Entry, changed_defaults: Entry) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for name, shipped in _shipped(layers, "ensembles", having="logit").items():
        if not (entry := map_at(merged, "ensembles", name)):
            continue
        changes[name] = {}
        # The user's weights or calibration would count for nothing beside a logit.
        has_own_weights = _differs(entry, shipped, ("members", "calibrate"))
        has_dev = bool(map_at(merged, "datasets", str(entry.get("dataset"))).get("dev"))
        is_asked = _is_asked_for(layers, "ensembles", name, "logit", ("members", "calibrate", "dataset"))
        if (has_own_weights or not has_dev) and not is_asked:
            changes[name]["logit"] = None
        if not _differs(entry, shipped, ("members",)):
            changes[name]["members"] = [
                _with_asked_first_stage(member, merged, changed_defaults) for member in shipped["members"]
            ]
    return changes


def _with_asked_first_stage(member: Entry, merged: Entry, changed_defaults: Entry) -> Entry:
    """A first stage that the user has set is not skipped."""
    reader = map_at(merged, "readers", member["reader"])
    is_asked = "first_stage" in changed_defaults or "first_stage" in reader
    return {**member, "skip_first_stage": False} if is_asked else member


def _borrowers(layers: Sequence[Layer], merged: Entry) -> dict[str, Any]:
    """An ensemble of the two trained readers that borrows from a default one is served by NAME_trained."""
    lenders = _shipped(layers, "ensembles", having="logit")
    changes = {}
    for name in map_at(merged, "ensembles"):
        entry = map_at(merged, "ensembles", name)
        lender = str(entry.get("borrow"))
        if lender not in lenders or _differs(
            map_at(merged, "ensembles", lender), lenders[lender], ("members",)
        ):
            continue
        members = entry.get("members")
        trained = map_at(layers[0].content, "ensembles", f"{lender}_trained")
        if trained and isinstance(members, list) and len(members) == len(trained["members"]):
            changes[name] = {"borrow": f"{lender}_trained"}
    return changes


def _is_asked_for(layers: Sequence[Layer], section: str, name: str, key: str, rivals: Sequence[str]) -> bool:
    """Whether an overlay gives the key. One that only repeats the defaults, as `init` writes, does not."""
    shipped, *overlays = (map_at(layer.content, section, name) for layer in layers)
    return any(key in entry and _differs(entry, shipped, [key, *rivals]) for entry in overlays)


def _differs(entry: Entry, shipped: Entry, keys: Sequence[str]) -> bool:
    return any(key in entry and entry[key] != shipped.get(key) for key in keys)


def _shipped(layers: Sequence[Layer], section: str, having: str) -> dict[str, Entry]:
    entries = map_at(layers[0].content if layers else {}, section)
    return {name: entry for name, entry in entries.items() if having in map_at(entry)}
