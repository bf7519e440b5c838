"""A member as the plan describes it, and what its checkpoint says of it."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Member:
    reader: str
    weight: float
    predictions: str
    checkpoint: str | None
    seed: int | None
    order: str | None
    trained_on: list[str]

    @property
    def collapsed(self) -> bool:
        return _record(self.checkpoint, "training.json").get("collapsed", False)


def origin_of(folder: str | None) -> dict[str, str | None]:
    """The Hub model and revision that a model's folder started from, if it came from the Hub."""
    record = _record(folder, "origin.json")
    return {"model": record.get("model"), "revision": record.get("revision")}


def _record(folder: str | None, name: str) -> dict[str, Any]:
    if folder is None or not (path := Path(folder, name)).exists():
        return {}
    return json.loads(path.read_bytes())
