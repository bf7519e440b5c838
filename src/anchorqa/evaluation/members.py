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
        return self._record("training.json").get("collapsed", False)

    def origin(self) -> dict[str, str | None]:
        """The Hub model and revision that the member started from, if it came from the Hub."""
        record = self._record("origin.json")
        return {"model": record.get("model"), "revision": record.get("revision")}

    def _record(self, name: str) -> dict[str, Any]:
        if self.checkpoint is None or not (path := Path(self.checkpoint, name)).exists():
            return {}
        return json.loads(path.read_bytes())
